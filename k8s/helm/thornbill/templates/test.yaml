{{- $name := include "thornbill.name" . }}
{{- $entries := include "thornbill.entries" . | fromYaml }}
{{- $command := list "dist/thornbill/main.js" "check" "--username" .Values.test.username "--url" (printf "http://%s-api" $name) }}
{{- if hasKey $entries "device-api" }}
  {{- $command = concat $command (list "--http" (printf "http://%s-device-api" $name)) }}
{{- end }}
{{- /* It sends no PROXY header. With the plain port closed, it goes to the pods directly. */}}
{{- if and $entries.mqtt (not .Values.mqtt.proxyProtocol) }}
  {{- $direct := print $entries.mqtt.workload ":" (include "thornbill.ports" . | fromYaml).mqtt.number }}
  {{- $target := empty .Values.mqtt.port | ternary $direct (print "mqtt:" .Values.mqtt.port) }}
  {{- $command = concat $command (list "--mqtt" (printf "mqtt://%s-%s" $name $target)) }}
{{- end }}
{{- if $entries.coap }}
  {{- $command = concat $command (list "--coap" (printf "coap://%s-coap:%v" $name .Values.coap.port)) }}
{{- end }}
{{- $password := dict "secret" (.Values.test.password.secret | default .Values.existingSecret) "key" .Values.test.password.key }}
{{- $hook := dict "helm.sh/hook" "test" "helm.sh/hook-delete-policy" "before-hook-creation" }}
{{- $context := dict "root" . "name" "test" "workload" .Values.defaults -}}
apiVersion: v1
kind: Pod
{{ include "thornbill.metadata" (merge (dict "labels" .Values.defaults.podLabels "annotations" (merge $hook .Values.defaults.podAnnotations)) $context) }}
spec:
  restartPolicy: Never
  {{- include "thornbill.podBasics" $context | nindent 2 }}
  {{- include "thornbill.container" (dict
    "root" . "workload" .Values.defaults "servers" list "command" $command
    "env" (include "thornbill.secretEnv" (list "THORNBILL_CHECK_PASSWORD" $password))) | nindent 2 }}
