{{- /*
A StatefulSet's claim template cannot change, so the chart itself makes each claim, under the name
that the StatefulSet looks for. A larger size then reaches the volume.
*/}}
{{- $sizes := dict }}
{{- if .Values.embeddedDatabase.enabled }}{{ $_ := set $sizes "monolith" .Values.embeddedDatabase.storage }}{{ end }}
{{- range $name, $server := include "thornbill.servers" . | fromYaml }}
  {{- if .isTrial }}{{ with (get $.Values.trial $name).storage }}{{ $_ := set $sizes $name . }}{{ end }}{{ end }}
{{- end }}

{{- range $name, $size := $sizes }}
{{- $claim := printf "data-%s-%s-0" (include "thornbill.name" $) $name }}
{{- $live := lookup "v1" "PersistentVolumeClaim" $.Release.Namespace $claim }}
{{- if or (not $live) (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $live) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ $claim }}
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- include "thornbill.selector" (list $ $name) | nindent 4 }}
  annotations: { helm.sh/resource-policy: keep }
spec: {{- include "thornbill.claimSpec" (list $ $size) | nindent 2 }}
{{- else if ne $live.spec.resources.requests.storage $size }}
  {{- fail (printf `Helm did not make the claim %s, and cannot resize it. Set its size in the values to %s, or first run: kubectl --namespace %s patch pvc %[1]s --patch '{"spec":{"resources":{"requests":{"storage":"%[4]s"}}}}'` $claim $live.spec.resources.requests.storage $.Release.Namespace $size) }}
{{- end }}
{{- end }}
