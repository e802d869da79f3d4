{{- $gateway := .Values.gateway }}
{{- if ne $gateway.kind "none" }}
{{- if not $gateway.trustedProxies }}
  {{- fail "Set gateway.trustedProxies to the address range of the gateway's pods." }}
{{- end }}
{{- $host := required "Set gateway.host." $gateway.host }}
{{- $name := include "thornbill.name" . }}
{{- $entries := include "thornbill.entries" . | fromYaml }}

{{- /* Both kinds prefer the longest prefix. */}}
{{- $routes := dict "/" "api" }}
{{- if $entries.console }}{{ $routes = dict "/" "console" "/api" "api" "/oauth2" "api" "/login/oauth2" "api" "/swagger-ui" "api" "/v3/api-docs" "api" }}{{ end }}
{{- if hasKey $entries "device-api" }}{{ $_ := set $routes "/api/v1" "device-api" }}{{ end }}

{{- if eq $gateway.kind "Ingress" -}}
apiVersion: networking.k8s.io/v1
kind: Ingress
{{ include "thornbill.metadata" (dict "root" . "annotations" $gateway.annotations) }}
spec:
  {{- with $gateway.ingressClassName }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote $host }}]
      {{- with $gateway.tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          {{- range $path, $entry := $routes }}
          - path: {{ $path }}
            pathType: Prefix
            backend: { service: { name: {{ $name }}-{{ $entry }}, port: { number: {{ (get $entries $entry).ports.http }} } } }
          {{- end }}
{{- else -}}
{{- if not $gateway.parentRefs }}{{ fail "Set gateway.parentRefs." }}{{ end -}}
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
{{ include "thornbill.metadata" (dict "root" . "annotations" $gateway.annotations) }}
spec:
  parentRefs: {{- toYaml $gateway.parentRefs | nindent 4 }}
  hostnames: [{{ quote $host }}]
  rules:
    {{- range $path, $entry := $routes }}
    - matches: [{ path: { type: PathPrefix, value: {{ $path }} } }]
      backendRefs: [{ name: {{ $name }}-{{ $entry }}, port: {{ (get $entries $entry).ports.http }} }]
      # Long polls, calls to devices and WebSockets outlast a gateway's usual deadline.
      timeouts: { request: 0s }
    {{- end }}
{{- end }}
{{- end }}
