#!/usr/bin/env bash
# Installs a Kubernetes control plane and Helm 3 from conda-forge, and prints the folder of their programs.
set -euo pipefail

home=${XDG_CACHE_HOME:-$HOME/.cache}/thornbill/kubernetes-$(sha256sum <"$0" | cut -c1-12)
if [[ ! -e $home/installed ]]; then
  micromamba create --quiet --yes --prefix "$home" --channel conda-forge \
    kubernetes-server=1.34.3 kubernetes-client=1.34 etcd kubernetes-helm=3.19 >&2
  touch "$home/installed"
fi
echo "$home/bin"
