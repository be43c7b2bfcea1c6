#!/bin/sh
# Usage: slurm.sh SHARDS [SBATCH OPTIONS], in a project on a file system that the nodes share.
# Settings and gates go in mutabyte.toml.
set -eu
shards=$(($1))
shift
reports=mutabyte-report

# Compiles once, so that the shards do not all do it at the same time.
mutabyte list --report-dir "$reports" >/dev/null
rm -rf "$reports"/shard-*-of-*
mkdir -p "$reports"

sbatch --wait --job-name=mutabyte --array="1-$shards" --output="$reports/slurm-%a.log" "$@" \
    --wrap "mutabyte run --report-dir $reports --shard \$SLURM_ARRAY_TASK_ID/$shards" ||
    echo "A shard failed: see $reports/slurm-*.log." >&2
mutabyte merge --report-dir "$reports"
