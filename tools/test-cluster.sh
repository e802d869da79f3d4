#!/usr/bin/env bash
# Everything that needs more than Node. Arguments go to Jest.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/steps.sh

# No JVM here lives long enough to earn back what its optimising compiler costs.
export JDK_JAVA_OPTIONS=-XX:TieredStopAtLevel=1
export THORNBILL_POSTGRES_FSYNC=off

prepare() {
  tools/servers.sh install postgres pgbouncer kafka zookeeper redis clients brokers browser
  tools/python-clients.sh >/dev/null
  tools/deploy-tools.sh >/dev/null
  tools/servers.sh clean
  tools/servers.sh start
}

filter=("$@")
suite() {
  THORNBILL_E2E_SHAPE=$1 npm run -s jest -- "${filter[@]}" --selectProjects "${@:2}" \
    ${filter:+--passWithNoTests}
}

trap 'tools/servers.sh clean' EXIT
step prepare
set -a
source <(tools/servers.sh env)
set +a

step suite postgres platform
step suite cluster platform
# The rest run on the image's version of Node.
PATH=$(tools/deploy-tools.sh)
step suite cluster standalone
