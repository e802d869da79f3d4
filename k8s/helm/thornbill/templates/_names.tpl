{{/* Short enough that each StatefulSet's name stays within the 52 characters that its pods' labels allow. */}}
{{- define "thornbill.name" -}}
{{- $own := contains "thornbill" .Release.Name | ternary .Release.Name (print .Release.Name "-thornbill") -}}
{{- .Values.fullnameOverride | default $own | trunc 30 | trimSuffix "-" -}}
{{- end -}}

{{/* The labels of all the release's pods or, given a component too, of that one's. Takes a list. */}}
{{- define "thornbill.selector" -}}
app.kubernetes.io/name: thornbill
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
{{- range rest . }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end -}}

{{/* An object's metadata. Takes root, name and, optionally, labels and annotations. */}}
{{- define "thornbill.metadata" -}}
metadata:
  name: {{ list (include "thornbill.name" .root) .name | compact | join "-" }}
  namespace: {{ .root.Release.Namespace | quote }}
  labels:
    {{- include "thornbill.selector" (compact (list .root .name)) | nindent 4 }}
    app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
    app.kubernetes.io/managed-by: {{ .root.Release.Service }}
    helm.sh/chart: {{ print .root.Chart.Name "-" .root.Chart.Version | replace "+" "_" }}
    {{- with .labels }}{{ toYaml . | nindent 4 }}{{ end }}
  {{- with .annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end -}}

{{/* The entries of a dict that are not empty. */}}
{{- define "thornbill.nonEmpty" -}}
{{- $kept := dict }}
{{- range $key, $value := . }}{{ if $value }}{{ $_ := set $kept $key $value }}{{ end }}{{ end }}
{{- if $kept }}{{ toYaml $kept }}{{ end }}
{{- end -}}
