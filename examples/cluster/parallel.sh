#!/bin/sh
# The shards of a sweep or a stress campaign under GNU parallel, one at a time on each machine.
#
#   HOSTS=ant,bee ./parallel.sh 8 shards sweep patrol --threads 1,2 --seeds 8
#   waybench merge shards/* --out all
#
# The arguments are the number of shards, a relative folder for them, and waybench's own.
# HOSTS is a list of ssh logins, in which `:` is this machine; that alone is the default. The others
# work in ~/waybench-work, or in WORKDIR, and each shard is copied back with rsync as it ends.
# Set WAYBENCH if the binary is not on their PATH.
set -eu

usage='usage: parallel.sh N FOLDER sweep|stress [OPTION...]'
count=${1:?$usage} folder=${2:?$usage}
shift 2
if [ -n "${HOSTS:-}" ]; then
    set -- --sshlogin "$HOSTS" --workdir "${WORKDIR:-waybench-work}" --return "$folder/{}" \
        "${WAYBENCH:-waybench}" "$@"
else
    set -- "${WAYBENCH:-waybench}" "$@"
fi
seq "$count" | parallel --jobs 1 --quote "$@" --shard "{}/$count" --out "$folder/{}"
