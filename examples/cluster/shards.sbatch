#!/bin/sh
# One shard of a sweep or a stress campaign for each task of a Slurm job array.
#
#   sbatch --wait --array=1-8 shards.sbatch 8 shards sweep patrol --threads 1,2 --seeds 8
#   waybench merge shards/* --out all
#
# The arguments are the number of shards, a folder that all nodes share, and waybench's own.
# The number is given apart from --array so that `--array=3,5` repeats just those two shards.
# Set WAYBENCH if the binary is not on the nodes' PATH.
#
#SBATCH --job-name=waybench
#SBATCH --output=waybench-%A-%a.log
#SBATCH --nodes=1
#SBATCH --ntasks=1
# A neighbour on the node would spoil the timings.
#SBATCH --exclusive
# All of its memory, which --exclusive does not give.
#SBATCH --mem=0
# A sweep that is pre-empted goes on from its last row, and a stress shard starts again.
#SBATCH --requeue
#SBATCH --open-mode=append
set -eu

usage='usage: sbatch --array=1-N shards.sbatch N FOLDER sweep|stress [OPTION...]'
shard=${SLURM_ARRAY_TASK_ID:?$usage} count=${1:?$usage} folder=${2:?$usage}
shift 2
case "${SLURM_RESTART_COUNT:-0} $* " in
    "0 "* | *" --force "*) ;;
    *) [ "$1" != stress ] || set -- "$@" --force ;;
esac
exec "${WAYBENCH:-waybench}" "$@" --shard "$shard/$count" --out "$folder/$shard"
