#!/usr/bin/env bash
# Plays a scenario on a Slurm cluster: a job array of shards, then a job that merges them.
#
#   scripts/slurm/submit.sh SCENARIO SHARDS OUT [options for `balance-sim run`...]
#
# BALANCE_SIM names the executable, and CPUS the cores a shard. Slurm's own variables, such as
# SBATCH_PARTITION and SBATCH_TIMELIMIT, apply as usual. Every node must see the executable, the scenario
# and OUT. After a failure, submit again: finished shards are kept and unfinished ones carry on.
set -euo pipefail

if (($# < 3)); then
    echo "usage: $0 SCENARIO SHARDS OUT [options for balance-sim run...]" >&2
    exit 2
fi
scenario=$1 shards=$2 out=${3%/}
shift 3
tool=$(command -v "${BALANCE_SIM:-balance-sim}")
work=$out.shards

# A mistake in the scenario is better found now than after a night in the queue.
"$tool" run "$scenario" --dry-run --shard "1/$shards" "$@"
mkdir -p "$work"

# The jobs' scripts are fixed text, and everything of the user's reaches them as arguments.
# `exec` lets Slurm's SIGTERM reach the tool, and appending keeps a requeued task's log.
array=$(sbatch --parsable --job-name=balance-sim --array="1-$shards" --cpus-per-task="${CPUS:-1}" --requeue \
    --open-mode=append --output="${work//%/%%}/%a.log" /dev/stdin "$tool" "$scenario" "$shards" "$work" "$@" <<'JOB'
#!/usr/bin/env bash
exec "$1" run "$2" --shard "$SLURM_ARRAY_TASK_ID/$3" --out "$4/$SLURM_ARRAY_TASK_ID-of-$3" \
    --threads "$SLURM_CPUS_PER_TASK" "${@:5}"
JOB
)

# Without --kill-on-invalid-dep, a failed shard would leave the merge pending for ever.
merge=$(sbatch --parsable --job-name=balance-sim-merge --dependency="afterok:${array%%;*}" --kill-on-invalid-dep=yes \
    --open-mode=append --output="${work//%/%%}/merge.log" /dev/stdin "$tool" "$work" "$shards" "$out" <<'JOB'
#!/usr/bin/env bash
exec "$1" merge "$2"/*-of-"$3" --out "$4"
JOB
)
echo "Shards are job ${array%%;*} and the merge is job ${merge%%;*}. Logs are in $work."
