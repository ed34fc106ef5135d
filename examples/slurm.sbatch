#!/bin/sh
# Converts a folder in 16 parts on a Slurm cluster. Submitting it again finishes what is missing.
# Usage: sbatch slurm.sbatch IN OUT
#SBATCH --job-name=texup
#SBATCH --array=1-16
#SBATCH --cpus-per-task=4
#SBATCH --mem=4G
exec texup upscale "$1" -o "$2" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT"
