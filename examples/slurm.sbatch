#!/bin/bash
# Halyard on several nodes under Slurm, in pieces that fit the queue. Submit it again to continue.
#   sbatch slurm.sbatch replicas   temperature replica exchange: each of the directories replica00,
#                                  replica01... holds an md.tpr, by rising temperature
#   sbatch slurm.sbatch domains    one large simulation, md.tpr, on all the GPUs
#SBATCH --job-name=halyard
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=4
#SBATCH --time=24:00:00
set -euo pipefail

# With --kill-on-bad-exit, a rank that dies ends the job.
launch=(srun --mpi=pmix --kill-on-bad-exit)

case ${1:-} in
replicas)
    # One task on each node runs its share of the replicas on all of that node's GPUs. Give it a
    # core for each replica.
    "${launch[@]}" --ntasks="$SLURM_JOB_NUM_NODES" --ntasks-per-node=1 --cpus-per-task=16 \
        halyard mdrun -multidir replica?? -deffnm md -replex 1000 -cpi -maxh 23.8
    ;;
domains)
    # One task for each GPU. With a CUDA-aware MPI library, export HALYARD_TRANSPORT=direct.
    "${launch[@]}" --cpus-per-task="$SLURM_CPUS_PER_TASK" halyard mdrun -deffnm md -cpi -maxh 23.8
    ;;
*)
    echo "usage: sbatch slurm.sbatch replicas|domains" >&2
    exit 1
    ;;
esac
