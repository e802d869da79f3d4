#!/usr/bin/env bash
# Renders the chart with each k8s/manifests/*/values.yaml. With --check it only fails if a result is stale.
set -euo pipefail
cd "$(dirname "$0")/.."
command -v helm >/dev/null || PATH=$(tools/deploy-tools.sh)

readonly CHART=k8s/helm/thornbill

render() {
  local base=()
  [[ $1 != */trial ]] || base=(--values "$CHART/values-trial.yaml")
  echo '# Generated from the chart and values.yaml by `npm run manifests`. Do not edit.'
  # The reserved domain .invalid is no registry, so nothing is pulled until the kustomization names one.
  helm template thornbill "$CHART" --namespace thornbill --kube-version 1.30.0 --no-hooks \
    --set image.repository=registry.invalid/thornbill "${base[@]}" --values "$1/values.yaml" |
    # The StatefulSets make the claims, so that `kubectl delete` leaves the data.
    awk 'BEGIN { RS = "---\n"; ORS = "" } NF && !/volume-claims/ { print "---\n" $0 }' |
    grep -vE '^ *(#|$|app.kubernetes.io/managed-by:|helm.sh/chart:)'
}

for values in k8s/manifests/*/values.yaml; do
  folder=$(dirname "$values")
  manifest=$(render "$folder")
  if [[ ${1:-} != --check ]]; then
    echo "$manifest" >"$folder/thornbill.yaml"
  elif [[ $manifest != "$(<"$folder/thornbill.yaml")" ]]; then
    echo "$folder/thornbill.yaml is stale: run npm run manifests" >&2
    exit 1
  fi
done
