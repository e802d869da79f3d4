{{- $monitoring := .Values.monitoring }}
{{- $name := include "thornbill.name" . }}
{{- $labelled := dict "root" . "labels" $monitoring.labels }}

{{- if $monitoring.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "thornbill.metadata" $labelled }}
spec:
  selector:
    matchLabels: {{- include "thornbill.selector" (list .) | nindent 6 }}
  endpoints:
    - port: metrics
      path: /metrics
      interval: {{ $monitoring.serviceMonitor.interval }}
      relabelings:
        - { action: replace, targetLabel: job, replacement: {{ $name }} }
        - { action: replace, targetLabel: role, sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component] }
{{- end }}

{{- if $monitoring.alerts.enabled }}
{{- $ours := printf "namespace=%q,job=%q" .Release.Namespace $name }}
{{- $absences := list }}
{{- range $role, $workload := include "thornbill.workloads" . | fromYaml }}
  {{- if or .autoscaling.enabled .replicas }}
    {{- $absences = append $absences (printf `label_replace(absent(up{%s,role=%q} == 1), "role", %[2]q, "", "")` $ours $role) }}
  {{- end }}
{{- end }}
{{- $rules := .Files.Get "files/alerts.yaml"
  | replace "OURS" $ours
  | replace "OUR_VOLUMES" (printf `namespace=%q,persistentvolumeclaim=~"data-%s-.+"` .Release.Namespace $name)
  | replace "MAX_LAG" (toJson $monitoring.alerts.maxLag)
  | replace "ABSENT_ROLES" (join " or " $absences)
  | fromYamlArray }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "thornbill.metadata" $labelled }}
spec:
  groups:
    - name: {{ $name }}
      rules:
        {{- range $rule := $rules }}
        {{- if not (has .alert $monitoring.alerts.disabled) }}
        {{- $_ := merge .labels (dict "namespace" $.Release.Namespace "job" $name) }}
        {{- with $monitoring.alerts.runbookUrl }}{{ $_ := set $rule.annotations "runbook_url" (print . "#" (lower $rule.alert)) }}{{ end }}
        {{- list . | toYaml | nindent 8 }}
        {{- end }}
        {{- end }}
{{- end }}

{{- if $monitoring.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
{{ include "thornbill.metadata" (dict "root" . "name" "dashboard" "labels" $monitoring.dashboard.labels) }}
data:
  thornbill.json: {{ .Files.Get "files/dashboard.json" | fromJson | toRawJson | quote }}
{{- end }}
