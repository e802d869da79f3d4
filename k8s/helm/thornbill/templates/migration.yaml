{{- $database := (include "thornbill.servers" . | fromYaml).postgresql }}
{{- if and .Values.migration.enabled $database }}
{{- /*
Before an install, nothing else of the release exists. So the Job uses neither its ConfigMap nor its
service account, and follows a trial database rather than wait for it. Services migrate behind the
same lock when they start, so the order is never a matter of safety.
*/}}
{{- $hook := dict
  "helm.sh/hook" (empty $database.isTrial | ternary "pre-install,pre-upgrade" "post-install,post-upgrade")
  "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
{{- $context := dict "root" . "name" "migration" "workload" .Values.defaults }}
{{- $settings := pick (include "thornbill.sharedSettings" . | fromYaml) "DATABASE_URL" "THORNBILL_LOG_LEVEL" -}}
apiVersion: batch/v1
kind: Job
{{ include "thornbill.metadata" (merge (dict "annotations" $hook) $context) }}
spec:
  backoffLimit: 6
  template:
    {{- include "thornbill.podMetadata" $context | nindent 4 }}
    spec:
      restartPolicy: Never
      {{- with .Values.serviceAccount.name }}
      serviceAccountName: {{ . }}
      {{- end }}
      {{- include "thornbill.podBasics" $context | nindent 6 }}
      {{- include "thornbill.container" (dict
        "root" . "workload" .Values.defaults "servers" (list "postgresql")
        "command" (list "dist/thornbill/main.js" "migrate")
        "env" (include "thornbill.env" $settings)) | nindent 6 }}
{{- end }}
