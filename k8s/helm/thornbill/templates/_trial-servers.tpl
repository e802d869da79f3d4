{{/*
What each official image needs to run without root on a read-only file system.
  user      the id of the image's own user
  data      where its volume goes, if it keeps anything
  writable  the other folders that it writes to, beside /tmp
  client    what Thornbill needs to know, in the form of the server's values
*/}}
{{- define "thornbill.trialServers" -}}
postgresql:
  port: 5432
  user: 999
  data: /var/lib/postgresql/data
  writable: [/var/run/postgresql]
  args: [-c, max_connections=200]
  passwordVariable: POSTGRES_PASSWORD
  env:
    POSTGRES_USER: thornbill
    # The user does not own the volume's root.
    PGDATA: /var/lib/postgresql/data/pgdata
  # Over TCP, which stays closed while the image sets the database up.
  probe: { exec: { command: [pg_isready, -h, 127.0.0.1, -U, thornbill] } }
  client:
    database: thornbill
    username: thornbill
    password: { secret: {{ quote .Values.existingSecret }}, key: postgresql-password }
kafka:
  port: 9092
  user: 1000
  data: /var/lib/kafka/data
  writable: [/opt/kafka/config, /opt/kafka/logs]
  env:
    KAFKA_NODE_ID: 1
    KAFKA_PROCESS_ROLES: broker,controller
    KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
    KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://{{ include "thornbill.name" . }}-kafka:9092
    KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
    KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
    KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
    KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
    KAFKA_AUTO_CREATE_TOPICS_ENABLE: false
    # A lone broker has no replica to fall back on, so it syncs each write before it acknowledges it.
    KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
    # Kafka would take a lost+found in the volume's root for a topic.
    KAFKA_LOG_DIRS: /var/lib/kafka/data/topics
    KAFKA_HEAP_OPTS: -Xms256m -Xmx512m
  client: { replicationFactor: 1 }
zookeeper:
  port: 2181
  user: 1000
  writable: [/data, /datalog, /logs]
  # The image writes zoo.cfg at each start. A volume over /conf would hide its log settings.
  args: [zkServer.sh, start-foreground, /tmp/zoo.cfg]
  env:
    ZOO_CONF_DIR: /tmp
    ZOO_ADMINSERVER_ENABLED: false
    ZOO_AUTOPURGE_PURGEINTERVAL: 1
    ZK_SERVER_HEAP: 192
redis:
  port: 6379
  user: 999
  args: [redis-server, --save, '', --requirepass, $(REDIS_PASSWORD)]
  passwordVariable: REDIS_PASSWORD
  client:
    type: standalone
    password: { secret: {{ quote .Values.existingSecret }}, key: redis-password }
{{- end -}}
