# `cluster` runs each role by itself, on PostgreSQL, Kafka, ZooKeeper and Redis.
# `monolith` runs them all in one pod, and needs only a database.
mode: cluster

# The `<name>` that starts every object's name. By default the release's name and "thornbill".
fullnameOverride: ''

# No image is published: build docker/Dockerfile, and push it to a registry of yours.
image:
  # Required, such as registry.example.com/thornbill.
  repository: ''
  # The chart's appVersion if empty.
  tag: ''
  # Pins the image, as sha256:…
  digest: ''
  # Always, IfNotPresent or Never.
  pullPolicy: IfNotPresent
  # The names of the Secrets that open the registry.
  pullSecrets: []

# A Secret that you create, with the keys `secret-key` (32 characters or more), `sysadmin-password`
# and `tenant-password`. Trial servers also need `postgresql-password` and `redis-password`.
existingSecret: thornbill

# Where users reach Thornbill, for links in mail. By default https:// and `gateway.host`.
publicUrl: ''

# Any variable of docs/reference/settings.md, for every role, such as `JSON_TYPE_CAST_ENABLED: true`.
# Secrets, and what other values of this chart set, are refused.
settings: {}

# What each role has, unless its entry in `roles` says otherwise.
defaults:
  # Pods, while autoscaling is off.
  replicas: 2
  # A process uses about one core, so add pods rather than CPU.
  resources:
    # What the scheduler reserves, and what autoscaling measures against.
    requests: { cpu: 500m, memory: 512Mi }
    # The memory limit is required, in Mi or Gi. A CPU limit only adds latency.
    limits: { memory: 1Gi }
  # The share of the memory limit that Node's heap may take. The rest is for buffers and scripts.
  # From a heap of 576Mi, the young generation has the size at which a message costs least CPU.
  heapPercent: 70
  # A HorizontalPodAutoscaler.
  autoscaling:
    # Takes the place of `replicas`.
    enabled: false
    # The fewest pods.
    minReplicas: 2
    # The most pods.
    maxReplicas: 10
    # The CPU use to aim at, as a percentage of the request.
    targetCpuPercent: 100
    # The autoscaler's `behavior`. Each pod that leaves moves partitions or drops connections.
    behavior:
      # So it shrinks by one pod in five minutes.
      scaleDown: { policies: [{ type: Pods, value: 1, periodSeconds: 300 }] }
  # The disruption budget: how many pods a node drain may take at once.
  maxUnavailable: 1
  # How long a pod that takes traffic goes on serving once it is told to stop, while load balancers drop it.
  drainSeconds: 10
  # How long it then has to finish its work.
  shutdownSeconds: 25
  # How long a start may take, with its migrations and its wait for the servers.
  startupSeconds: 300
  # Constraints without a labelSelector get that of the role.
  topologySpreadConstraints:
    - { topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway }
    - { topologyKey: kubernetes.io/hostname, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway }
  # The labels of the nodes to run on.
  nodeSelector: {}
  # The taints to tolerate.
  tolerations: []
  # The pods' affinity.
  affinity: {}
  # The pods' priority class.
  priorityClassName: ''
  # More labels on the pods.
  podLabels: {}
  # More annotations on the pods.
  podAnnotations: {}
  # Settings for this role, over the top-level ones.
  settings: {}
  # More of the container's `env`, such as NODE_EXTRA_CA_CERTS or a `valueFrom`.
  extraEnv: []
  # More of the pods' `volumes`.
  extraVolumes: []
  # More of the container's `volumeMounts`.
  extraVolumeMounts: []

# Each entry takes `enabled` and any key of `defaults`.
roles:
  # The REST and WebSocket APIs, the console, and the state of devices.
  tb-core: { enabled: true }
  # Rule chains. Pods beyond a queue's partitions, 10 by default, stay idle.
  tb-rule-engine: { enabled: true }
  # MQTT devices. An idle connection takes about 30 KB.
  transport-mqtt: { enabled: true }
  # The HTTP device API.
  transport-http: { enabled: true }
  # CoAP devices.
  transport-coap: { enabled: true }
  # Runs tenants' JavaScript in pods without database credentials, instead of in the rule engine's.
  js-executor: { enabled: false }
  # Serves the console's files, instead of tb-core or the monolith.
  web-ui:
    # Turns the role on.
    enabled: false
    # It needs little.
    resources: { requests: { cpu: 50m, memory: 128Mi }, limits: { memory: 256Mi } }
  # The one pod of `mode: monolith`. It serves the protocols whose transports are enabled above.
  monolith:
    # It holds every role.
    resources: { requests: { cpu: '1', memory: 1Gi }, limits: { memory: 2Gi } }
    # The embedded database lives outside the heap.
    heapPercent: 50
    # There is no other pod to send traffic to.
    drainSeconds: 0

# Rule engines that serve one isolated tenant each, as `acme: { tenantId: <uuid> }`.
# An entry is like `roles.tb-rule-engine`, and takes any key of `defaults`.
dedicatedRuleEngines: {}

# A monolith's database on a volume of its own, instead of a server.
embeddedDatabase:
  # Turns it on, and ignores `postgresql`.
  enabled: false
  # The size of the volume. It can be raised if its storage class allows expansion.
  storage: 10Gi

# The class of every volume. The cluster's default if empty.
storageClassName: ''

# A PostgreSQL server, version 15 or later. A pooler in front of it must be in session mode.
postgresql:
  # Its host name.
  host: ''
  # Its port.
  port: 5432
  # The database, which must exist.
  database: thornbill
  # The database's owner.
  username: thornbill
  # The Secret and key that hold the user's password.
  password: { secret: '', key: password }
  # The connection's encryption. The server's certificate is always verified.
  tls:
    # Connects over TLS. A trial server has none.
    enabled: true
    # The authorities that sign PostgreSQL's certificate, in PEM. Node's own without a Secret.
    ca: { secret: '', key: ca.crt }
    # This client's key and certificate in one PEM file, if the server asks for one.
    client: { secret: '', key: tls-combined.pem }

# A Kafka cluster.
kafka:
  # Some of its brokers, as host:port.
  servers: []
  # Copies of each topic. With one, a broker that loses power can lose acknowledged messages.
  replicationFactor: 3
  # PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512.
  mechanism: SCRAM-SHA-512
  # The SASL user. SASL is off if empty.
  username: ''
  # The Secret and key that hold the user's password.
  password: { secret: '', key: password }
  # The connection's encryption. The server's certificate is always verified.
  tls:
    # Connects over TLS. A trial server has none.
    enabled: true
    # The authorities that sign Kafka's certificate, in PEM. Node's own without a Secret.
    ca: { secret: '', key: ca.crt }
    # This client's key and certificate in one PEM file, if the server asks for one.
    client: { secret: '', key: tls-combined.pem }

# A ZooKeeper ensemble.
zookeeper:
  # Its servers, as host:port.
  servers: []
  # The user for digest authentication, who alone may then use Thornbill's nodes. Off if empty.
  username: ''
  # The Secret and key that hold the user's password.
  password: { secret: '', key: password }
  # The connection's encryption. The server's certificate is always verified.
  tls:
    # Connects over TLS. A trial server has none.
    enabled: true
    # The authorities that sign ZooKeeper's certificate, in PEM. Node's own without a Secret.
    ca: { secret: '', key: ca.crt }
    # This client's key and certificate in one PEM file, if the server asks for one.
    client: { secret: '', key: tls-combined.pem }

# Redis, as a shared cache.
redis:
  # standalone, sentinel or cluster.
  type: standalone
  # As host:port: the server, the sentinels, or some nodes of the cluster.
  servers: []
  # The name under which the sentinels know the master.
  master: mymaster
  # The ACL user. Redis's default user if empty.
  username: ''
  # The Secret and key that hold the user's password.
  password: { secret: '', key: password }
  # The same for the sentinels' password.
  sentinelPassword: { secret: '', key: password }
  # The connection's encryption. The server's certificate is always verified.
  tls:
    # Connects over TLS. A trial server has none.
    enabled: true
    # The authorities that sign Redis's certificate, in PEM. Node's own without a Secret.
    ca: { secret: '', key: ca.crt }
    # This client's key and certificate in one PEM file, if the server asks for one.
    client: { secret: '', key: tls-combined.pem }

# Single servers for a trial, without replicas, backups or TLS. values-trial.yaml turns them all on.
trial:
  # One PostgreSQL.
  postgresql:
    # Runs it, and ignores the top-level `postgresql`.
    enabled: false
    # The official image.
    image: docker.io/library/postgres:17
    # Its requests and limits.
    resources: { requests: { cpu: 250m, memory: 1Gi }, limits: { memory: 1Gi } }
    # The size of its volume.
    storage: 10Gi
  # One Kafka.
  kafka:
    # Runs it, and ignores the top-level `kafka`.
    enabled: false
    # The official image.
    image: docker.io/apache/kafka:4.1.2
    # Its requests and limits.
    resources: { requests: { cpu: 250m, memory: 1Gi }, limits: { memory: 1Gi } }
    # The size of its volume.
    storage: 10Gi
  # One ZooKeeper.
  zookeeper:
    # Runs it, and ignores the top-level `zookeeper`.
    enabled: false
    # The official image.
    image: docker.io/library/zookeeper:3.9
    # Its requests and limits.
    resources: { requests: { cpu: 50m, memory: 384Mi }, limits: { memory: 384Mi } }
  # One Redis.
  redis:
    # Runs it, and ignores the top-level `redis`.
    enabled: false
    # The official image.
    image: docker.io/library/redis:8.2
    # Its requests and limits.
    resources: { requests: { cpu: 50m, memory: 256Mi }, limits: { memory: 256Mi } }

# HTTP from outside: /api/v1 goes to transport-http, and the rest, WebSocket included, to tb-core.
gateway:
  # none, Ingress, or HTTPRoute for the Gateway API.
  kind: none
  # The public host name. Required with a gateway.
  host: ''
  # The CIDR ranges of the gateway's pods, whose X-Forwarded-For is believed. Required with a
  # gateway: without it, all clients would share one address, and its limit on wrong passwords.
  trustedProxies: []
  # For the controller. Allow it long-lived WebSockets and firmware uploads.
  annotations: {}
  # The Ingress's class. The cluster's default if empty.
  ingressClassName: ''
  # The Secret with the Ingress's certificate. If empty, the controller decides.
  tlsSecret: ''
  # The Gateways that the HTTPRoute attaches to.
  parentRefs: []

# How devices reach MQTT.
mqtt:
  # The Service `<name>-mqtt`.
  service:
    # LoadBalancer, NodePort or ClusterIP.
    type: LoadBalancer
    # For the cloud's load balancer controller.
    annotations: {}
    # Chooses that controller, where it is not the default one.
    loadBalancerClass: ''
    # The networks that may connect. All if empty.
    loadBalancerSourceRanges: []
    # Local keeps each device's own address, which the limit on wrong credentials goes by.
    externalTrafficPolicy: Local
  # The Service's port for MQTT in the clear. 0 closes it.
  port: 1883
  # Requires a PROXY header on each connection, from a load balancer that hides devices' addresses.
  proxyProtocol: false
  # MQTT over TLS. It ends in the pod, so devices can log in with X.509 certificates.
  tls:
    # A kubernetes.io/tls Secret, which turns it on. A renewed certificate needs no restart.
    secret: ''
    # The Service's port for it.
    port: 8883

# How devices reach CoAP, which has no encryption.
coap:
  # The Service `<name>-coap`.
  service:
    # LoadBalancer, NodePort or ClusterIP.
    type: LoadBalancer
    # For the cloud's load balancer controller.
    annotations: {}
    # Chooses that controller, where it is not the default one.
    loadBalancerClass: ''
    # The networks that may connect. All if empty.
    loadBalancerSourceRanges: []
    # Local keeps each device's own address, which client affinity goes by.
    externalTrafficPolicy: Local
    # ClientIP keeps a device's observations and block-wise transfers on one pod. AWS needs None.
    sessionAffinity: ClientIP
  # The Service's UDP port.
  port: 5683

# Closes every port of the release's pods but those below.
networkPolicy:
  # Creates the policies.
  enabled: true
  # The peers that may reach the HTTP ports, such as the gateway's namespace. All if empty.
  httpFrom: []
  # The peers that may read metrics. By default, the pods of every namespace.
  metricsFrom: [{ namespaceSelector: {} }]
  # Limits on connections going out.
  egress:
    # Allows only DNS, the release's own pods, and the rules below.
    enabled: false
    # Egress rules that lead to PostgreSQL, Kafka, ZooKeeper and Redis.
    servers: []
    # More for tb-core, the rule engines and the monolith: mail, and what rule nodes call.
    outbound: []

# Every pod serves Prometheus metrics on its port `metrics`.
monitoring:
  # More labels on the two objects below, for Prometheus's selectors.
  labels: {}
  # The Prometheus Operator's ServiceMonitor.
  serviceMonitor:
    # Creates it. The alerts and the dashboard rely on the labels `job` and `role` that it sets.
    enabled: false
    # The time between scrapes.
    interval: 30s
  # Its PrometheusRule. docs/operating/alerts.md says what to do about each alert.
  alerts:
    # Creates it.
    enabled: false
    # The lag of one partition, or its held messages that are due, that is worth an alert when it lasts.
    maxLag: 10000
    # The names of alerts to leave out.
    disabled: []
    # Where your copy of docs/operating/alerts.md is, for each alert's runbook_url.
    runbookUrl: ''
  # A Grafana dashboard in a ConfigMap.
  dashboard:
    # Creates it.
    enabled: false
    # The labels by which Grafana's sidecar finds it.
    labels: { grafana_dashboard: '1' }

# The hook that migrates the database. If it fails, the upgrade stops before any pod is replaced.
migration:
  # Without it, the first new pod migrates.
  enabled: true

# The login that `helm test` uses. Change it once the first password has been changed.
test:
  # A tenant administrator.
  username: tenant@thornbill.local
  # The Secret and key that hold its password. `existingSecret` without a Secret.
  password: { secret: '', key: tenant-password }

# Thornbill never calls the Kubernetes API, so no token is mounted.
serviceAccount:
  # One that exists. If empty, the chart creates its own.
  name: ''
  # Annotations on the chart's own.
  annotations: {}

# The securityContext of Thornbill's pods. On OpenShift, set the three ids to null.
podSecurityContext:
  # Refuses to run as root.
  runAsNonRoot: true
  # The image's user. Any other works too.
  runAsUser: 1000
  # Its group.
  runAsGroup: 1000
  # The group that owns volumes.
  fsGroup: 1000
  # Spares a large volume the change of owner at each start.
  fsGroupChangePolicy: OnRootMismatch
  # The runtime's filter of system calls.
  seccompProfile: { type: RuntimeDefault }

# The securityContext of every container.
securityContext:
  # Only /tmp and the data volumes can be written.
  readOnlyRootFilesystem: true
  # No setuid program gains anything.
  allowPrivilegeEscalation: false
  # None is needed.
  capabilities: { drop: [ALL] }
