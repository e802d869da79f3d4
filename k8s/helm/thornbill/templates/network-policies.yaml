{{- define "thornbill.policyHead" }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "thornbill.metadata" . }}
spec:
  podSelector:
    matchLabels: {{- include "thornbill.selector" (compact (list .root .name)) | nindent 6 }}
{{- end }}

{{- define "thornbill.peer" -}}
{{ dict "podSelector" (dict "matchLabels" (include "thornbill.selector" . | fromYaml)) | toJson }}
{{- end }}

{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
{{- $entries := include "thornbill.entries" . | fromYaml }}
{{- $servers := include "thornbill.servers" . | fromYaml }}
{{- $workloads := include "thornbill.workloads" . | fromYaml }}

{{- /* Policies add up. This one closes all of the release's pods, and those below open ports. */}}
{{- include "thornbill.policyHead" (dict "root" .) }}
  policyTypes: [Ingress{{ if $policy.egress.enabled }}, Egress{{ end }}]
  {{- if $policy.egress.enabled }}
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    - to: [{{ include "thornbill.peer" (list .) }}]
    {{- with $policy.egress.servers }}{{ toYaml . | nindent 4 }}{{ end }}
  {{- end }}

{{- range $name, $workload := $workloads }}
{{- $open := dict }}
{{- range .entries }}{{ $open = merge $open (get $entries .).ports }}{{ end }}
{{- $outbound := and $policy.egress.enabled .isCore $policy.egress.outbound }}
{{- include "thornbill.policyHead" (dict "root" $ "name" $name) }}
  policyTypes: [Ingress{{ if $outbound }}, Egress{{ end }}]
  ingress:
    - from: [{{ include "thornbill.peer" (list $ "test") }}]
    {{- range $port, $facts := .ports }}
    {{- if or (hasKey $open $port) (eq $port "metrics") }}
    - ports: [{ port: {{ $facts.number }}, protocol: {{ $facts.protocol }} }]
      {{- with get $policy (print $port "From") }}
      from: {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- end }}
    {{- end }}
  {{- with $outbound }}
  egress: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}

{{- range $name, $server := $servers }}
{{- if .isTrial }}
{{- include "thornbill.policyHead" (dict "root" $ "name" $name) }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: {{ .port }}, protocol: TCP }]
      from:
        {{- if eq $name "postgresql" }}
        - {{ include "thornbill.peer" (list $ "migration") }}
        {{- end }}
        {{- range $workloads }}
        {{- if has $name .servers }}
        - {{ include "thornbill.peer" (list $ .name) }}
        {{- end }}
        {{- end }}
{{- end }}
{{- end }}
{{- end }}
