# One pod of each role, and single servers of their own. Not for data that matters.
defaults:
  replicas: 1
  resources:
    requests: { cpu: 100m, memory: 256Mi }
trial:
  postgresql: { enabled: true }
  kafka: { enabled: true }
  zookeeper: { enabled: true }
  redis: { enabled: true }
# Without a load balancer, `helm install --wait` would wait for one's address.
mqtt: { service: { type: NodePort } }
coap: { service: { type: NodePort } }
