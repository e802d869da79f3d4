# Every role and its servers, behind one proxy. See docs/operating/deploying.md.
name: thornbill-cluster

x-environment: &environment
  TB_QUEUE_TYPE: kafka
  TB_KAFKA_SERVERS: kafka:9092
  ZOOKEEPER_ENABLED: 'true'
  ZOOKEEPER_URL: zookeeper:2181
  CACHE_TYPE: redis
  REDIS_HOST: redis
  REDIS_PORT: 6379
  REDIS_PASSWORD: ${REDIS_PASSWORD:?run docker/write-env.sh}
  JS_EVALUATOR: remote
  MQTT_PROXY_PROTOCOL_ENABLED: 'true'
  # Only the proxy publishes an HTTP port, and it replaces the header that these are trusted for.
  THORNBILL_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16

x-role: &role
  extends: { file: common.yaml, service: thornbill }
  environment: *environment
  depends_on: &servers
    kafka: { condition: service_healthy }
    zookeeper: { condition: service_started }
    redis: { condition: service_started }

x-role-with-database: &role-with-database
  extends: { file: common.yaml, service: thornbill-with-database }
  environment: *environment
  depends_on:
    <<: *servers
    postgres: { condition: service_healthy }

services:
  proxy:
    extends: { file: common.yaml, service: confined }
    image: docker.io/library/nginx:1.30-alpine
    user: '101:101'
    entrypoint: [nginx, -e, stderr, -g, daemon off;]
    volumes: ['./nginx.conf:/etc/nginx/nginx.conf:ro']
    ports: ['8080:8080', '1883:1883']
    ulimits: { nofile: 65536 }

  tb-core:
    <<: *role-with-database
    command: [node, dist/tb-core/main.js]
  tb-rule-engine:
    <<: *role-with-database
    command: [node, dist/tb-rule-engine/main.js]
    scale: 2
  transport-mqtt:
    <<: *role
    command: [node, dist/transport-mqtt/main.js]
  transport-http:
    <<: *role
    command: [node, dist/transport-http/main.js]
  transport-coap:
    <<: *role
    command: [node, dist/transport-coap/main.js]
    # Not through the proxy, which would spend a port on each client for as long as it might observe.
    ports: ['5683:5683/udp']
  js-executor:
    <<: *role
    command: [node, dist/js-executor/main.js]

  postgres:
    extends: { file: common.yaml, service: postgres }

  kafka:
    extends: { file: common.yaml, service: confined }
    image: docker.io/apache/kafka:4.1.2
    tmpfs: ['/opt/kafka/config:mode=1777', '/opt/kafka/logs:mode=1777']
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: 'false'
      # A lone broker has no replica to fall back on, so it syncs each write before it acknowledges it.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ['kafka:/var/lib/kafka/data']
    healthcheck:
      test: [CMD, bash, -c, ': </dev/tcp/127.0.0.1/9092']
      interval: 5s
      start_period: 60s

  zookeeper:
    extends: { file: common.yaml, service: confined }
    image: docker.io/library/zookeeper:3.9
    user: '1000:1000'
    # The image writes zoo.cfg at each start, and its /conf is read-only here.
    command: [zkServer.sh, start-foreground, /tmp/zoo.cfg]
    environment:
      ZOO_CONF_DIR: /tmp
      ZOO_ADMINSERVER_ENABLED: 'false'
      ZOO_AUTOPURGE_PURGEINTERVAL: 1

  redis:
    extends: { file: common.yaml, service: confined }
    image: docker.io/library/redis:8.2
    user: '999:999'
    command: [redis-server, --save, '', --requirepass, '${REDIS_PASSWORD:?run docker/write-env.sh}']

volumes:
  postgres:
  kafka:
