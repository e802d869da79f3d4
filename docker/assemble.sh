#!/usr/bin/env bash
# Puts the image's files into a new folder: the built apps, and the locked packages that they need.
set -euo pipefail
mkdir -p "$1/bin"
target=$(realpath "$1")
cd "$(dirname "$0")/.."

cp -r dist LICENSE package.json package-lock.json .npmrc "$target"
cd "$target"
rm -r dist/tools
# sharp has a package for each processor, and the image may be for another than the one that builds it.
npm ci ${TARGETARCH:+"--cpu=${TARGETARCH/amd64/x64}"} \
  --omit=dev --ignore-scripts --prefer-offline --no-audit --no-fund --loglevel=error
chmod +x dist/thornbill/main.js
ln -s ../dist/thornbill/main.js bin/thornbill
