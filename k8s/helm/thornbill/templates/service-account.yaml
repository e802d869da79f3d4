{{- if not .Values.serviceAccount.name -}}
apiVersion: v1
kind: ServiceAccount
{{ include "thornbill.metadata" (dict "root" . "annotations" .Values.serviceAccount.annotations) }}
automountServiceAccountToken: false
{{- end }}
