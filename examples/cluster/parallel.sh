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
    # parallel gives this machine the work folder too, and copies nothing back from it.
    # shellcheck disable=SC2016
    stay='if [ "$PARALLEL_SSHLOGIN" = : ]; then cd "$0" || exit 2; fi; exec "$@"'
    set -- --sshlogin "$HOSTS" --env PARALLEL_SSHLOGIN --workdir "${WORKDIR:-waybench-work}" \
        --return "$folder/{}" sh -c "$stay" "$PWD" "${WAYBENCH:-waybench}" "$@"
else
    set -- "${WAYBENCH:-waybench}" "$@"
fi
seq "$count" | parallel --jobs 1 --quote "$@" --shard "{}/$count" --out "$folder/{}"
