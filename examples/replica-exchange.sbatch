#!/bin/bash
# Temperature replica exchange under Slurm, in pieces that fit the queue. Each of the directories
# replica00, replica01... holds an md.tpr, by rising temperature. Submit it again to continue.
#SBATCH --job-name=replica-exchange
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=16
#SBATCH --time=24:00:00
set -euo pipefail

# One task on each node is enough: it runs its share of the replicas on all of that node's GPUs.
# Give it a core for each of them. With --kill-on-bad-exit, a rank that dies ends the job.
srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit \
    halyard mdrun -multidir replica?? -deffnm md -replex 1000 -cpi -maxh 23.8
