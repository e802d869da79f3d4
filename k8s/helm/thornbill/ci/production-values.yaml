# Every switch on, with external servers.
image:
  repository: registry.example.com/thornbill
  digest: sha256:0000000000000000000000000000000000000000000000000000000000000000
  pullSecrets: [registry]
settings:
  THORNBILL_QUEUE_MAX_BACKLOG: 2000000
  SECURITY_CLAIM_ALLOW_CLAIMING_BY_DEFAULT: false
defaults:
  autoscaling: { enabled: true }
  nodeSelector: { kubernetes.io/os: linux }
  tolerations: [{ key: dedicated, operator: Exists }]
  podLabels: { team: iot }
  podAnnotations: { example.com/owner: iot }
roles:
  tb-core:
    replicas: 3
    autoscaling: { enabled: false }
    resources: { limits: { memory: 1.5Gi } }
    settings: { THORNBILL_DATABASE_POOL_SIZE: 5 }
  js-executor: { enabled: true }
  web-ui: { enabled: true }
dedicatedRuleEngines:
  acme: { tenantId: 784f394c-42b6-435a-983c-b7beff2784f9 }
postgresql:
  host: db.example.com
  password: { secret: servers }
  tls: &tls { ca: { secret: servers }, client: { secret: servers } }
kafka:
  servers: [kafka-0.example.com:9093, kafka-1.example.com:9093]
  username: thornbill
  password: { secret: servers }
  tls: *tls
zookeeper:
  servers: [zookeeper.example.com:2281]
  username: thornbill
  password: { secret: servers }
  tls: *tls
redis:
  servers: [redis.example.com:6380]
  username: thornbill
  password: { secret: servers }
  tls: *tls
gateway:
  kind: Ingress
  host: iot.example.com
  trustedProxies: [10.0.0.0/8]
  ingressClassName: public
  tlsSecret: iot-example-com
mqtt:
  tls: { secret: iot-example-com }
  service: { loadBalancerSourceRanges: [192.0.2.0/24] }
coap:
  service: { loadBalancerSourceRanges: [192.0.2.0/24] }
networkPolicy:
  httpFrom: [{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: ingress } } }]
  egress:
    enabled: true
    servers: [{ to: [{ ipBlock: { cidr: 10.20.0.0/16 } }] }]
    outbound: [{ ports: [{ port: 443 }] }]
monitoring:
  labels: { release: prometheus }
  serviceMonitor: { enabled: true }
  alerts: { enabled: true, runbookUrl: https://wiki.example.com/thornbill/alerts }
  dashboard: { enabled: true }
