#!/usr/bin/env bash
# Builds the monolith of a released commit from this repository's history, with that commit's own
# packages, and prints its folder. The upgrade test lets it write the data.
set -euo pipefail
cd "$(dirname "$0")/.."

commit=$(git rev-parse --quiet --verify "${1:?usage: build-release.sh <commit>}^{commit}") || {
  echo "build-release.sh: this clone lacks the commit $1. Fetch the whole history: git fetch --unshallow" >&2
  exit 1
}
home=${XDG_CACHE_HOME:-$HOME/.cache}/thornbill/release-$commit
mkdir -p "$(dirname "$home")"
exec 9>"$home.lock"
flock 9

if [[ ! -e $home/built ]]; then
  rm -rf "$home"
  mkdir "$home"
  git archive "$commit" | tar -x -C "$home"
  (cd "$home" && npm ci --include=dev --ignore-scripts --prefer-offline --no-audit --no-fund --loglevel=error &&
    node tools/build.mjs thornbill) >&2
  touch "$home/built"
fi
echo "$home"
