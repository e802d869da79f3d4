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
  name: thornbill-monolith
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: monolith
    app.kubernetes.io/version: "0.2.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: thornbill
      app.kubernetes.io/instance: "thornbill"
      app.kubernetes.io/component: monolith
  policyTypes: [Ingress]
  ingress:
    - from: [{"podSelector":{"matchLabels":{"app.kubernetes.io/component":"test","app.kubernetes.io/instance":"thornbill","app.kubernetes.io/name":"thornbill"}}}]
    - ports: [{ port: 5683, protocol: UDP }]
    - ports: [{ port: 8080, protocol: TCP }]
    - ports: [{ port: 9090, protocol: TCP }]
      from:
        - namespaceSelector: {}
    - ports: [{ port: 1883, protocol: TCP }]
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
  MQTT_PROXY_PROTOCOL_ENABLED: "false"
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
    app.kubernetes.io/component: monolith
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
  type: LoadBalancer
  externalTrafficPolicy: Local
  sessionAffinity: ClientIP
  selector:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: monolith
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
    app.kubernetes.io/component: monolith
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
    app.kubernetes.io/component: monolith
  ports:
    - { name: mqtt, port: 1883, targetPort: mqtt, protocol: TCP }
---
apiVersion: v1
kind: Service
metadata:
  name: thornbill-monolith
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: monolith
    app.kubernetes.io/version: "0.2.0"
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: monolith
  ports:
    - { name: coap, port: 5683, targetPort: coap, protocol: UDP }
    - { name: http, port: 8080, targetPort: http, protocol: TCP }
    - { name: metrics, port: 9090, targetPort: metrics, protocol: TCP }
    - { name: mqtt, port: 1883, targetPort: mqtt, protocol: TCP }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: thornbill-monolith
  namespace: "thornbill"
  labels:
    app.kubernetes.io/name: thornbill
    app.kubernetes.io/instance: "thornbill"
    app.kubernetes.io/component: monolith
    app.kubernetes.io/version: "0.2.0"
spec:
  replicas: 1
  serviceName: thornbill-monolith
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: thornbill
      app.kubernetes.io/instance: "thornbill"
      app.kubernetes.io/component: monolith
  template:
    metadata:
      labels:
        app.kubernetes.io/name: thornbill
        app.kubernetes.io/instance: "thornbill"
        app.kubernetes.io/component: monolith
      annotations:
        checksum/settings: 2ddab60bce333c93e2a627d37f68dc7bd8f7935cfa442d26359f9f6ad059f9cf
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
              app.kubernetes.io/component: monolith
              app.kubernetes.io/instance: thornbill
              app.kubernetes.io/name: thornbill
          maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
        - labelSelector:
            matchLabels:
              app.kubernetes.io/component: monolith
              app.kubernetes.io/instance: thornbill
              app.kubernetes.io/name: thornbill
          maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
      containers:
        - name: thornbill
          image: registry.invalid/thornbill:0.2.0
          imagePullPolicy: IfNotPresent
          command: [node, --max-old-space-size=832, --max-semi-space-size=64]
          args: ["dist/thornbill/main.js","start"]
          env:
            - name: THORNBILL_SECRET_KEY
              valueFrom: { secretKeyRef: { name: "thornbill", key: "secret-key" } }
            - name: THORNBILL_SYSADMIN_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "sysadmin-password" } }
            - name: THORNBILL_TENANT_PASSWORD
              valueFrom: { secretKeyRef: { name: "thornbill", key: "tenant-password" } }
            - name: TB_SERVICE_ID
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
            - { name: COAP_BIND_PORT, value: "5683" }
            - { name: COAP_ENABLED, value: "true" }
            - { name: HTTP_BIND_PORT, value: "8080" }
            - { name: HTTP_ENABLED, value: "true" }
            - { name: MQTT_BIND_PORT, value: "1883" }
            - { name: MQTT_ENABLED, value: "true" }
            - { name: THORNBILL_DATA_DIR, value: "/var/lib/thornbill/data" }
            - { name: THORNBILL_METRICS_PORT, value: "9090" }
            - { name: THORNBILL_SHUTDOWN_TIMEOUT_MS, value: "25000" }
          envFrom:
            - configMapRef: { name: thornbill-settings }
          ports:
            - { name: coap, containerPort: 5683, protocol: UDP }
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
          resources:
            limits:
              memory: 2Gi
            requests:
              cpu: "1"
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            - { name: data, mountPath: /var/lib/thornbill, readOnly: false }
      volumes:
        - { name: tmp, emptyDir: {} }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: 10Gi } }
