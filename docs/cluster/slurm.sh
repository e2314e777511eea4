#!/bin/sh
# Runs one experiment of ./experiments.conf as a Slurm job array, and merges its shards when all have ended:
#
#     sh slurm.sh EXPERIMENT SHARDS [SBATCH OPTION...]
#
# Every node must see this folder and rtslab (or $RTSLAB). To resume, submit it again.
set -eu
[ $# -ge 2 ] || { echo "usage: sh $0 EXPERIMENT SHARDS [SBATCH OPTION...]" >&2; exit 2; }
RTSLAB=$(command -v "${RTSLAB:-rtslab}") || { echo "rtslab is not in PATH; set RTSLAB to it" >&2; exit 1; }
export RTSLAB EXPERIMENT="$1" SHARDS="$2"
shift 2
mkdir -p "shards/$SHARDS"

array=$(sbatch --parsable --job-name=rtslab --array="1-$SHARDS" --output="shards/$SHARDS/%a.log" "$@" <<'JOB'
#!/bin/sh
exec "$RTSLAB" run --shard "$SLURM_ARRAY_TASK_ID/$SHARDS" --out "shards/$SHARDS/$SLURM_ARRAY_TASK_ID" \
    --jobs "$SLURM_CPUS_ON_NODE" -- "$EXPERIMENT"
JOB
)

# afterany, since a version that does not build fails its shard, whose other work is good.
# A shard that did not finish is refused by merge itself.
merge=$(sbatch --parsable --job-name=rtslab-merge --dependency="afterany:${array%%;*}" \
    --output="shards/$SHARDS/merge.log" "$@" <<'JOB'
#!/bin/sh
exec "$RTSLAB" merge --jobs "$SLURM_CPUS_ON_NODE" "out/$EXPERIMENT" "shards/$SHARDS"/*/"$EXPERIMENT"
JOB
)
echo "Job $array runs the shards; job $merge then writes out/$EXPERIMENT/report.html."
