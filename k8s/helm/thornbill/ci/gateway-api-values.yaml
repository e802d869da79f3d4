# A cluster for MQTT over TLS alone, with Sentinel, and as OpenShift wants its pods.
image: { repository: registry.example.com/thornbill }
roles:
  transport-http: { enabled: false }
  transport-coap: { enabled: false }
postgresql: { host: postgresql, tls: { enabled: false } }
kafka: { servers: [kafka:9092], tls: { enabled: false } }
zookeeper: { servers: [zookeeper:2181], tls: { enabled: false } }
redis:
  type: sentinel
  servers: [sentinel-0:26379, sentinel-1:26379]
  sentinelPassword: { secret: redis }
gateway:
  kind: HTTPRoute
  host: iot.example.com
  trustedProxies: [10.0.0.0/8]
  parentRefs: [{ name: public, namespace: gateways }]
mqtt:
  port: 0
  tls: { secret: mqtt }
  service: { type: NodePort }
networkPolicy: { enabled: false }
serviceAccount: { name: existing }
podSecurityContext: { runAsUser: null, runAsGroup: null, fsGroup: null }
