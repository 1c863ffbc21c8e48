#!/usr/bin/env bash
# Runs submit.sh on a real one-node Slurm, requeues a task part-way, and compares the bytes with one run's.
# For Debian, as root. It installs Slurm and MUNGE, and starts them on loopback in a scratch folder.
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

cat >"night sweep.toml" <<'TOML'
[run]
seeds = 150000
[economy]
minutes = 30
[sweep]
"economy.harvesters" = [6, 12]
TOML
wait_until node_is_up
"$submit" "night sweep.toml" 3 cluster --set economy.capacity=300
wait_until test -s cluster.shards/1-of-3/checkpoints.partial
scontrol requeue "$(squeue --noheader --name=balance-sim --format=%F | head -n 1)_1"
wait_until queue_is_empty

grep Resuming cluster.shards/1.log
"$BALANCE_SIM" run "night sweep.toml" --set economy.capacity=300 --out single
diff --recursive single cluster
echo "The cluster's results are the bytes of a single run."
