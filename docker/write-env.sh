#!/bin/sh
# Writes docker/.env, or the file named, with new random secrets. It never replaces one.
set -euC
umask 077
for name in THORNBILL_SECRET_KEY THORNBILL_SYSADMIN_PASSWORD THORNBILL_TENANT_PASSWORD POSTGRES_PASSWORD REDIS_PASSWORD; do
  echo "$name=$(od -An -N20 -tx1 /dev/urandom | tr -d ' \n')"
done >"${1:-$(dirname "$0")/.env}"
