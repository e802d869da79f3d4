#!/usr/bin/env bash
# Runs the servers of a cluster on 127.0.0.1, without Docker, for tests and benchmarks.
#
#   tools/servers.sh install|start|stop|restart|env|pid|clean [postgres kafka zookeeper redis]
#
#   install  Installs what is missing (Debian). The name `clients` adds mosquitto_pub and coap-client,
#            `brokers` adds Mosquitto and RabbitMQ, `browser` adds Chromium, and `jdk` adds javac and Maven.
#   start    Returns once each server answers. Data survives a stop or a kill.
#            The name `pgbouncer` starts a pooler before PostgreSQL.
#   env      Prints the KEY=value lines that point Thornbill at the servers.
#   pid      Prints a server's main process id.
#   clean    Stops the servers and deletes their data.
#
# THORNBILL_SERVERS_DIR holds the data and logs, and THORNBILL_SERVERS_PORT is the first of ten
# ports. Change both to run several sets. THORNBILL_KAFKA_PROPERTIES, THORNBILL_ZOOKEEPER_PROPERTIES
# and THORNBILL_PGBOUNCER_SETTINGS name files of extra settings. THORNBILL_KAFKA_SCRAM adds a user.
# THORNBILL_ZOOKEEPER_ID makes a ZooKeeper that member of the ensemble in its extra settings.
# THORNBILL_POSTGRES_FSYNC=off is quicker, and loses data only if the machine itself stops.
set -euo pipefail

readonly KAFKA_VERSION=4.1.2
readonly BASE_PORT=${THORNBILL_SERVERS_PORT:-24000}
readonly STATE=${THORNBILL_SERVERS_DIR:-${TMPDIR:-/tmp}/thornbill-servers-$(id -u)-$BASE_PORT}
readonly KAFKA_HOME=${XDG_CACHE_HOME:-$HOME/.cache}/thornbill/kafka-$KAFKA_VERSION
readonly ZOOKEEPER_JAR=/usr/share/java/zookeeper.jar
readonly POSTGRES_PORT=$BASE_PORT KAFKA_PORT=$((BASE_PORT + 1)) CONTROLLER_PORT=$((BASE_PORT + 2))
readonly ZOOKEEPER_PORT=$((BASE_PORT + 3)) REDIS_PORT=$((BASE_PORT + 4))
readonly PGBOUNCER_PORT=$((BASE_PORT + 5))
readonly START_TIMEOUT_S=120 STOP_TIMEOUT_S=30

# PostgreSQL and PgBouncer refuse to run as root.
AS_POSTGRES=()
((EUID != 0)) || AS_POSTGRES=(setpriv --reuid postgres --regid postgres --clear-groups)

fail() {
  echo "servers.sh: $*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

apt_install() {
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  [[ -n ${apt_updated:-} ]] || "${as_root[@]}" apt-get update -qq
  apt_updated=yes
  "${as_root[@]}" apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

# Starts a command in a session of its own, holding none of the caller's pipes, and records its pid.
detach() {
  local home=$STATE/$1
  shift
  rm -f "$home/pid"
  # shellcheck disable=SC2016 # The inner shell expands these.
  (cd "$home" && setsid --fork bash -c 'echo $$ >pid && exec "$@"' - "$@" </dev/null >>log 2>&1)
  until [[ -s $home/pid ]]; do sleep 0.02; done
}

# Sends a line to a port and prints the first line of the reply.
ask() {
  # shellcheck disable=SC2016 # The inner shell expands these.
  timeout 2 bash -c 'exec 3<>"/dev/tcp/127.0.0.1/$1" && printf "%s\r\n" "$2" >&3 && head -n 1 <&3' \
    - "$1" "$2" 2>/dev/null
}

# PostgreSQL

postgres_bin() { printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1; }
postgres_install() { [[ -x $(postgres_bin)/initdb ]] || apt_install postgresql; }
postgres_env() { echo "DATABASE_URL=postgres://postgres@127.0.0.1:$POSTGRES_PORT/postgres"; }
postgres_answers() { "$(postgres_bin)/pg_isready" -q -h 127.0.0.1 -p "$POSTGRES_PORT" -U postgres; }
postgres_launch() {
  local home=$STATE/postgres
  ((EUID != 0)) || chown postgres "$home"
  if [[ ! -f $home/data/PG_VERSION ]]; then
    (cd "$home" && "${AS_POSTGRES[@]}" "$(postgres_bin)/initdb" -D data -U postgres -A trust -E UTF8 \
      --locale C.UTF-8 --no-sync >>log)
  fi
  # A killed server that nobody reaped would look alive through its lock file.
  rm -f "$home/data/postmaster.pid"
  detach postgres "${AS_POSTGRES[@]}" "$(postgres_bin)/postgres" -D "$home/data" -p "$POSTGRES_PORT" \
    -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c max_connections=200 \
    -c "fsync=${THORNBILL_POSTGRES_FSYNC:-on}"
}

# PgBouncer

pgbouncer_install() { [[ -x /usr/sbin/pgbouncer ]] || apt_install pgbouncer; }
pgbouncer_env() { echo "DATABASE_URL=postgres://postgres@127.0.0.1:$PGBOUNCER_PORT/postgres"; }
pgbouncer_answers() { grep -q 'process up' "$STATE/pgbouncer/log"; }
pgbouncer_launch() {
  local home=$STATE/pgbouncer
  echo '"postgres" ""' >"$home/users.txt"
  cat - "${THORNBILL_PGBOUNCER_SETTINGS:-/dev/null}" >"$home/pgbouncer.ini" <<SETTINGS
[databases]
postgres = host=127.0.0.1 port=$POSTGRES_PORT
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = $PGBOUNCER_PORT
unix_socket_dir =
auth_type = trust
auth_file = $home/users.txt
SETTINGS
  : >"$home/log"
  detach pgbouncer "${AS_POSTGRES[@]}" /usr/sbin/pgbouncer "$home/pgbouncer.ini"
}

# Kafka

kafka_install() {
  has java || apt_install default-jre-headless
  [[ ! -d $KAFKA_HOME ]] || return 0
  has mvn || apt_install maven
  mkdir -p "$(dirname "$KAFKA_HOME")"
  local work
  work=$(mktemp -d "$KAFKA_HOME.XXXXXX")
  cat >"$work/pom.xml" <<XML
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>thornbill</groupId><artifactId>kafka</artifactId><version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId>
      <version>$KAFKA_VERSION</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version>
    </dependency>
  </dependencies>
</project>
XML
  mvn -B -q -f "$work/pom.xml" dependency:copy-dependencies -DoutputDirectory="$work/lib"
  mv -T "$work/lib" "$KAFKA_HOME"
  rm -r "$work"
}
kafka_env() { echo "TB_KAFKA_SERVERS=127.0.0.1:$KAFKA_PORT"; }
kafka_answers() { grep -q 'Kafka Server started' "$STATE/kafka/log"; }
kafka_launch() {
  local home=$STATE/kafka
  cat - "${THORNBILL_KAFKA_PROPERTIES:-/dev/null}" >"$home/server.properties" <<PROPERTIES
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@127.0.0.1:$CONTROLLER_PORT
controller.listener.names=CONTROLLER
listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL
listeners=PLAINTEXT://127.0.0.1:$KAFKA_PORT,CONTROLLER://127.0.0.1:$CONTROLLER_PORT
log.dirs=$home/data
auto.create.topics.enable=false
group.initial.rebalance.delay.ms=0
offsets.topic.num.partitions=2
offsets.topic.replication.factor=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
log.cleaner.dedupe.buffer.size=8388608
broker.heartbeat.interval.ms=500
broker.session.timeout.ms=4000
PROPERTIES
  local java=(java -Xms256m -Xmx512m -XX:+UseSerialGC -cp "$KAFKA_HOME/*")
  if [[ ! -f $home/data/meta.properties ]]; then
    "${java[@]}" -XX:TieredStopAtLevel=1 kafka.tools.StorageTool format \
      ${THORNBILL_KAFKA_SCRAM:+--add-scram "$THORNBILL_KAFKA_SCRAM"} \
      --cluster-id dGhvcm5iaWxsLWthZmthAA --config "$home/server.properties" >"$home/log" 2>&1 ||
      fail "Kafka's storage could not be formatted: $(tail -n 20 "$home/log")"
  fi
  # Readiness is read from the log, so each start gets a new one.
  [[ ! -f $home/log ]] || mv "$home/log" "$home/log.previous"
  detach kafka "${java[@]}" -Dorg.slf4j.simpleLogger.defaultLogLevel=warn \
    -Dorg.slf4j.simpleLogger.showDateTime=true \
    -Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info \
    kafka.Kafka "$home/server.properties"
}

# ZooKeeper

zookeeper_install() {
  has java || apt_install default-jre-headless
  [[ -f $ZOOKEEPER_JAR ]] || apt_install libzookeeper-java
}
zookeeper_env() { echo "ZOOKEEPER_URL=127.0.0.1:$ZOOKEEPER_PORT"; }
zookeeper_answers() { [[ $(ask "$ZOOKEEPER_PORT" srvr) == 'Zookeeper version'* ]]; }
zookeeper_launch() {
  local home=$STATE/zookeeper main=ZooKeeperServerMain
  if [[ -n ${THORNBILL_ZOOKEEPER_ID:-} ]]; then
    main=quorum.QuorumPeerMain
    mkdir -p "$home/data"
    echo "$THORNBILL_ZOOKEEPER_ID" >"$home/data/myid"
  fi
  cat - "${THORNBILL_ZOOKEEPER_PROPERTIES:-/dev/null}" >"$home/zoo.cfg" <<PROPERTIES
dataDir=$home/data
clientPort=$ZOOKEEPER_PORT
clientPortAddress=127.0.0.1
tickTime=500
maxSessionTimeout=60000
maxClientCnxns=0
preAllocSize=1024
admin.enableServer=false
PROPERTIES
  # Debian's jar does not name all of Netty that TLS needs.
  detach zookeeper java -Xmx128m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 \
    -cp "$ZOOKEEPER_JAR$(printf ':/usr/share/java/netty-%s.jar' codec resolver transport-native-unix-common)" \
    "org.apache.zookeeper.server.$main" "$home/zoo.cfg"
}

# Redis

redis_install() { has redis-server || apt_install redis-server; }
redis_env() { printf 'REDIS_HOST=127.0.0.1\nREDIS_PORT=%s\n' "$REDIS_PORT"; }
redis_answers() { [[ $(ask "$REDIS_PORT" PING) == +PONG* ]]; }
redis_launch() {
  detach redis redis-server --bind 127.0.0.1 --port "$REDIS_PORT" --dir "$STATE/redis"
}

clients_install() {
  has openssl || apt_install openssl
  has mosquitto_pub || apt_install mosquitto-clients
  has coap-client-notls || apt_install libcoap3-bin
}

browser_install() { has chromium-headless-shell || apt_install chromium-headless-shell; }

jdk_install() { has javac && has mvn || apt_install default-jdk-headless maven; }

# Their tests start them, each with a configuration of its own.
brokers_install() {
  [[ -x /usr/sbin/mosquitto ]] || apt_install mosquitto
  [[ -x /usr/lib/rabbitmq/bin/rabbitmq-server ]] || apt_install rabbitmq-server
}

# Commands

# Prints the recorded pid if it is still this server's: one that was reused works in another folder.
running_pid() {
  local pid as_owner=()
  pid=$(cat "$STATE/$1/pid" 2>/dev/null) || return 1
  # In a container, root may not read the links of another user's process.
  [[ ! $1 =~ ^(postgres|pgbouncer)$ ]] || as_owner=("${AS_POSTGRES[@]}")
  [[ $("${as_owner[@]}" readlink "/proc/$pid/cwd") == "$(realpath "$STATE/$1")"* ]] && echo "$pid"
}

start() {
  local name deadline=$((SECONDS + START_TIMEOUT_S))
  for name in "$@"; do
    running_pid "$name" >/dev/null && continue
    "${name}_install"
    (umask 022 && mkdir -p "$STATE/$name")
    "${name}_launch"
  done
  for name in "$@"; do
    until "${name}_answers"; do
      sleep 0.1
      if ! running_pid "$name" >/dev/null || ((SECONDS > deadline)); then
        fail "$name did not start. Its log ends:"$'\n'"$(tail -n 20 "$STATE/$name/log")"
      fi
    done
  done
}

stop() {
  local name pid signal deadline
  for name in "$@"; do
    pid=$(running_pid "$name") || continue
    signal=TERM
    [[ $name != postgres ]] || signal=INT # On TERM, PostgreSQL waits for its clients to leave.
    [[ $name != pgbouncer ]] || signal=KILL # So does PgBouncer from 1.23, and it keeps no data.
    kill -s "$signal" "$pid"
    kill -s CONT "$pid" 2>/dev/null || true
    deadline=$((SECONDS + STOP_TIMEOUT_S))
    while running_pid "$name" >/dev/null; do
      ((SECONDS < deadline)) || kill -s KILL "$pid" 2>/dev/null || true
      sleep 0.05
    done
    rm -f "$STATE/$name/pid"
  done
}

command=${1:-}
names=("${@:2}")
((${#names[@]} > 0)) || names=(postgres kafka zookeeper redis)
for name in "${names[@]}"; do
  [[ $name =~ ^(postgres|pgbouncer|kafka|zookeeper|redis)$ || "$command $name" =~ ^install\ (clients|brokers|browser|jdk)$ ]] ||
    fail "unknown server '$name': use postgres, pgbouncer, kafka, zookeeper or redis"
done

case $command in
  install | env) for name in "${names[@]}"; do "${name}_$command"; done ;;
  start | stop) "$command" "${names[@]}" ;;
  restart)
    stop "${names[@]}"
    start "${names[@]}"
    ;;
  pid) for name in "${names[@]}"; do running_pid "$name" || fail "$name is not running"; done ;;
  clean)
    stop "${names[@]}"
    for name in "${names[@]}"; do rm -rf "${STATE:?}/$name"; done
    ;;
  *) fail 'usage: servers.sh install|start|stop|restart|env|pid|clean [postgres kafka zookeeper redis]' ;;
esac
