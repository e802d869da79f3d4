{{/* A pod's metadata. Takes root, name, workload and, optionally, annotations. */}}
{{- define "thornbill.podMetadata" -}}
metadata:
  labels:
    {{- include "thornbill.selector" (list .root .name) | nindent 4 }}
    {{- with .workload.podLabels }}{{ toYaml . | nindent 4 }}{{ end }}
  {{- with merge dict (.annotations | default dict) .workload.podAnnotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end -}}

{{/* What the spec of every pod has. Takes root, workload and, optionally, the user's id. */}}
{{- define "thornbill.podBasics" -}}
automountServiceAccountToken: false
# A Service named redis would otherwise set REDIS_PORT to a URL.
enableServiceLinks: false
{{- $ids := and .user (dict "runAsUser" .user "runAsGroup" .user "fsGroup" .user) | default dict }}
securityContext: {{- merge $ids .root.Values.podSecurityContext | toYaml | nindent 2 }}
{{- with .root.Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- with include "thornbill.nonEmpty" (pick .workload "nodeSelector" "tolerations" "affinity" "priorityClassName") }}
{{ . }}
{{- end }}
{{- end -}}

{{/*
Node's options for a workload's heap. A large young generation saves CPU. It is three semi-spaces,
and gets up to a third of the heap.
*/}}
{{- define "thornbill.heapOptions" -}}
{{- $limit := .resources.limits.memory }}
{{- $limitMi := mulf (regexFind "^[0-9.]+" $limit) (hasSuffix "Gi" $limit | ternary 1024 1) }}
{{- $heapMi := divf (mulf $limitMi .heapPercent) 100 | int64 }}
{{- $semiSpaceMi := 1 }}
{{- range list 2 4 8 16 32 64 }}{{ if le (mul . 9) $heapMi }}{{ $semiSpaceMi = . }}{{ end }}{{ end -}}
--max-old-space-size={{ sub $heapMi (mul $semiSpaceMi 3) }}, --max-semi-space-size={{ $semiSpaceMi }}
{{- end -}}

{{/*
The `containers` and `volumes` of a pod that runs Thornbill's image. Takes root and workload, and:
  command    the arguments of node
  servers    the servers whose passwords and certificates it gets
  env        more of `env`, as YAML
  container  more of the container, as YAML
  mounts     more volumes: dicts of name, path and, unless a claim supplies it, secret
*/}}
{{- define "thornbill.container" -}}
{{- $image := .root.Values.image }}
{{- $servers := include "thornbill.servers" .root | fromYaml }}
{{- $mounts := .mounts | default list }}
{{- range $server := .servers }}
  {{- range $kind := list "ca" "client" }}
    {{- with include "thornbill.tlsFile" (list $servers $server $kind) }}
      {{- $source := dig $server "tls" $kind dict $servers }}
      {{- $secret := dict "secretName" $source.secret "items" (list (dict "key" $source.key "path" (base .))) }}
      {{- $mounts = append $mounts (dict "name" (print $server "-" $kind) "path" (dir .) "secret" $secret) }}
    {{- end }}
  {{- end }}
{{- end -}}
containers:
  - name: thornbill
    image: {{ required "No image is published. Build docker/Dockerfile, push it, and set image.repository." $image.repository }}:{{ $image.tag | default .root.Chart.AppVersion }}{{ with $image.digest }}@{{ . }}{{ end }}
    imagePullPolicy: {{ $image.pullPolicy }}
    command: [node, {{ include "thornbill.heapOptions" .workload }}]
    args: {{ toJson .command }}
    env:
      {{- print (.env | default "") (include "thornbill.passwordEnv" (list .root .servers)) | trim | nindent 6 }}
      {{- with .workload.extraEnv }}{{ toYaml . | nindent 6 }}{{ end }}
    {{- with .container }}{{ trim . | nindent 4 }}{{ end }}
    resources: {{- toYaml .workload.resources | nindent 6 }}
    securityContext: {{- toYaml .root.Values.securityContext | nindent 6 }}
    terminationMessagePolicy: FallbackToLogsOnError
    volumeMounts:
      - { name: tmp, mountPath: /tmp }
      {{- range $mounts }}
      - { name: {{ .name }}, mountPath: {{ .path }}, readOnly: {{ hasKey . "secret" }} }
      {{- end }}
      {{- with .workload.extraVolumeMounts }}{{ toYaml . | nindent 6 }}{{ end }}
volumes:
  - { name: tmp, emptyDir: {} }
  {{- range $mounts }}
  {{- if .secret }}
  - { name: {{ .name }}, secret: {{ toJson .secret }} }
  {{- end }}
  {{- end }}
  {{- with .workload.extraVolumes }}{{ toYaml . | nindent 2 }}{{ end }}
{{- end -}}

{{/* A StatefulSet's claim on a volume named `data`. Takes a list: root, its name and the size.
Once it exists, its template keeps its first size: see volume-claims.yaml. */}}
{{- define "thornbill.dataClaim" -}}
{{- $root := first . }}
{{- $live := lookup "apps/v1" "StatefulSet" $root.Release.Namespace (print (include "thornbill.name" $root) "-" (index . 1)) }}
{{- $size := last . }}
{{- range dig "spec" "volumeClaimTemplates" list $live }}{{ $size = .spec.resources.requests.storage }}{{ end -}}
volumeClaimTemplates:
  - metadata: { name: data }
    spec: {{- include "thornbill.claimSpec" (list $root $size) | nindent 6 }}
{{- end -}}

{{/* Takes a list: the root and a size. */}}
{{- define "thornbill.claimSpec" -}}
accessModes: [ReadWriteOnce]
resources: { requests: { storage: {{ last . }} } }
{{- with (first .).Values.storageClassName }}
storageClassName: {{ quote . }}
{{- end }}
{{- end -}}

{{/* The Service that gives a StatefulSet's pods their names. Takes root, name, ports and, optionally, labels. */}}
{{- define "thornbill.headlessService" -}}
apiVersion: v1
kind: Service
{{ include "thornbill.metadata" . }}
spec:
  clusterIP: None
  selector: {{- include "thornbill.selector" (list .root .name) | nindent 4 }}
  ports:
    {{- range $name, $port := .ports }}
    - { name: {{ $name }}, port: {{ $port.number }}, targetPort: {{ $name }}, protocol: {{ $port.protocol }} }
    {{- end }}
{{- end -}}
