#!/usr/bin/env bash
# Everything that needs more than Node: the end-to-end suite on a PostgreSQL server and on the
# cluster, then the drivers and the faults. Arguments go to Jest.
set -euo pipefail
cd "$(dirname "$0")/.."

trap 'tools/servers.sh clean' EXIT
tools/servers.sh install postgres kafka zookeeper redis clients brokers browser
tools/python-clients.sh >/dev/null
tools/deploy-tools.sh >/dev/null
tools/servers.sh clean
tools/servers.sh start
set -a
source <(tools/servers.sh env)
set +a

jest() { THORNBILL_E2E_SHAPE=$1 npm run -s jest -- "${@:2}" ${filter:+--passWithNoTests}; }
filter=$*
jest postgres "$@" --selectProjects platform
jest cluster "$@" --selectProjects platform
# One file at a time, because some of them stop the servers.
jest cluster "$@" --selectProjects standalone --runInBand
