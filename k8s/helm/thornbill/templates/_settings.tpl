{{/* The servers that this mode needs, as configured or as the trial's. Each has `isTrial` too. */}}
{{- define "thornbill.servers" -}}
{{- $needed := list "postgresql" "kafka" "zookeeper" "redis" }}
{{- if eq .Values.mode "monolith" }}
  {{- $needed = .Values.embeddedDatabase.enabled | ternary list (list "postgresql") }}
{{- else if .Values.embeddedDatabase.enabled }}
  {{- fail "A cluster cannot share the embedded database: set mode to monolith." }}
{{- end }}
{{- $servers := dict }}
{{- range $name := $needed }}
  {{- $server := get $.Values $name }}
  {{- if (get $.Values.trial $name).enabled }}
    {{- $trial := get (include "thornbill.trialServers" $ | fromYaml) $name }}
    {{- $host := print (include "thornbill.name" $) "-" $name }}
    {{- $address := dict "host" $host "port" $trial.port "servers" (list (print $host ":" $trial.port)) }}
    {{- $server = merge (dict "isTrial" true "tls" dict) $address ($trial.client | default dict) }}
  {{- else if not (or $server.host $server.servers) }}
    {{- fail (printf "Set %s.%s, or trial.%s.enabled." $name (hasKey $server "host" | ternary "host" "servers") $name) }}
  {{- end }}
  {{- $_ := set $servers $name $server }}
{{- end }}
{{- toYaml $servers }}
{{- end -}}

{{/* Where a server's TLS file is mounted, or nothing without one. Takes a list: the servers, a name, and "ca" or "client". */}}
{{- define "thornbill.tlsFile" -}}
{{- $tls := (get (first .) (index . 1)).tls }}
{{- if and $tls.enabled (dig (last .) "secret" "" $tls) }}/etc/thornbill/{{ index . 1 }}-{{ last . }}/tls.pem{{ end }}
{{- end -}}

{{/* The settings that follow from the chart's values, and are the same for every role. */}}
{{- define "thornbill.derivedSettings" -}}
{{- $servers := include "thornbill.servers" . | fromYaml }}
THORNBILL_PUBLIC_URL: {{ .Values.publicUrl | default (and .Values.gateway.host (print "https://" .Values.gateway.host)) | quote }}
THORNBILL_TRUSTED_PROXIES: {{ join "," .Values.gateway.trustedProxies | quote }}
MQTT_PROXY_PROTOCOL_ENABLED: {{ .Values.mqtt.proxyProtocol }}

{{- with $servers.postgresql }}
{{- $query := list (print "sslmode=" (empty .tls.enabled | ternary "disable" "verify-full")) }}
{{- with include "thornbill.tlsFile" (list $servers "postgresql" "ca") }}{{ $query = append $query (print "sslrootcert=" .) }}{{ end }}
{{- with include "thornbill.tlsFile" (list $servers "postgresql" "client") }}{{ $query = append $query (print "sslcert=" . "&sslkey=" .) }}{{ end }}
DATABASE_URL: postgres://{{ urlquery .username }}@{{ .host }}:{{ .port }}/{{ .database }}?{{ join "&" $query }}
{{- end }}

{{- with $servers.kafka }}
JS_EVALUATOR: {{ (get $.Values.roles "js-executor").enabled | ternary "remote" "local" }}
TB_QUEUE_TYPE: kafka
TB_KAFKA_SERVERS: {{ join "," .servers | quote }}
TB_QUEUE_KAFKA_REPLICATION_FACTOR: {{ .replicationFactor }}
TB_QUEUE_KAFKA_CONFLUENT_SASL_MECHANISM: {{ and .username .mechanism | default "" }}
TB_QUEUE_KAFKA_CONFLUENT_USERNAME: {{ .username | quote }}
TB_KAFKA_SSL_ENABLED: {{ .tls.enabled | default false }}
TB_KAFKA_SSL_TRUSTSTORE_LOCATION: {{ include "thornbill.tlsFile" (list $servers "kafka" "ca") }}
TB_KAFKA_SSL_KEYSTORE_LOCATION: {{ include "thornbill.tlsFile" (list $servers "kafka" "client") }}
{{- end }}

{{- with $servers.zookeeper }}
ZOOKEEPER_ENABLED: true
ZOOKEEPER_URL: {{ join "," .servers | quote }}
THORNBILL_ZOOKEEPER_USERNAME: {{ .username | quote }}
THORNBILL_ZOOKEEPER_SSL_ENABLED: {{ .tls.enabled | default false }}
THORNBILL_ZOOKEEPER_SSL_TRUSTSTORE_LOCATION: {{ include "thornbill.tlsFile" (list $servers "zookeeper" "ca") }}
THORNBILL_ZOOKEEPER_SSL_KEYSTORE_LOCATION: {{ include "thornbill.tlsFile" (list $servers "zookeeper" "client") }}
{{- end }}

{{- with $servers.redis }}
CACHE_TYPE: redis
REDIS_CONNECTION_TYPE: {{ .type }}
{{- if eq .type "standalone" }}
REDIS_HOST: {{ first .servers | splitList ":" | first | quote }}
REDIS_PORT: {{ first .servers | splitList ":" | last }}
{{- else if eq .type "sentinel" }}
REDIS_SENTINELS: {{ join "," .servers | quote }}
REDIS_MASTER: {{ .master | quote }}
{{- else }}
REDIS_NODES: {{ join "," .servers | quote }}
{{- end }}
REDIS_USERNAME: {{ .username | quote }}
TB_REDIS_SSL_ENABLED: {{ .tls.enabled | default false }}
TB_REDIS_SSL_PEM_CERT: {{ include "thornbill.tlsFile" (list $servers "redis" "ca") }}
TB_REDIS_SSL_PEM_KEY: {{ include "thornbill.tlsFile" (list $servers "redis" "client") }}
{{- end }}
{{- end -}}

{{/* Fails if a user's setting is one of the chart's. Takes a list of the two dicts. */}}
{{- define "thornbill.refuseClash" -}}
{{- range keys (first .) }}
  {{- if hasKey (last $) . }}{{ fail (printf "%s follows from the chart's other values: take it out of `settings`." .) }}{{ end }}
{{- end }}
{{- end -}}

{{/* A dict's values as text, without the empty ones. JSON keeps a large number from becoming 1e+06. */}}
{{- define "thornbill.asText" -}}
{{- range $name, $value := . }}
{{- $text := kindIs "string" $value | ternary $value (toJson $value) }}
{{- if not (has $text (list "" "null")) }}
{{ $name }}: {{ quote $text }}
{{- end }}
{{- end }}
{{- end -}}

{{/* The ConfigMap's data. */}}
{{- define "thornbill.sharedSettings" -}}
{{- $derived := include "thornbill.derivedSettings" . | fromYaml }}
{{- include "thornbill.refuseClash" (list .Values.settings $derived) }}
{{- include "thornbill.asText" (mergeOverwrite $derived .Values.settings) | trim }}
{{- end -}}

{{/* A dict as entries of a container's `env`, where Kubernetes would expand a $(…). */}}
{{- define "thornbill.env" -}}
{{- range $name, $value := include "thornbill.asText" . | fromYaml }}
- { name: {{ $name }}, value: {{ replace "$" "$$" $value | quote }} }
{{- end }}
{{- end -}}

{{/* An entry of `env` from a Secret, if one is named. Takes a list: the variable, and a dict of secret and key. */}}
{{- define "thornbill.secretEnv" -}}
{{- if (last .).secret }}
- name: {{ first . }}
  valueFrom: { secretKeyRef: { name: {{ (last .).secret | quote }}, key: {{ (last .).key | quote }} } }
{{- end }}
{{- end -}}

{{/* The passwords of some servers, as entries of `env`. Takes a list: root, and the servers' names. */}}
{{- define "thornbill.passwordEnv" -}}
{{- $variables := dict
  "postgresql" (dict "PGPASSWORD" "password")
  "kafka" (dict "TB_QUEUE_KAFKA_CONFLUENT_PASSWORD" "password")
  "zookeeper" (dict "THORNBILL_ZOOKEEPER_PASSWORD" "password")
  "redis" (dict "REDIS_PASSWORD" "password" "REDIS_SENTINEL_PASSWORD" "sentinelPassword") }}
{{- $servers := include "thornbill.servers" (first .) | fromYaml }}
{{- range $name := last . }}
  {{- range $variable, $field := get $variables $name }}
    {{- include "thornbill.secretEnv" (list $variable (dig $name $field dict $servers)) }}
  {{- end }}
{{- end }}
{{- end -}}
