{{/* Every port that a Thornbill container can have, and the setting that opens it. */}}
{{- define "thornbill.ports" -}}
http: { number: 8080, protocol: TCP, setting: HTTP_BIND_PORT }
metrics: { number: 9090, protocol: TCP, setting: THORNBILL_METRICS_PORT }
mqtt: { number: 1883, protocol: TCP, setting: MQTT_BIND_PORT }
mqtts: { number: 8883, protocol: TCP, setting: MQTT_SSL_BIND_PORT }
coap: { number: 5683, protocol: UDP, setting: COAP_BIND_PORT }
{{- end -}}

{{/*
What runs, by name. Each has its values over the defaults, and:
  app      its folder in dist/
  servers  the servers that it is given credentials for
  entries  the Services that lead to it
  ports    its own of thornbill.ports
  own      the settings that only it has
*/}}
{{- define "thornbill.workloads" -}}
{{- $roles := .Values.roles }}
{{- $all := include "thornbill.servers" . | fromYaml | keys | sortAlpha }}
{{- $transports := dict "transport-http" "device-api" "transport-mqtt" "mqtt" "transport-coap" "coap" }}
{{- $found := dict }}

{{- if eq .Values.mode "monolith" }}
  {{- $entries := list "api" }}
  {{- $own := dict }}
  {{- range $role, $entry := $transports }}
    {{- $isOn := (get $roles $role).enabled }}
    {{- $_ := set $own (print (trimPrefix "transport-" $role | upper) "_ENABLED") $isOn }}
    {{- if $isOn }}{{ $entries = append $entries $entry }}{{ end }}
  {{- end }}
  {{- $alone := dict "replicas" 1 "autoscaling" (dict "enabled" false) }}
  {{- $_ := set $found "monolith" (list $roles.monolith $alone (dict "app" "thornbill" "servers" $all "entries" $entries "own" $own)) }}
{{- else }}
  {{- $withoutDatabase := without $all "postgresql" }}
  {{- $facts := dict
    "tb-core" (dict "servers" $all "entries" (list "api"))
    "tb-rule-engine" (dict "servers" $all)
    "js-executor" (dict "servers" $withoutDatabase) }}
  {{- range $role, $entry := $transports }}
    {{- $_ := set $facts $role (dict "servers" $withoutDatabase "entries" (list $entry)) }}
  {{- end }}
  {{- range $role, $fact := $facts }}
    {{- if (get $roles $role).enabled }}{{ $_ := set $found $role (list (get $roles $role) $fact) }}{{ end }}
  {{- end }}
  {{- range $name, $engine := .Values.dedicatedRuleEngines }}
    {{- $fact := dict "app" "tb-rule-engine" "servers" $all "own" (dict "TB_SERVICE_TENANT_ID" $engine.tenantId) }}
    {{- $_ := set $found (print "engine-" $name) (list (get $roles "tb-rule-engine") $engine $fact) }}
  {{- end }}
{{- end }}
{{- if (get $roles "web-ui").enabled }}
  {{- $_ := set $found "web-ui" (list (get $roles "web-ui") (dict "entries" (list "console"))) }}
{{- end }}

{{- $workloads := dict }}
{{- range $name, $layers := $found }}
  {{- $workload := dict "name" $name "app" $name "servers" list "entries" list "own" dict }}
  {{- range prepend $layers $.Values.defaults }}{{ $workload = mergeOverwrite $workload (deepCopy .) }}{{ end }}
  {{- $names := concat (list "http" "metrics") $workload.entries }}
  {{- if and (has "mqtt" $names) $.Values.mqtt.tls.secret }}{{ $names = append $names "mqtts" }}{{ end }}
  {{- $ports := dict }}
  {{- range $port, $facts := include "thornbill.ports" $ | fromYaml }}
    {{- if has $port $names }}{{ $_ := set $ports $port $facts }}{{ end }}
  {{- end }}
  {{- $_ := set $workload "ports" $ports }}
  {{- $_ := set $workload "kind" (eq $name "web-ui" | ternary "Deployment" "StatefulSet") }}
  {{- $_ := set $workload "isCore" (has $workload.app (list "thornbill" "tb-core" "tb-rule-engine")) }}
  {{- $_ := set $workloads $name $workload }}
{{- end }}
{{- toYaml $workloads }}
{{- end -}}

{{/*
The Services that clients use, by name. They are the same in both modes, so a switch keeps every
address. Each has its workload, and `ports`: the Service's number for each of the pod's port names.
*/}}
{{- define "thornbill.entries" -}}
{{- $mqtt := dict }}
{{- with .Values.mqtt.port }}{{ $_ := set $mqtt "mqtt" . }}{{ end }}
{{- if .Values.mqtt.tls.secret }}{{ $_ := set $mqtt "mqtts" .Values.mqtt.tls.port }}{{ end }}
{{- $special := dict
  "mqtt" (dict "ports" $mqtt "service" .Values.mqtt.service)
  "coap" (dict "ports" (dict "coap" .Values.coap.port) "service" .Values.coap.service) }}
{{- $entries := dict }}
{{- range $name, $workload := include "thornbill.workloads" . | fromYaml }}
  {{- range $workload.entries }}
    {{- $entry := get $special . | default (dict "ports" (dict "http" 80)) }}
    {{- if not $entry.ports }}{{ fail "With mqtt.port at 0, set mqtt.tls.secret, or disable roles.transport-mqtt." }}{{ end }}
    {{- $_ := set $entries . (set $entry "workload" $name) }}
  {{- end }}
{{- end }}
{{- toYaml $entries }}
{{- end -}}
