apiVersion: v1
kind: ConfigMap
{{ include "thornbill.metadata" (dict "root" . "name" "settings") }}
data: {{- include "thornbill.sharedSettings" . | nindent 2 }}
