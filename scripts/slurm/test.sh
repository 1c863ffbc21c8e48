#!/usr/bin/env bash
# Runs submit.sh on a real one-node Slurm, and compares each result with that of a single run.
# For Debian, as root. It installs Slurm and MUNGE, and starts them on loopback in a scratch folder.
# BALANCE_SIM names an executable to test. SEEDS shortens the first sweep, for one that is not optimised.
set -euo pipefail
cd "$(dirname "$0")/../.."

if ! command -v slurmctld >/dev/null || ! command -v munged >/dev/null; then
    apt-get update
    apt-get install -y --no-install-recommends slurm-wlm munge
fi
if [[ -z ${BALANCE_SIM:-} ]]; then
    cargo build --release --locked
    export BALANCE_SIM=$PWD/target/release/balance-sim
fi
submit=$PWD/scripts/slurm/submit.sh

scratch=$(mktemp -d)
stop() {
    scancel --user="$(id -u)" 2>/dev/null || true
    for daemon in slurmd slurmctld munged; do
        kill "$(cat "$scratch/$daemon.pid" 2>/dev/null)" 2>/dev/null || true
    done
    sleep 1
    rm -rf "$scratch"
}
export SLURM_CONF=$scratch/slurm.conf
trap stop EXIT
chmod 755 "$scratch"
cd "$scratch"
mkdir state spool

# Short-lived credentials and an eager scheduler bring a requeued task back in seconds, not minutes.
cat >slurm.conf <<CONF
ClusterName=local
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$scratch/munge.sock,cred_expire=5
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
MaxArraySize=4
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes=localhost Default=YES
CONF
mungekey --create --keyfile="$scratch/munge.key"
munged --socket="$scratch/munge.sock" --key-file="$scratch/munge.key" --pid-file="$scratch/munged.pid" \
    --log-file="$scratch/munged.log" --seed-file="$scratch/munged.seed" --origin=127.0.0.1
slurmctld -L "$scratch/slurmctld.log"
slurmd -N localhost -L "$scratch/slurmd.log"

wait_until() {
    for _ in $(seq 1800); do
        if "$@"; then return; fi
        sleep 0.1
    done
    echo "gave up waiting for: $*" >&2
    tail -n 20 ./*.log ./*.shards/*.log >&2
    exit 1
}
node_is_up() { [[ $(sinfo --noheader --format=%t) == idle ]]; }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }

wait_until node_is_up

echo "== A task that is requeued resumes"
cat >"night sweep.toml" <<'TOML'
[economy]
minutes = 30
[sweep]
"economy.harvesters" = [6, 12]
TOML
night=(--set economy.capacity=300 --seeds "${SEEDS:-150000}")
"$submit" "night sweep.toml" 3 cluster "${night[@]}" --threads 1 --overwrite
wait_until test -s cluster.shards/1-of-3/checkpoints.partial
scontrol requeue "$(squeue --noheader --name=balance-sim --format=%F | head -n 1)_1"
wait_until queue_is_empty
grep Resuming cluster.shards/1.log
"$BALANCE_SIM" run "night sweep.toml" "${night[@]}" --out single --quiet
diff --recursive --exclude=stored-matches.bin single cluster

echo "== With more shards than an array may have, submitting again plays only what an outside program missed"
printf '[run]\nseeds = 1000\n[external]\n' >game.toml
cat >game.py <<'PYTHON'
import json, sys
for line in sys.stdin:
    seed = json.loads(line)["seed"]
    with open("requests.log", "a") as log:
        log.write(line)
    print(json.dumps({"score": seed % 7}), flush=True)
PYTHON
# A file in the place of the last shard's folder makes its task fail.
mkdir outside.shards
touch outside.shards/5-of-5
"$submit" game.toml 5 outside -- python3 game.py
wait_until queue_is_empty
test ! -e outside
rm outside.shards/5-of-5 requests.log
"$submit" game.toml 5 outside -- python3 game.py
wait_until queue_is_empty
requests=$(wc -l <requests.log)
echo "The missing shard has 200 matches. With the dry run and the spot checks, the game was asked for $requests."
((requests >= 200 && requests < 400))
"$BALANCE_SIM" run game.toml --out outside-single -- python3 game.py
for table in matches summary stats; do cmp "outside-single/$table.csv" "outside/$table.csv"; done

echo "== Failed matches do not cancel the merge"
sed 's/seed % 7/1000 % (seed - 500)/' game.py >crashing.py
"$submit" game.toml 3 crashing -- python3 crashing.py
wait_until queue_is_empty
grep -q ZeroDivisionError crashing/failures.csv

echo "The cluster's results are those of single runs."
