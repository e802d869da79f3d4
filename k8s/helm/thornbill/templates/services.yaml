{{- $ports := include "thornbill.ports" . | fromYaml }}
{{- range $name, $entry := include "thornbill.entries" . | fromYaml }}
{{- $service := .service | default (dict "type" "ClusterIP") }}
{{- if and (eq $name "coap") (not $.Values.mqtt.port) (eq $service.type "LoadBalancer") (not $service.loadBalancerSourceRanges) }}
  {{- fail "MQTT takes only TLS, but CoAP would take tokens in clear text from anywhere. Disable roles.transport-coap, or set coap.service.loadBalancerSourceRanges." }}
{{- end }}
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
  {{- with $service.sessionAffinity }}
  sessionAffinity: {{ . }}
  {{- end }}
  selector: {{- include "thornbill.selector" (list $ .workload) | nindent 4 }}
  ports:
    {{- range $port, $number := .ports }}
    - { name: {{ $port }}, port: {{ $number }}, targetPort: {{ $port }}, protocol: {{ (get $ports $port).protocol }} }
    {{- end }}
{{- end }}
