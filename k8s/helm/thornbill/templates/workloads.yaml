{{- define "thornbill.serviceEnv" }}
{{- if .workload.isCore }}
  {{- range $variable, $key := dict "THORNBILL_SECRET_KEY" "secret-key" "THORNBILL_SYSADMIN_PASSWORD" "sysadmin-password" "THORNBILL_TENANT_PASSWORD" "tenant-password" }}
    {{- include "thornbill.secretEnv" (list $variable (dict "secret" $.root.Values.existingSecret "key" $key)) }}
  {{- end }}
{{- end }}
- name: TB_SERVICE_ID
  valueFrom: { fieldRef: { fieldPath: metadata.name } }
{{- include "thornbill.env" .settings }}
{{- end }}

{{- define "thornbill.serviceContainer" }}
envFrom:
  - configMapRef: { name: {{ include "thornbill.name" .root }}-settings }
{{- with .workload }}
ports:
  {{- range $name, $port := .ports }}
  - { name: {{ $name }}, containerPort: {{ $port.number }}, protocol: {{ $port.protocol }} }
  {{- end }}
startupProbe:
  httpGet: { path: /health/ready, port: http }
  periodSeconds: 2
  timeoutSeconds: 2
  failureThreshold: {{ div .startupSeconds 2 }}
readinessProbe:
  httpGet: { path: /health/ready, port: http }
  periodSeconds: 5
  timeoutSeconds: 5
# It asks no server: a restart cures no outage, and would drop every device.
livenessProbe:
  httpGet: { path: /health/live, port: http }
  periodSeconds: 10
  timeoutSeconds: 5
  failureThreshold: 6
{{- end }}
{{- with .drainSeconds }}
lifecycle:
  preStop: { sleep: { seconds: {{ . }} } }
{{- end }}
{{- end }}

{{- $shared := include "thornbill.sharedSettings" . }}
{{- range $name, $workload := include "thornbill.workloads" . | fromYaml }}
{{- $context := dict "root" $ "name" $name "workload" $workload }}
{{- $selector := include "thornbill.selector" (list $ $name) }}
{{- $fullName := print (include "thornbill.name" $) "-" $name }}
{{- $hasData := and (eq $name "monolith") $.Values.embeddedDatabase.enabled }}
{{- $drainSeconds := empty .entries | ternary 0 (int .drainSeconds) }}

{{- $own := set .own "THORNBILL_SHUTDOWN_TIMEOUT_MS" (mul .shutdownSeconds 1000) }}
{{- range .ports }}{{ $_ := set $own .setting .number }}{{ end }}
{{- $mounts := list }}
{{- if .ports.mqtts }}
  {{- $folder := "/etc/thornbill/mqtt" }}
  {{- $mounts = append $mounts (dict "name" "mqtt" "path" $folder "secret" (dict "secretName" $.Values.mqtt.tls.secret)) }}
  {{- $_ := merge $own (dict "MQTT_SSL_ENABLED" true "MQTT_SSL_PEM_CERT" (print $folder "/tls.crt") "MQTT_SSL_PEM_KEY" (print $folder "/tls.key")) }}
{{- end }}
{{- if $hasData }}
  {{- $mounts = append $mounts (dict "name" "data" "path" "/var/lib/thornbill") }}
  {{- /* A folder below the volume's root can be replaced by a backup. */}}
  {{- $_ := set $own "THORNBILL_DATA_DIR" "/var/lib/thornbill/data" }}
{{- end }}
{{- include "thornbill.refuseClash" (list $.Values.settings $own) }}
{{- include "thornbill.refuseClash" (list .settings (merge dict $own (include "thornbill.derivedSettings" $ | fromYaml))) }}
{{- $details := merge (dict "settings" (mergeOverwrite $own .settings) "drainSeconds" $drainSeconds) $context }}
---
apiVersion: apps/v1
kind: {{ .kind }}
{{ include "thornbill.metadata" $context }}
spec:
  {{- if not .autoscaling.enabled }}
  replicas: {{ .replicas }}
  {{- else }}
  {{- /* Taking the field away would set it to 1. */}}
  {{- with lookup "apps/v1" .kind $.Release.Namespace $fullName }}
  replicas: {{ .spec.replicas }}
  {{- end }}
  {{- end }}
  {{- if eq .kind "StatefulSet" }}
  # A pod's name is its service id, so its replacement gets the same partitions and topics.
  serviceName: {{ $fullName }}
  podManagementPolicy: Parallel
  {{- end }}
  selector:
    matchLabels: {{- $selector | nindent 6 }}
  template:
    {{- include "thornbill.podMetadata" (merge (dict "annotations" (dict "checksum/settings" (sha256sum $shared))) $context) | nindent 4 }}
    spec:
      serviceAccountName: {{ $.Values.serviceAccount.name | default (include "thornbill.name" $) }}
      terminationGracePeriodSeconds: {{ add $drainSeconds .shutdownSeconds 5 }}
      {{- include "thornbill.podBasics" $context | nindent 6 }}
      {{- with .topologySpreadConstraints }}
      topologySpreadConstraints:
        {{- range . }}
        - {{ merge . (.labelSelector | empty | ternary (dict "labelSelector" (dict "matchLabels" (fromYaml $selector))) dict) | toYaml | indent 10 | trim }}
        {{- end }}
      {{- end }}
      {{- include "thornbill.container" (dict
        "root" $ "workload" $workload "servers" .servers "mounts" $mounts
        "command" (compact (list (printf "dist/%s/main.js" .app) (eq .app "thornbill" | ternary "start" "")))
        "env" (include "thornbill.serviceEnv" $details)
        "container" (include "thornbill.serviceContainer" $details)) | nindent 6 }}
  {{- if $hasData }}
  {{- include "thornbill.dataClaim" (list $ $name $.Values.embeddedDatabase.storage) | nindent 2 }}
  {{- end }}
---
{{ include "thornbill.headlessService" (dict "root" $ "name" $name "ports" .ports) }}
{{- if or .autoscaling.enabled (gt (int .replicas) 1) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "thornbill.metadata" $context }}
spec:
  maxUnavailable: {{ .maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- $selector | nindent 6 }}
{{- end }}
{{- if .autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
{{ include "thornbill.metadata" $context }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: {{ .kind }}, name: {{ $fullName }} }
  {{- pick .autoscaling "minReplicas" "maxReplicas" "behavior" | toYaml | nindent 2 }}
  metrics:
    - type: ContainerResource
      containerResource:
        container: thornbill
        name: cpu
        target: { type: Utilization, averageUtilization: {{ .autoscaling.targetCpuPercent }} }
{{- end }}
{{- end }}
