#!/usr/bin/env bash
# Plays a scenario on a Slurm cluster: a job array of shards, then a job that merges them.
#
#   scripts/slurm/submit.sh SCENARIO SHARDS OUT [options for `balance-sim run`...] [-- PROGRAM...]
#
# BALANCE_SIM names the executable. CPUS sets the cores for each task; it defaults to --threads, or else to 1.
# Slurm's own variables, such as SBATCH_PARTITION and SBATCH_TIMELIMIT, apply as usual. Every node must see the
# executable, the scenario and OUT. After a failure, submit again: only the missing work is played.
set -euo pipefail

if (($# < 3)) || [[ ! $2 =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 SCENARIO SHARDS OUT [options for balance-sim run...] [-- PROGRAM...]" >&2
    exit 2
fi
scenario=$1 shards=$2 out=${3%/}
shift 3
work=$out.shards
if ! tool=$(command -v "${BALANCE_SIM:-balance-sim}"); then
    echo "error: cannot find ${BALANCE_SIM:-balance-sim}; set BALANCE_SIM to the executable" >&2
    exit 2
fi

# Two options concern the jobs as well as `run`. The rest, and everything after `--`, is passed on as it is.
threads=${CPUS:-1} overwrite='' options=()
while (($# > 0)) && [[ $1 != -- ]]; do
    case $1 in
    --threads) threads=${2:?--threads needs a number} && shift ;;
    --threads=*) threads=${1#*=} ;;
    --overwrite) overwrite=--overwrite ;;
    *) options+=("$1") ;;
    esac
    shift
done
run=("$tool" run "$scenario" --threads "$threads")
set -- ${options[@]+"${options[@]}"} "$@"

# The dry run gets the same options as a task, so a mistake shows now and not after a night in the queue.
"${run[@]}" --shard "1/$shards" --out "$work/1-of-$shards" --dry-run "$@"
mkdir -p "$work"

# An array's indices must be below MaxArraySize, and a site may also set max_array_tasks. With more shards than
# that allows, each task plays several, one after another.
tasks=$shards
config=$(scontrol show config 2>/dev/null || true)
most=1000
if [[ $config =~ MaxArraySize\ *=\ *([0-9]+) ]]; then most=$((BASH_REMATCH[1] - 1)); fi
if [[ $config =~ max_array_tasks=([0-9]+) ]] && ((BASH_REMATCH[1] < most)); then most=${BASH_REMATCH[1]}; fi
if ((most > 0 && tasks > most)); then
    tasks=$most
    echo "This cluster allows $tasks tasks in an array, so each plays up to $(((shards + tasks - 1) / tasks)) shards."
fi

# The jobs' scripts are fixed text, and everything of the user's reaches them as arguments. Logs are appended to, so
# that a requeued task keeps its earlier output.
array=$(sbatch --parsable --job-name=balance-sim --array="1-$tasks" --cpus-per-task="${CPUS:-$threads}" --requeue \
    --open-mode=append --output="${work//%/%%}/%a.log" /dev/stdin \
    "$tasks" "$shards" "$work" "$overwrite" "${run[@]}" "$@" <<'JOB'
#!/usr/bin/env bash
tasks=$1 shards=$2 work=$3 overwrite=$4 run=("${@:5:5}") options=("${@:10}")
# A requeued task resumes its own work.
if ((${SLURM_RESTART_COUNT:-0} > 0)); then overwrite=''; fi
# Slurm sends SIGTERM to the tool too. With a trap set, this shell waits while the tool saves its work.
trap 'exit 143' TERM

for ((index = SLURM_ARRAY_TASK_ID; index <= shards; index += tasks)); do
    folder=$work/$index-of-$shards
    touch "$work/$index.started"
    "${run[@]}" --shard "$index/$shards" --out "$folder" $overwrite ${options[@]+"${options[@]}"}
    status=$?
    # Status 3 with a newly finished folder means that some matches failed. The merge lists them.
    if ((status == 3)) && [[ ! $work/$index.started -nt $folder/run.json ]] &&
        grep -qs '"finished": true' "$folder/run.json"; then
        status=0
    fi
    rm "$work/$index.started"
    if ((status != 0)); then exit $status; fi
done
JOB
)

# Without --kill-on-invalid-dep, a failed shard would leave the merge pending for ever.
merge=$(sbatch --parsable --job-name=balance-sim-merge --dependency="afterok:${array%%;*}" --kill-on-invalid-dep=yes \
    --open-mode=append --output="${work//%/%%}/merge.log" /dev/stdin \
    "$tool" merge "$work/*-of-$shards" --out "$out" $overwrite <<'JOB'
#!/usr/bin/env bash
exec "$@"
JOB
)
echo "Shards are job ${array%%;*} and the merge is job ${merge%%;*}. Logs are in $work."
