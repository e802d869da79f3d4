# Generated from the chart and values.yaml by `npm run manifests`. Do not edit.
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: thornbill
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/version: "0.2.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: thornbill
      app.kubernetes.io/instance: "thornbill"
  policyTypes: [Ingress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: thornbill-tb-core
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: tb-core
    app.kubernetes.io/version: "0.2.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: thornbill
      app.kubernetes.io/instance: "thornbill"
      app.kubernetes.io/component: tb-core
  policyTypes: [Ingress]
  ingress:
    - from: [{"podSelector":{"matchLabels":{"app.kubernetes.io/component":"test","app.kubernetes.io/instance":"thornbill","app.kubernetes.io/name":"thornbill"}}}]
    - ports: [{ port: 8080, protocol: TCP }]
    - ports: [{ port: 9090, protocol: TCP }]
      from:
        - namespaceSelector: {}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: thornbill-tb-rule-engine
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: tb-rule-engine
    app.kubernetes.io/version: "0.2.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: thornbill
      app.kubernetes.io/instance: "thornbill"
      app.kubernetes.io/component: tb-rule-engine
  policyTypes: [Ingress]
  ingress:
    - from: [{"podSelector":{"matchLabels":{"app.kubernetes.io/component":"test","app.kubernetes.io/instance":"thornbill","app.kubernetes.io/name":"thornbill"}}}]
    - ports: [{ port: 9090, protocol: TCP }]
      from:
        - namespaceSelector: {}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: thornbill-transport-coap
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: transport-coap
    app.kubernetes.io/version: "0.2.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: thornbill
      app.kubernetes.io/instance: "thornbill"
      app.kubernetes.io/component: transport-coap
  policyTypes: [Ingress]
  ingress:
    - from: [{"podSelector":{"matchLabels":{"app.kubernetes.io/component":"test","app.kubernetes.io/instance":"thornbill","app.kubernetes.io/name":"thornbill"}}}]
    - ports: [{ port: 5683, protocol: UDP }]
    - ports: [{ port: 9090, protocol: TCP }]
      from:
        - namespaceSelector: {}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: thornbill-transport-http
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: transport-http
    app.kubernetes.io/version: "0.2.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: thornbill
      app.kubernetes.io/instance: "thornbill"
      app.kubernetes.io/component: transport-http
  policyTypes: [Ingress]
  ingress:
    - from: [{"podSelector":{"matchLabels":{"app.kubernetes.io/component":"test","app.kubernetes.io/instance":"thornbill","app.kubernetes.io/name":"thornbill"}}}]
    - ports: [{ port: 8080, protocol: TCP }]
    - ports: [{ port: 9090, protocol: TCP }]
      from:
        - namespaceSelector: {}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: thornbill-transport-mqtt
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: transport-mqtt
    app.kubernetes.io/version: "0.2.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: thornbill
      app.kubernetes.io/instance: "thornbill"
      app.kubernetes.io/component: transport-mqtt
  policyTypes: [Ingress]
  ingress:
    - from: [{"podSelector":{"matchLabels":{"app.kubernetes.io/component":"test","app.kubernetes.io/instance":"thornbill","app.kubernetes.io/name":"thornbill"}}}]
    - ports: [{ port: 9090, protocol: TCP }]
      from:
        - namespaceSelector: {}
    - ports: [{ port: 1883, protocol: TCP }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: thornbill-kafka
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: kafka
    app.kubernetes.io/version: "0.2.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: thornbill
      app.kubernetes.io/instance: "thornbill"
      app.kubernetes.io/component: kafka
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 9092, protocol: TCP }]
      from:
        - {"podSelector":{"matchLabels":{"app.kubernetes.io/component":"tb-core","app.kubernetes.io/instance":"thornbill","app.kubernetes.io/name":"thornbill"}}}
        - {"podSelector":{"matchLabels":{"app.kubernetes.io/component":"tb-rule-engine","app.kubernetes.io/instance":"thornbill","app.kubernetes.io/name":"thornbill"}}}
        - {"podSelector":{"matchLabels":{"app.kubernetes.io/component":"transport-coap","app.kubernetes.io/instance":"thornbill","app.kubernetes.io/name":"thornbill"}}}
        - {"podSelector":{"matchLabels":{"app.kubernetes.io/component":"transport-http","app.kubernetes.io/instance":"thornbill","app.kubernetes.io/name":"thornbill"}}}
        - {"podSelector":{"matchLabels":{"app.kubernetes.io/component":"transport-mqtt","app.kubernetes.io/instance":"thornbill","app.kubernetes.io/name":"thornbill"}}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: thornbill-postgresql
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: postgresql
    app.kubernetes.io/version: "0.2.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: thornbill
      app.kubernetes.io/instance: "thornbill"
      app.kubernetes.io/component: postgresql
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 5432, protocol: TCP }]
      from:
        - {"podSelector":{"matchLabels":{"app.kubernetes.io/component":"migration","app.kubernetes.io/instance":"thornbill","app.kubernetes.io/name":"thornbill"}}}
        - {"podSelector":{"matchLabels":{"app.kubernetes.io/component":"tb-core","app.kubernetes.io/instance":"thornbill","app.kubernetes.io/name":"thornbill"}}}
        - {"podSelector":{"matchLabels":{"app.kubernetes.io/component":"tb-rule-engine","app.kubernetes.io/instance":"thornbill","app.kubernetes.io/name":"thornbill"}}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: thornbill-redis
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: redis
    app.kubernetes.io/version: "0.2.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: thornbill
      app.kubernetes.io/instance: "thornbill"
      app.kubernetes.io/component: redis
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 6379, protocol: TCP }]
      from:
        - {"podSelector":{"matchLabels":{"app.kubernetes.io/component":"tb-core","app.kubernetes.io/instance":"thornbill","app.kubernetes.io/name":"thornbill"}}}
        - {"podSelector":{"matchLabels":{"app.kubernetes.io/component":"tb-rule-engine","app.kubernetes.io/instance":"thornbill","app.kubernetes.io/name":"thornbill"}}}
        - {"podSelector":{"matchLabels":{"app.kubernetes.io/component":"transport-coap","app.kubernetes.io/instance":"thornbill","app.kubernetes.io/name":"thornbill"}}}
        - {"podSelector":{"matchLabels":{"app.kubernetes.io/component":"transport-http","app.kubernetes.io/instance":"thornbill","app.kubernetes.io/name":"thornbill"}}}
        - {"podSelector":{"matchLabels":{"app.kubernetes.io/component":"transport-mqtt","app.kubernetes.io/instance":"thornbill","app.kubernetes.io/name":"thornbill"}}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: thornbill-zookeeper
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: zookeeper
    app.kubernetes.io/version: "0.2.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: thornbill
      app.kubernetes.io/instance: "thornbill"
      app.kubernetes.io/component: zookeeper
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 2181, protocol: TCP }]
      from:
        - {"podSelector":{"matchLabels":{"app.kubernetes.io/component":"tb-core","app.kubernetes.io/instance":"thornbill","app.kubernetes.io/name":"thornbill"}}}
        - {"podSelector":{"matchLabels":{"app.kubernetes.io/component":"tb-rule-engine","app.kubernetes.io/instance":"thornbill","app.kubernetes.io/name":"thornbill"}}}
        - {"podSelector":{"matchLabels":{"app.kubernetes.io/component":"transport-coap","app.kubernetes.io/instance":"thornbill","app.kubernetes.io/name":"thornbill"}}}
        - {"podSelector":{"matchLabels":{"app.kubernetes.io/component":"transport-http","app.kubernetes.io/instance":"thornbill","app.kubernetes.io/name":"thornbill"}}}
        - {"podSelector":{"matchLabels":{"app.kubernetes.io/component":"transport-mqtt","app.kubernetes.io/instance":"thornbill","app.kubernetes.io/name":"thornbill"}}}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: thornbill
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/version: "0.2.0"
automountServiceAccountToken: false
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: thornbill-settings
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: settings
    app.kubernetes.io/version: "0.2.0"
data:
  CACHE_TYPE: "redis"
  DATABASE_URL: "postgres://thornbill@thornbill-postgresql:5432/thornbill?sslmode=disable"
  JS_EVALUATOR: "local"
  MQTT_PROXY_PROTOCOL_ENABLED: "false"
  REDIS_CONNECTION_TYPE: "standalone"
  REDIS_HOST: "thornbill-redis"
  REDIS_PORT: "6379"
  TB_KAFKA_SERVERS: "thornbill-kafka:9092"
  TB_KAFKA_SSL_ENABLED: "false"
  TB_QUEUE_KAFKA_REPLICATION_FACTOR: "1"
  TB_QUEUE_TYPE: "kafka"
  TB_REDIS_SSL_ENABLED: "false"
  THORNBILL_ZOOKEEPER_SSL_ENABLED: "false"
  ZOOKEEPER_ENABLED: "true"
  ZOOKEEPER_URL: "thornbill-zookeeper:2181"
---
apiVersion: v1
kind: Service
metadata:
  name: thornbill-api
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: api
    app.kubernetes.io/version: "0.2.0"
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: tb-core
  ports:
    - { name: http, port: 80, targetPort: http, protocol: TCP }
---
apiVersion: v1
kind: Service
metadata:
  name: thornbill-coap
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: coap
    app.kubernetes.io/version: "0.2.0"
spec:
  type: NodePort
  externalTrafficPolicy: Local
  sessionAffinity: ClientIP
  selector:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: transport-coap
  ports:
    - { name: coap, port: 5683, targetPort: coap, protocol: UDP }
---
apiVersion: v1
kind: Service
metadata:
  name: thornbill-device-api
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: device-api
    app.kubernetes.io/version: "0.2.0"
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: transport-http
  ports:
    - { name: http, port: 80, targetPort: http, protocol: TCP }
---
apiVersion: v1
kind: Service
metadata:
  name: thornbill-mqtt
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: mqtt
    app.kubernetes.io/version: "0.2.0"
spec:
  type: NodePort
  externalTrafficPolicy: Local
  selector:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: transport-mqtt
  ports:
    - { name: mqtt, port: 1883, targetPort: mqtt, protocol: TCP }
---
apiVersion: v1
kind: Service
metadata:
  name: thornbill-kafka
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: kafka
    app.kubernetes.io/version: "0.2.0"
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: kafka
  ports:
    - { name: kafka, port: 9092, targetPort: kafka, protocol: TCP }
---
apiVersion: v1
kind: Service
metadata:
  name: thornbill-postgresql
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: postgresql
    app.kubernetes.io/version: "0.2.0"
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: postgresql
  ports:
    - { name: postgresql, port: 5432, targetPort: postgresql, protocol: TCP }
---
apiVersion: v1
kind: Service
metadata:
  name: thornbill-redis
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: redis
    app.kubernetes.io/version: "0.2.0"
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: redis
  ports:
    - { name: redis, port: 6379, targetPort: redis, protocol: TCP }
---
apiVersion: v1
kind: Service
metadata:
  name: thornbill-zookeeper
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: zookeeper
    app.kubernetes.io/version: "0.2.0"
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: zookeeper
  ports:
    - { name: zookeeper, port: 2181, targetPort: zookeeper, protocol: TCP }
---
apiVersion: v1
kind: Service
metadata:
  name: thornbill-tb-core
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: tb-core
    app.kubernetes.io/version: "0.2.0"
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: tb-core
  ports:
    - { name: http, port: 8080, targetPort: http, protocol: TCP }
    - { name: metrics, port: 9090, targetPort: metrics, protocol: TCP }
---
apiVersion: v1
kind: Service
metadata:
  name: thornbill-tb-rule-engine
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: tb-rule-engine
    app.kubernetes.io/version: "0.2.0"
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: tb-rule-engine
  ports:
    - { name: http, port: 8080, targetPort: http, protocol: TCP }
    - { name: metrics, port: 9090, targetPort: metrics, protocol: TCP }
---
apiVersion: v1
kind: Service
metadata:
  name: thornbill-transport-coap
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: transport-coap
    app.kubernetes.io/version: "0.2.0"
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: transport-coap
  ports:
    - { name: coap, port: 5683, targetPort: coap, protocol: UDP }
    - { name: http, port: 8080, targetPort: http, protocol: TCP }
    - { name: metrics, port: 9090, targetPort: metrics, protocol: TCP }
---
apiVersion: v1
kind: Service
metadata:
  name: thornbill-transport-http
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: transport-http
    app.kubernetes.io/version: "0.2.0"
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: transport-http
  ports:
    - { name: http, port: 8080, targetPort: http, protocol: TCP }
    - { name: metrics, port: 9090, targetPort: metrics, protocol: TCP }
---
apiVersion: v1
kind: Service
metadata:
  name: thornbill-transport-mqtt
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: transport-mqtt
    app.kubernetes.io/version: "0.2.0"
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: transport-mqtt
  ports:
    - { name: http, port: 8080, targetPort: http, protocol: TCP }
    - { name: metrics, port: 9090, targetPort: metrics, protocol: TCP }
    - { name: mqtt, port: 1883, targetPort: mqtt, protocol: TCP }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: thornbill-kafka
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: kafka
    app.kubernetes.io/version: "0.2.0"
spec:
  replicas: 1
  serviceName: thornbill-kafka
  selector:
    matchLabels:
      app.kubernetes.io/name: thornbill
      app.kubernetes.io/instance: "thornbill"
      app.kubernetes.io/component: kafka
  template:
    metadata:
      labels:
        app.kubernetes.io/name: thornbill
        app.kubernetes.io/instance: "thornbill"
        app.kubernetes.io/component: kafka
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 1000
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: kafka
          image: docker.io/apache/kafka:4.1.2
          env:
            - { name: KAFKA_ADVERTISED_LISTENERS, value: "PLAINTEXT://thornbill-kafka:9092" }
            - { name: KAFKA_AUTO_CREATE_TOPICS_ENABLE, value: "false" }
            - { name: KAFKA_CONTROLLER_LISTENER_NAMES, value: "CONTROLLER" }
            - { name: KAFKA_CONTROLLER_QUORUM_VOTERS, value: "1@localhost:9093" }
            - { name: KAFKA_HEAP_OPTS, value: "-Xms256m -Xmx512m" }
            - { name: KAFKA_LISTENERS, value: "PLAINTEXT://:9092,CONTROLLER://localhost:9093" }
            - { name: KAFKA_LISTENER_SECURITY_PROTOCOL_MAP, value: "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT" }
            - { name: KAFKA_LOG_DIRS, value: "/var/lib/kafka/data/topics" }
            - { name: KAFKA_LOG_FLUSH_INTERVAL_MESSAGES, value: "1" }
            - { name: KAFKA_NODE_ID, value: "1" }
            - { name: KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR, value: "1" }
            - { name: KAFKA_PROCESS_ROLES, value: "broker,controller" }
          ports: [{ name: kafka, containerPort: 9092 }]
          readinessProbe: {"tcpSocket":{"port":"kafka"}}
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 250m
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
            - { name: tmp-scratch, mountPath: /tmp }
            - { name: config-scratch, mountPath: /opt/kafka/config }
            - { name: logs-scratch, mountPath: /opt/kafka/logs }
            - { name: data, mountPath: /var/lib/kafka/data }
      volumes:
        - { name: tmp-scratch, emptyDir: {} }
        - { name: config-scratch, emptyDir: {} }
        - { name: logs-scratch, emptyDir: {} }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: 10Gi } }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: thornbill-postgresql
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: postgresql
    app.kubernetes.io/version: "0.2.0"
spec:
  replicas: 1
  serviceName: thornbill-postgresql
  selector:
    matchLabels:
      app.kubernetes.io/name: thornbill
      app.kubernetes.io/instance: "thornbill"
      app.kubernetes.io/component: postgresql
  template:
    metadata:
      labels:
        app.kubernetes.io/name: thornbill
        app.kubernetes.io/instance: "thornbill"
        app.kubernetes.io/component: postgresql
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 999
        runAsNonRoot: true
        runAsUser: 999
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: postgresql
          image: docker.io/library/postgres:17
          args: ["-c","max_connections=200"]
          env:
            - { name: PGDATA, value: "/var/lib/postgresql/data/pgdata" }
            - { name: POSTGRES_USER, value: "thornbill" }
            - name: POSTGRES_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "postgresql-password" } }
          ports: [{ name: postgresql, containerPort: 5432 }]
          readinessProbe: {"exec":{"command":["pg_isready","-h","127.0.0.1","-U","thornbill"]}}
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 250m
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
            - { name: tmp-scratch, mountPath: /tmp }
            - { name: postgresql-scratch, mountPath: /var/run/postgresql }
            - { name: data, mountPath: /var/lib/postgresql/data }
      volumes:
        - { name: tmp-scratch, emptyDir: {} }
        - { name: postgresql-scratch, emptyDir: {} }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: 10Gi } }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: thornbill-redis
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: redis
    app.kubernetes.io/version: "0.2.0"
spec:
  replicas: 1
  serviceName: thornbill-redis
  selector:
    matchLabels:
      app.kubernetes.io/name: thornbill
      app.kubernetes.io/instance: "thornbill"
      app.kubernetes.io/component: redis
  template:
    metadata:
      labels:
        app.kubernetes.io/name: thornbill
        app.kubernetes.io/instance: "thornbill"
        app.kubernetes.io/component: redis
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 999
        runAsNonRoot: true
        runAsUser: 999
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: redis
          image: docker.io/library/redis:8.2
          args: ["redis-server","--save","","--requirepass","$(REDIS_PASSWORD)"]
          env:
            - name: REDIS_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "redis-password" } }
          ports: [{ name: redis, containerPort: 6379 }]
          readinessProbe: {"tcpSocket":{"port":"redis"}}
          resources:
            limits:
              memory: 256Mi
            requests:
              cpu: 50m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
            - { name: tmp-scratch, mountPath: /tmp }
      volumes:
        - { name: tmp-scratch, emptyDir: {} }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: thornbill-zookeeper
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: zookeeper
    app.kubernetes.io/version: "0.2.0"
spec:
  replicas: 1
  serviceName: thornbill-zookeeper
  selector:
    matchLabels:
      app.kubernetes.io/name: thornbill
      app.kubernetes.io/instance: "thornbill"
      app.kubernetes.io/component: zookeeper
  template:
    metadata:
      labels:
        app.kubernetes.io/name: thornbill
        app.kubernetes.io/instance: "thornbill"
        app.kubernetes.io/component: zookeeper
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 1000
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: zookeeper
          image: docker.io/library/zookeeper:3.9
          args: ["zkServer.sh","start-foreground","/tmp/zoo.cfg"]
          env:
            - { name: ZK_SERVER_HEAP, value: "192" }
            - { name: ZOO_ADMINSERVER_ENABLED, value: "false" }
            - { name: ZOO_AUTOPURGE_PURGEINTERVAL, value: "1" }
            - { name: ZOO_CONF_DIR, value: "/tmp" }
          ports: [{ name: zookeeper, containerPort: 2181 }]
          readinessProbe: {"tcpSocket":{"port":"zookeeper"}}
          resources:
            limits:
              memory: 384Mi
            requests:
              cpu: 50m
              memory: 384Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
            - { name: tmp-scratch, mountPath: /tmp }
            - { name: data-scratch, mountPath: /data }
            - { name: datalog-scratch, mountPath: /datalog }
            - { name: logs-scratch, mountPath: /logs }
      volumes:
        - { name: tmp-scratch, emptyDir: {} }
        - { name: data-scratch, emptyDir: {} }
        - { name: datalog-scratch, emptyDir: {} }
        - { name: logs-scratch, emptyDir: {} }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: thornbill-tb-core
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: tb-core
    app.kubernetes.io/version: "0.2.0"
spec:
  replicas: 1
  serviceName: thornbill-tb-core
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: thornbill
      app.kubernetes.io/instance: "thornbill"
      app.kubernetes.io/component: tb-core
  template:
    metadata:
      labels:
        app.kubernetes.io/name: thornbill
        app.kubernetes.io/instance: "thornbill"
        app.kubernetes.io/component: tb-core
      annotations:
        checksum/settings: 4a5ed44030a1f8e971690fec387f55bdd126d3ffafa3243b2b779cfd2536c895
    spec:
      serviceAccountName: thornbill
      terminationGracePeriodSeconds: 40
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 1000
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - labelSelector:
            matchLabels:
              app.kubernetes.io/component: tb-core
              app.kubernetes.io/instance: thornbill
              app.kubernetes.io/name: thornbill
          maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
        - labelSelector:
            matchLabels:
              app.kubernetes.io/component: tb-core
              app.kubernetes.io/instance: thornbill
              app.kubernetes.io/name: thornbill
          maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
      containers:
        - name: thornbill
          image: registry.invalid/thornbill:0.2.0
          imagePullPolicy: IfNotPresent
          command: [node, --max-old-space-size=524, --max-semi-space-size=64]
          args: ["dist/tb-core/main.js"]
          env:
            - name: THORNBILL_SECRET_KEY
              valueFrom: { secretKeyRef: { name: "thornbill", key: "secret-key" } }
            - name: THORNBILL_SYSADMIN_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "sysadmin-password" } }
            - name: THORNBILL_TENANT_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "tenant-password" } }
            - name: TB_SERVICE_ID
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
            - { name: HTTP_BIND_PORT, value: "8080" }
            - { name: THORNBILL_METRICS_PORT, value: "9090" }
            - { name: THORNBILL_SHUTDOWN_TIMEOUT_MS, value: "25000" }
            - name: PGPASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "postgresql-password" } }
            - name: REDIS_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "redis-password" } }
          envFrom:
            - configMapRef: { name: thornbill-settings }
          ports:
            - { name: http, containerPort: 8080, protocol: TCP }
            - { name: metrics, containerPort: 9090, protocol: TCP }
          startupProbe:
            httpGet: { path: /health/ready, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: { path: /health/ready, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /health/live, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            preStop: { sleep: { seconds: 10 } }
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: tmp, emptyDir: {} }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: thornbill-tb-rule-engine
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: tb-rule-engine
    app.kubernetes.io/version: "0.2.0"
spec:
  replicas: 1
  serviceName: thornbill-tb-rule-engine
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: thornbill
      app.kubernetes.io/instance: "thornbill"
      app.kubernetes.io/component: tb-rule-engine
  template:
    metadata:
      labels:
        app.kubernetes.io/name: thornbill
        app.kubernetes.io/instance: "thornbill"
        app.kubernetes.io/component: tb-rule-engine
      annotations:
        checksum/settings: 4a5ed44030a1f8e971690fec387f55bdd126d3ffafa3243b2b779cfd2536c895
    spec:
      serviceAccountName: thornbill
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 1000
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - labelSelector:
            matchLabels:
              app.kubernetes.io/component: tb-rule-engine
              app.kubernetes.io/instance: thornbill
              app.kubernetes.io/name: thornbill
          maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
        - labelSelector:
            matchLabels:
              app.kubernetes.io/component: tb-rule-engine
              app.kubernetes.io/instance: thornbill
              app.kubernetes.io/name: thornbill
          maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
      containers:
        - name: thornbill
          image: registry.invalid/thornbill:0.2.0
          imagePullPolicy: IfNotPresent
          command: [node, --max-old-space-size=524, --max-semi-space-size=64]
          args: ["dist/tb-rule-engine/main.js"]
          env:
            - name: THORNBILL_SECRET_KEY
              valueFrom: { secretKeyRef: { name: "thornbill", key: "secret-key" } }
            - name: THORNBILL_SYSADMIN_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "sysadmin-password" } }
            - name: THORNBILL_TENANT_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "tenant-password" } }
            - name: TB_SERVICE_ID
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
            - { name: HTTP_BIND_PORT, value: "8080" }
            - { name: THORNBILL_METRICS_PORT, value: "9090" }
            - { name: THORNBILL_SHUTDOWN_TIMEOUT_MS, value: "25000" }
            - name: PGPASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "postgresql-password" } }
            - name: REDIS_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "redis-password" } }
          envFrom:
            - configMapRef: { name: thornbill-settings }
          ports:
            - { name: http, containerPort: 8080, protocol: TCP }
            - { name: metrics, containerPort: 9090, protocol: TCP }
          startupProbe:
            httpGet: { path: /health/ready, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: { path: /health/ready, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /health/live, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: tmp, emptyDir: {} }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: thornbill-transport-coap
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: transport-coap
    app.kubernetes.io/version: "0.2.0"
spec:
  replicas: 1
  serviceName: thornbill-transport-coap
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: thornbill
      app.kubernetes.io/instance: "thornbill"
      app.kubernetes.io/component: transport-coap
  template:
    metadata:
      labels:
        app.kubernetes.io/name: thornbill
        app.kubernetes.io/instance: "thornbill"
        app.kubernetes.io/component: transport-coap
      annotations:
        checksum/settings: 4a5ed44030a1f8e971690fec387f55bdd126d3ffafa3243b2b779cfd2536c895
    spec:
      serviceAccountName: thornbill
      terminationGracePeriodSeconds: 40
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 1000
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - labelSelector:
            matchLabels:
              app.kubernetes.io/component: transport-coap
              app.kubernetes.io/instance: thornbill
              app.kubernetes.io/name: thornbill
          maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
        - labelSelector:
            matchLabels:
              app.kubernetes.io/component: transport-coap
              app.kubernetes.io/instance: thornbill
              app.kubernetes.io/name: thornbill
          maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
      containers:
        - name: thornbill
          image: registry.invalid/thornbill:0.2.0
          imagePullPolicy: IfNotPresent
          command: [node, --max-old-space-size=524, --max-semi-space-size=64]
          args: ["dist/transport-coap/main.js"]
          env:
            - name: TB_SERVICE_ID
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
            - { name: COAP_BIND_PORT, value: "5683" }
            - { name: HTTP_BIND_PORT, value: "8080" }
            - { name: THORNBILL_METRICS_PORT, value: "9090" }
            - { name: THORNBILL_SHUTDOWN_TIMEOUT_MS, value: "25000" }
            - name: REDIS_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "redis-password" } }
          envFrom:
            - configMapRef: { name: thornbill-settings }
          ports:
            - { name: coap, containerPort: 5683, protocol: UDP }
            - { name: http, containerPort: 8080, protocol: TCP }
            - { name: metrics, containerPort: 9090, protocol: TCP }
          startupProbe:
            httpGet: { path: /health/ready, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: { path: /health/ready, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /health/live, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            preStop: { sleep: { seconds: 10 } }
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: tmp, emptyDir: {} }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: thornbill-transport-http
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: transport-http
    app.kubernetes.io/version: "0.2.0"
spec:
  replicas: 1
  serviceName: thornbill-transport-http
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: thornbill
      app.kubernetes.io/instance: "thornbill"
      app.kubernetes.io/component: transport-http
  template:
    metadata:
      labels:
        app.kubernetes.io/name: thornbill
        app.kubernetes.io/instance: "thornbill"
        app.kubernetes.io/component: transport-http
      annotations:
        checksum/settings: 4a5ed44030a1f8e971690fec387f55bdd126d3ffafa3243b2b779cfd2536c895
    spec:
      serviceAccountName: thornbill
      terminationGracePeriodSeconds: 40
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 1000
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - labelSelector:
            matchLabels:
              app.kubernetes.io/component: transport-http
              app.kubernetes.io/instance: thornbill
              app.kubernetes.io/name: thornbill
          maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
        - labelSelector:
            matchLabels:
              app.kubernetes.io/component: transport-http
              app.kubernetes.io/instance: thornbill
              app.kubernetes.io/name: thornbill
          maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
      containers:
        - name: thornbill
          image: registry.invalid/thornbill:0.2.0
          imagePullPolicy: IfNotPresent
          command: [node, --max-old-space-size=524, --max-semi-space-size=64]
          args: ["dist/transport-http/main.js"]
          env:
            - name: TB_SERVICE_ID
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
            - { name: HTTP_BIND_PORT, value: "8080" }
            - { name: THORNBILL_METRICS_PORT, value: "9090" }
            - { name: THORNBILL_SHUTDOWN_TIMEOUT_MS, value: "25000" }
            - name: REDIS_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "redis-password" } }
          envFrom:
            - configMapRef: { name: thornbill-settings }
          ports:
            - { name: http, containerPort: 8080, protocol: TCP }
            - { name: metrics, containerPort: 9090, protocol: TCP }
          startupProbe:
            httpGet: { path: /health/ready, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: { path: /health/ready, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /health/live, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            preStop: { sleep: { seconds: 10 } }
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: tmp, emptyDir: {} }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: thornbill-transport-mqtt
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: transport-mqtt
    app.kubernetes.io/version: "0.2.0"
spec:
  replicas: 1
  serviceName: thornbill-transport-mqtt
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: thornbill
      app.kubernetes.io/instance: "thornbill"
      app.kubernetes.io/component: transport-mqtt
  template:
    metadata:
      labels:
        app.kubernetes.io/name: thornbill
        app.kubernetes.io/instance: "thornbill"
        app.kubernetes.io/component: transport-mqtt
      annotations:
        checksum/settings: 4a5ed44030a1f8e971690fec387f55bdd126d3ffafa3243b2b779cfd2536c895
    spec:
      serviceAccountName: thornbill
      terminationGracePeriodSeconds: 40
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 1000
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - labelSelector:
            matchLabels:
              app.kubernetes.io/component: transport-mqtt
              app.kubernetes.io/instance: thornbill
              app.kubernetes.io/name: thornbill
          maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
        - labelSelector:
            matchLabels:
              app.kubernetes.io/component: transport-mqtt
              app.kubernetes.io/instance: thornbill
              app.kubernetes.io/name: thornbill
          maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
      containers:
        - name: thornbill
          image: registry.invalid/thornbill:0.2.0
          imagePullPolicy: IfNotPresent
          command: [node, --max-old-space-size=524, --max-semi-space-size=64]
          args: ["dist/transport-mqtt/main.js"]
          env:
            - name: TB_SERVICE_ID
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
            - { name: HTTP_BIND_PORT, value: "8080" }
            - { name: MQTT_BIND_PORT, value: "1883" }
            - { name: THORNBILL_METRICS_PORT, value: "9090" }
            - { name: THORNBILL_SHUTDOWN_TIMEOUT_MS, value: "25000" }
            - name: REDIS_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "redis-password" } }
          envFrom:
            - configMapRef: { name: thornbill-settings }
          ports:
            - { name: http, containerPort: 8080, protocol: TCP }
            - { name: metrics, containerPort: 9090, protocol: TCP }
            - { name: mqtt, containerPort: 1883, protocol: TCP }
          startupProbe:
            httpGet: { path: /health/ready, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: { path: /health/ready, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /health/live, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            preStop: { sleep: { seconds: 10 } }
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: tmp, emptyDir: {} }
