{{- range $name, $server := include "thornbill.servers" . | fromYaml }}
{{- if $server.isTrial }}
{{- $values := get $.Values.trial $name }}
{{- with get (include "thornbill.trialServers" $ | fromYaml) $name }}
{{- $context := dict "root" $ "name" $name "workload" $.Values.defaults "user" .user }}
{{- $writable := concat (list "/tmp") (.writable | default list) }}
---
apiVersion: apps/v1
kind: StatefulSet
{{ include "thornbill.metadata" $context }}
spec:
  replicas: 1
  serviceName: {{ $server.host }}
  selector:
    matchLabels: {{- include "thornbill.selector" (list $ $name) | nindent 6 }}
  template:
    {{- include "thornbill.podMetadata" $context | nindent 4 }}
    spec:
      {{- include "thornbill.podBasics" $context | nindent 6 }}
      containers:
        - name: {{ $name }}
          image: {{ $values.image }}
          {{- with .args }}
          args: {{ toJson . }}
          {{- end }}
          env:
            {{- print (include "thornbill.env" (.env | default dict)) (include "thornbill.secretEnv" (list .passwordVariable ($server.password | default dict))) | trim | nindent 12 }}
          ports: [{ name: {{ $name }}, containerPort: {{ .port }} }]
          readinessProbe: {{ .probe | default (dict "tcpSocket" (dict "port" $name)) | toJson }}
          resources: {{- toYaml $values.resources | nindent 12 }}
          securityContext: {{- toYaml $.Values.securityContext | nindent 12 }}
          volumeMounts:
            {{- range $writable }}
            - { name: {{ base . }}-scratch, mountPath: {{ . }} }
            {{- end }}
            {{- with .data }}
            - { name: data, mountPath: {{ . }} }
            {{- end }}
      volumes:
        {{- range $writable }}
        - { name: {{ base . }}-scratch, emptyDir: {} }
        {{- end }}
  {{- if .data }}
  {{- include "thornbill.dataClaim" (list $ $name $values.storage) | nindent 2 }}
  {{- end }}
---
{{ include "thornbill.headlessService" (dict "root" $ "name" $name "ports" (dict $name (dict "number" .port "protocol" "TCP"))) }}
{{- end }}
{{- end }}
{{- end }}
