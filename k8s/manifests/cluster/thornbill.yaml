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
    - ports: [{ port: 8883, protocol: TCP }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: thornbill-tb-core
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: tb-core
    app.kubernetes.io/version: "0.2.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: thornbill
      app.kubernetes.io/instance: "thornbill"
      app.kubernetes.io/component: tb-core
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: thornbill-tb-rule-engine
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: tb-rule-engine
    app.kubernetes.io/version: "0.2.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: thornbill
      app.kubernetes.io/instance: "thornbill"
      app.kubernetes.io/component: tb-rule-engine
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: thornbill-transport-coap
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: transport-coap
    app.kubernetes.io/version: "0.2.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: thornbill
      app.kubernetes.io/instance: "thornbill"
      app.kubernetes.io/component: transport-coap
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: thornbill-transport-http
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: transport-http
    app.kubernetes.io/version: "0.2.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: thornbill
      app.kubernetes.io/instance: "thornbill"
      app.kubernetes.io/component: transport-http
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: thornbill-transport-mqtt
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: transport-mqtt
    app.kubernetes.io/version: "0.2.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: thornbill
      app.kubernetes.io/instance: "thornbill"
      app.kubernetes.io/component: transport-mqtt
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
  DATABASE_URL: "postgres://thornbill@postgresql.invalid:5432/thornbill?sslmode=verify-full"
  JS_EVALUATOR: "local"
  MQTT_PROXY_PROTOCOL_ENABLED: "false"
  REDIS_CONNECTION_TYPE: "standalone"
  REDIS_HOST: "redis.invalid"
  REDIS_PORT: "6379"
  TB_KAFKA_SERVERS: "kafka.invalid:9093"
  TB_KAFKA_SSL_ENABLED: "true"
  TB_QUEUE_KAFKA_CONFLUENT_SASL_MECHANISM: "SCRAM-SHA-512"
  TB_QUEUE_KAFKA_CONFLUENT_USERNAME: "thornbill"
  TB_QUEUE_KAFKA_REPLICATION_FACTOR: "3"
  TB_QUEUE_TYPE: "kafka"
  TB_REDIS_SSL_ENABLED: "true"
  THORNBILL_PUBLIC_URL: "https://thornbill.invalid"
  THORNBILL_TRUSTED_PROXIES: "10.0.0.0/8"
  THORNBILL_ZOOKEEPER_SSL_ENABLED: "true"
  THORNBILL_ZOOKEEPER_USERNAME: "thornbill"
  ZOOKEEPER_ENABLED: "true"
  ZOOKEEPER_URL: "zookeeper.invalid:2281"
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
  type: ClusterIP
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
  type: LoadBalancer
  externalTrafficPolicy: Local
  selector:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: transport-mqtt
  ports:
    - { name: mqtts, port: 8883, targetPort: mqtts, protocol: TCP }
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
    - { name: mqtts, port: 8883, targetPort: mqtts, protocol: TCP }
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
  replicas: 2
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
        checksum/settings: 7ad8c73554da7ae0cc3d9dfc71a14d80081971ad25d3e67091e98ef24fcb6c99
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
            - name: TB_QUEUE_KAFKA_CONFLUENT_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "kafka-password" } }
            - name: PGPASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "postgresql-password" } }
            - name: REDIS_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "redis-password" } }
            - name: THORNBILL_ZOOKEEPER_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "zookeeper-password" } }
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
              cpu: 500m
              memory: 512Mi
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
  replicas: 2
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
        checksum/settings: 7ad8c73554da7ae0cc3d9dfc71a14d80081971ad25d3e67091e98ef24fcb6c99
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
            - name: TB_QUEUE_KAFKA_CONFLUENT_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "kafka-password" } }
            - name: PGPASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "postgresql-password" } }
            - name: REDIS_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "redis-password" } }
            - name: THORNBILL_ZOOKEEPER_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "zookeeper-password" } }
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
              cpu: 500m
              memory: 512Mi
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
  replicas: 2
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
        checksum/settings: 7ad8c73554da7ae0cc3d9dfc71a14d80081971ad25d3e67091e98ef24fcb6c99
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
            - name: TB_QUEUE_KAFKA_CONFLUENT_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "kafka-password" } }
            - name: REDIS_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "redis-password" } }
            - name: THORNBILL_ZOOKEEPER_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "zookeeper-password" } }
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
              cpu: 500m
              memory: 512Mi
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
  replicas: 2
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
        checksum/settings: 7ad8c73554da7ae0cc3d9dfc71a14d80081971ad25d3e67091e98ef24fcb6c99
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
            - name: TB_QUEUE_KAFKA_CONFLUENT_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "kafka-password" } }
            - name: REDIS_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "redis-password" } }
            - name: THORNBILL_ZOOKEEPER_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "zookeeper-password" } }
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
              cpu: 500m
              memory: 512Mi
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
  replicas: 2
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
        checksum/settings: 7ad8c73554da7ae0cc3d9dfc71a14d80081971ad25d3e67091e98ef24fcb6c99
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
            - { name: MQTT_SSL_BIND_PORT, value: "8883" }
            - { name: MQTT_SSL_ENABLED, value: "true" }
            - { name: MQTT_SSL_PEM_CERT, value: "/etc/thornbill/mqtt/tls.crt" }
            - { name: MQTT_SSL_PEM_KEY, value: "/etc/thornbill/mqtt/tls.key" }
            - { name: THORNBILL_METRICS_PORT, value: "9090" }
            - { name: THORNBILL_SHUTDOWN_TIMEOUT_MS, value: "25000" }
            - name: TB_QUEUE_KAFKA_CONFLUENT_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "kafka-password" } }
            - name: REDIS_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "redis-password" } }
            - name: THORNBILL_ZOOKEEPER_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "zookeeper-password" } }
          envFrom:
            - configMapRef: { name: thornbill-settings }
          ports:
            - { name: http, containerPort: 8080, protocol: TCP }
            - { name: metrics, containerPort: 9090, protocol: TCP }
            - { name: mqtt, containerPort: 1883, protocol: TCP }
            - { name: mqtts, containerPort: 8883, protocol: TCP }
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
              cpu: 500m
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            - { name: mqtt, mountPath: /etc/thornbill/mqtt, readOnly: true }
      volumes:
        - { name: tmp, emptyDir: {} }
        - { name: mqtt, secret: {"secretName":"thornbill-tls"} }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: thornbill
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/version: "0.2.0"
spec:
  tls:
    - hosts: ["thornbill.invalid"]
      secretName: "thornbill-tls"
  rules:
    - host: "thornbill.invalid"
      http:
        paths:
          - path: /
            pathType: Prefix
            backend: { service: { name: thornbill-api, port: { number: 80 } } }
          - path: /api/v1
            pathType: Prefix
            backend: { service: { name: thornbill-device-api, port: { number: 80 } } }
