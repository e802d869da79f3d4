{{- $ports := include "thornbill.ports" . | fromYaml }}
{{- range $name, $entry := include "thornbill.entries" . | fromYaml }}
{{- $service := .service | default (dict "type" "ClusterIP") }}
---
apiVersion: v1
kind: Service
{{ include "thornbill.metadata" (dict "root" $ "name" $name "annotations" $service.annotations) }}
spec:
  type: {{ $service.type }}
  {{- if ne $service.type "ClusterIP" }}
  externalTrafficPolicy: {{ $service.externalTrafficPolicy }}
  {{- end }}
  {{- if eq $service.type "LoadBalancer" }}
  {{- with include "thornbill.nonEmpty" (pick $service "loadBalancerClass" "loadBalancerSourceRanges") }}{{ . | nindent 2 }}{{ end }}
  {{- end }}
  {{- if eq $name "coap" }}
  # Observations and block-wise transfers live in one pod.
  sessionAffinity: ClientIP
  {{- end }}
  selector: {{- include "thornbill.selector" (list $ .workload) | nindent 4 }}
  ports:
    {{- range $port, $number := .ports }}
    - { name: {{ $port }}, port: {{ $number }}, targetPort: {{ $port }}, protocol: {{ (get $ports $port).protocol }} }
    {{- end }}
{{- end }}
