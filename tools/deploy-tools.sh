#!/usr/bin/env bash
# Installs the tools that check the deployment files, and prints a PATH that has them.
# Those that are not on PATH already come from conda-forge, through micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."

image_node=$(sed -n 's/^ARG NODE_VERSION=//p' docker/Dockerfile)
home=${XDG_CACHE_HOME:-$HOME/.cache}/thornbill/deploy-$(sha256sum <tools/deploy-tools.sh | cut -c1-12)-node$image_node
mkdir -p "$home"
exec 9>"$home/lock"
flock 9
export PATH=$home/conda/bin:$PATH:$home/python/bin

if [[ ! -e $home/installed ]]; then
  missing=()
  command -v helm >/dev/null || missing+=(kubernetes-helm=4.2)
  command -v kubectl >/dev/null || missing+=(kubernetes-client)
  command -v docker-compose >/dev/null || missing+=(docker-compose)
  command -v prometheus >/dev/null || missing+=(prometheus)
  command -v nginx >/dev/null || missing+=(nginx=1.30)
  [[ $(node --version) == v$image_node.* ]] || missing+=("nodejs=$image_node")
  if ((${#missing[@]} > 0)); then
    command -v micromamba >/dev/null || {
      echo "Install micromamba, or put these on PATH: ${missing[*]}" >&2
      exit 1
    }
    micromamba create --quiet --yes --prefix "$home/conda" --channel conda-forge "${missing[@]}" >&2
    hash -r
  fi
  python3 -m venv "$home/python" >&2
  "$home/python/bin/pip" install --quiet --disable-pip-version-check kubernetes-validate==1.37.0 >&2
  # The schemas of the custom resources. They need a newer Node than the workspace may have.
  npm install --prefix "$home/python" --silent --ignore-scripts --no-audit --no-fund \
    @kubernetes-models/gateway-api@0.5.1 @kubernetes-models/prometheus-operator@6.0.0 >&2
  touch "$home/installed"
fi
echo "$PATH"
