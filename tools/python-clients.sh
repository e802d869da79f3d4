#!/usr/bin/env bash
# Installs ThingsBoard's own Python clients, unmodified, and prints the path of the Python that has them.
set -euo pipefail
list=$(dirname "$0")/python-clients.txt
home=${XDG_CACHE_HOME:-$HOME/.cache}/thornbill/python-$(sha256sum "$list" | cut -c1-12)
mkdir -p "$home"
exec 9>"$home/lock"
flock 9
if [[ ! -e $home/installed ]]; then
  python3 -m venv "$home" >&2
  "$home/bin/pip" install --quiet --disable-pip-version-check --requirement "$list" >&2
  touch "$home/installed"
fi
echo "$home/bin/python"
