# Two pods of each role, on servers of yours, over TLS.
postgresql:
  host: postgresql.invalid
  password: { secret: thornbill, key: postgresql-password }
kafka:
  servers: [kafka.invalid:9093]
  username: thornbill
  password: { secret: thornbill, key: kafka-password }
zookeeper:
  servers: [zookeeper.invalid:2281]
  username: thornbill
  password: { secret: thornbill, key: zookeeper-password }
redis:
  servers: [redis.invalid:6379]
  password: { secret: thornbill, key: redis-password }
gateway:
  kind: Ingress
  host: thornbill.invalid
  tlsSecret: thornbill-tls
  trustedProxies: [10.0.0.0/8]
mqtt: { port: 0, tls: { secret: thornbill-tls } }
# CoAP has no encryption, so only the cluster itself reaches it.
coap: { service: { type: ClusterIP } }
