# The smallest: one pod and its volume.
image: { repository: registry.example.com/thornbill }
mode: monolith
embeddedDatabase: { enabled: true }
storageClassName: fast
mqtt: { port: 0, tls: { secret: iot-example-com }, service: { type: ClusterIP } }
coap: { service: { loadBalancerSourceRanges: [192.0.2.0/24], sessionAffinity: None } }
