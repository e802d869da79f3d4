#!/usr/bin/env bash
# Without Nx's project graph, ESLint skips the layer rule and still exits 0. This shows that it ran.
set -euo pipefail
cd "$(dirname "$0")/.."

refuses() {
  local report
  report=$(echo "import '$2';" | npx eslint --no-color --stdin --stdin-filename "$1/src/probe.test.ts" || true)
  grep -q '@nx/enforce-module-boundaries$' <<<"$report" || {
    echo "The layer rule let $1 import $2" >&2
    exit 1
  }
}

refuses libs/partitioning @thornbill/cache
refuses libs/core @thornbill/rule-engine
refuses libs/transport/mqtt @thornbill/database
