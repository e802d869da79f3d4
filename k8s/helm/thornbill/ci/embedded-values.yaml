# The smallest: one pod and its volume.
image: { repository: registry.example.com/thornbill }
mode: monolith
embeddedDatabase: { enabled: true }
storageClassName: fast
mqtt: { port: 0, tls: { secret: iot-example-com }, service: { type: ClusterIP } }
