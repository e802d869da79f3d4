#!/usr/bin/env bash
# Everything that needs more than Node: the end-to-end suite on a PostgreSQL server and on the
# cluster, then the drivers and the faults. Arguments go to Jest.
set -euo pipefail
cd "$(dirname "$0")/.."

readonly FIRST_PORT=${THORNBILL_SERVERS_PORT:-24000}
readonly SECOND_PORT=$((FIRST_PORT + 500))
# These files get servers of their own, which they may stop, and run beside the others.
readonly APART='/e2e/src/(cluster|queue)/|/libs/'
filter=$*
log=$(mktemp)

clean_up() {
  wait
  tools/servers.sh clean
  THORNBILL_SERVERS_PORT=$SECOND_PORT THORNBILL_SERVERS_DIR='' tools/servers.sh clean
  rm -f "$log"
}
trap clean_up EXIT

start_servers() {
  tools/servers.sh clean
  tools/servers.sh start
  set -a
  source <(tools/servers.sh env)
  set +a
}

jest() { THORNBILL_E2E_SHAPE=$1 npm run -s jest -- "${@:2}" ${filter:+--passWithNoTests}; }

tools/servers.sh install postgres kafka zookeeper redis clients brokers browser
tools/python-clients.sh >/dev/null
tools/deploy-tools.sh >/dev/null
start_servers
jest postgres "$@" --selectProjects platform
jest cluster "$@" --selectProjects platform

(
  export THORNBILL_SERVERS_PORT=$SECOND_PORT THORNBILL_SERVERS_DIR=''
  start_servers
  jest cluster "$@" --selectProjects standalone --runInBand \
    --testPathIgnorePatterns "^(?!.*($APART))"
) >"$log" 2>&1 &
apart=$!
status=0
jest cluster "$@" --selectProjects standalone --runInBand \
  --testPathIgnorePatterns "$APART|/e2e/src/(api|devices|rules)/" || status=$?
wait "$apart" || status=$?
cat "$log"
exit "$status"
