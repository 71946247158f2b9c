#!/bin/bash
# Runs examples/cluster/ on a real one-host Slurm and on real GNU parallel, locally and through
# ssh, and holds each merged file against that of one unsplit run.
#
#   apt-get install slurmctld slurmd slurm-client munge parallel openssh-server rsync iproute2
#   cargo build && sudo tests/cluster.sh target/debug/waybench
#
# Its daemons have their own keys and settings in a scratch folder, listen on loopback addresses
# only, and are stopped at the end.
set -euo pipefail

WAYBENCH=$(realpath "${1:?usage: cluster.sh WAYBENCH-BINARY}")
recipes=$(realpath "$(dirname "$0")/../examples/cluster")
port=${FIRST_PORT:-26817}
host=$(hostname -s)
scratch=$(mktemp -d)
export WAYBENCH SLURM_CONF=$scratch/slurm.conf PARALLEL_HOME=$scratch PATH=$PATH:/usr/sbin
daemons=()

fail() { echo "FAILED: $*" >&2; exit 1; }

start() {
    "$@" >"$scratch/$(basename "$1").log" 2>&1 &
    daemons=($! "${daemons[@]}")
}

stop() {
    local status=$?
    [ "$status" = 0 ] || tail -n 15 "$scratch"/*.log >&2 || true
    [ ! -e "$SLURM_CONF" ] || timeout 5 scancel --name=waybench 2>/dev/null || true
    for daemon in "${daemons[@]}"; do
        { kill "$daemon" && wait "$daemon"; } 2>/dev/null || true
    done
    rm -rf "$scratch"
}
trap stop EXIT

await() {
    for _ in $(seq 150); do "$@" >/dev/null 2>&1 && return; sleep 0.2; done
    fail "gave up waiting for: $*"
}

exits() {
    local expected=$1 status=0
    shift
    "$@" >>commands.log 2>&1 || status=$?
    [ "$status" = "$expected" ] || fail "status $status, not $expected, from: $*"
}

start_slurm() {
    # Slurm listens on whatever address the host's name has.
    getent ahostsv4 "$(hostname)" | awk '$1 !~ /^127\./ { exit 1 }' ||
        fail "$(hostname) has an address that is not loopback"
    mkdir state spool
    mungekey --create --keyfile munge.key
    cat >"$SLURM_CONF" <<CONF
ClusterName=waybench
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$scratch/munge.socket
SlurmUser=root
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MailProg=/bin/true
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=127.0.0.1 CPUs=$(nproc)
PartitionName=all Nodes=ALL Default=YES State=UP
CONF
    start munged --foreground --key-file "$scratch/munge.key" --socket "$scratch/munge.socket" \
        --pid-file "$scratch/munged.pid" --seed-file "$scratch/munged.seed"
    await munge --no-input --socket munge.socket
    start slurmctld -D
    start slurmd -D
    await sh -c 'sinfo --noheader --format=%t | grep -x idle'
}

start_ssh() {
    ssh-keygen -q -t ed25519 -N '' -f host-key
    ssh-keygen -q -t ed25519 -N '' -f user-key
    echo "[127.0.0.1]:$((port + 2)) $(cat host-key.pub)" >known-hosts
    cat >ssh.conf <<CONF
Host worker
HostName 127.0.0.1
Port $((port + 2))
IdentityFile $scratch/user-key
IdentitiesOnly yes
UserKnownHostsFile $scratch/known-hosts
BatchMode yes
CONF
    mkdir -p /run/sshd
    start "$(command -v sshd)" -D -e -f /dev/null -h "$scratch/host-key" -o PidFile=none \
        -o "ListenAddress=127.0.0.1:$((port + 2))" -o "AuthorizedKeysFile=$scratch/user-key.pub" \
        -o AuthenticationMethods=publickey -o StrictModes=no
    export PARALLEL_SSH="ssh -F $scratch/ssh.conf"
    await ssh -F ssh.conf worker true
}

check_loopback() {
    local ours addresses
    ours=$(IFS='|'; echo "pid=(${daemons[*]}),")
    addresses=$(ss -Hlntup | grep -E "$ours" | awk '{ print $5 }')
    [[ $(grep -c '^127\.' <<<"$addresses") = 3 && $(wc -l <<<"$addresses") = 3 ]] ||
        fail "the daemons listen on: $addresses"
}

# The columns that do not depend on the clock or the machine.
steady() {
    awk -F, 'NR == 1 { for (i = 1; i <= NF; i++)
                           keep[i] = $i ~ /^(job|claims|pattern|threads|seed|agents|grants|digest)$/ }
             { for (i = 1; i <= NF; i++) if (keep[i]) printf "%s,", $i; print "" }' "$1"
}

# Merges the shards in folder $2, and compares them with the unsplit run of command $1.
check_merged() {
    exits 0 "$WAYBENCH" merge "$2"/* --out "$2-merged"
    diff <(steady "whole-$1/$1.csv") <(steady "$2-merged/$1.csv") || fail "$2 differs"
    echo "ok: $2, $(($(wc -l <"$2-merged/$1.csv") - 1)) rows"
}

[ "$(id -u)" = 0 ] || fail "slurmd must run as root"
for tool in munged slurmctld slurmd sbatch parallel sshd rsync ss; do
    command -v $tool >/dev/null || fail "$tool is not installed"
done
chmod 755 "$scratch"
cd "$scratch"
start_slurm
start_ssh
check_loopback

# The space in the name shows whether a recipe keeps its arguments whole.
cat >"my level.toml" <<'TOML'
routes = [{ name = "block", count = 50, area = [[0, 0], [300, 300]] }]
agents = [{ name = "guard", count = 60, speed = 3, hold = 0.2 }]
TOML
sweep=(sweep "$scratch/my level.toml" --agents "40,80" --threads "1,2" --seeds 2 --ticks 60)
stress=(stress --claims "scan,indexed" --pattern "spread,herd" --threads 1 --seeds 2 --agents 200)

try_recipes() {
    exits 0 "$WAYBENCH" "$@" --out "whole-$1"
    exits 0 timeout 120 sbatch --wait --array=1,3 "$recipes/shards.sbatch" 3 "slurm-$1" "$@"
    exits 2 "$WAYBENCH" merge "slurm-$1"/* --out too-soon
    exits 0 timeout 120 sbatch --wait --array=2 "$recipes/shards.sbatch" 3 "slurm-$1" "$@"
    check_merged "$1" "slurm-$1"
    exits 0 "$recipes/parallel.sh" 3 "local-$1" "$@"
    check_merged "$1" "local-$1"
    exits 0 env HOSTS=worker WORKDIR="$scratch/remote" "$recipes/parallel.sh" 3 "ssh-$1" "$@"
    [ -d "remote/ssh-$1/3" ] || fail "ssh-$1 did not run on the worker"
    check_merged "$1" "ssh-$1"
    exits 0 env HOSTS=:,worker WORKDIR="$scratch/remote" "$recipes/parallel.sh" 3 "both-$1" "$@"
    check_merged "$1" "both-$1"
}
try_recipes "${sweep[@]}"
try_recipes "${stress[@]}"

exits 1 timeout 120 sbatch --wait --array=1-2 "$recipes/shards.sbatch" 2 faulty "${sweep[@]}" \
    --claims faulty-greedy
exits 1 "$WAYBENCH" merge faulty/* --out faulty-merged
echo "ok: a planted fault fails the array and the merge"
