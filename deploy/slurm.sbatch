#!/bin/bash
# One run on the nodes of a Slurm job. docs/own-machines.md goes through it.
# By hand: name your Python below, or let `tiltyard cluster init slurm` do it.
#   sbatch --nodes 8 tiltyard.sbatch train experiment.toml --games 1000000
# Repeat the command to resume a run that has reached the time limit.
#SBATCH --job-name=tiltyard
#SBATCH --nodes=2
#SBATCH --time=04:00:00
# Whole nodes, because symmetric-run ends every Ray of yours on them.
#SBATCH --exclusive
set -euo pipefail

python=CHANGE-ME # every node must see it at this path
PATH=$(dirname "$python"):$PATH
(($#)) || { echo "Name a command, as in: sbatch tiltyard.sbatch train experiment.toml" >&2; exit 2; }

# This script runs on the first node, which becomes the head.
address=$(getent ahostsv4 "$(hostname)" | awk '$1 !~ /^127\./ && !found++ { print $1 }') || true
address=${address:-$(hostname -I | awk '{ print $1 }')}:$((20000 + SLURM_JOB_ID % 10000))

# Ray gets a home of its own. Without this file there, it asks the metadata addresses of three clouds.
scratch=$(mktemp -d "$PWD/.tiltyard-job-XXXXXX")
trap 'rm -rf "$scratch"' EXIT
echo '{}' >"$scratch/ray_bootstrap_config.yaml"
export TILTYARD_USERS_HOME=$HOME XDG_CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache}
export PYTHONUSERBASE=${PYTHONUSERBASE:-$HOME/.local}

# Other people share this network, so Ray needs a token.
RAY_AUTH_TOKEN=$("$python" -c "import secrets; print(secrets.token_hex(32))")
export RAY_AUTH_TOKEN RAY_AUTH_MODE=token RAY_ADDRESS=$address RAY_TMPDIR=/tmp/tiltyard-$SLURM_JOB_ID
export RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=off RAY_worker_niceness=0
export RAY_SYMMETRIC_RUN_CLUSTER_WAIT_TIMEOUT=600

# symmetric-run succeeds even if Ray does not start, so the command's status goes by a file.
# --wait ends the other nodes soon after the head.
# shellcheck disable=SC2016
srun --ntasks-per-node=1 --wait=5 --cpu-bind=none env HOME="$scratch" \
    ray symmetric-run --address "$address" --min-nodes "$SLURM_JOB_NUM_NODES" -- \
    sh -c 'status=$HOME/status HOME=$TILTYARD_USERS_HOME; "$@"; echo $? >"$status"' sh \
    "$python" -m tiltyard.cli "$@" --address "$address" || true
exit "$(cat "$scratch/status" 2>/dev/null || echo 1)"
