"""Starts the program on MPI ranks, with the launcher that MPIEXEC names."""

import os
import unittest

from harness import MDRUN, Case

MPIEXEC = os.environ.get("MPIEXEC", "")
needs_mpi = unittest.skipUnless(MPIEXEC, "built without MPI")

# Open MPI's own switches, for containers with few cores and only a root account.
os.environ["OMPI_ALLOW_RUN_AS_ROOT"] = os.environ["OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"] = "1"
os.environ["OMPI_MCA_rmaps_base_oversubscribe"] = "1"
os.environ["PRTE_MCA_rmaps_default_mapping_policy"] = ":oversubscribe"
os.environ["OMPI_MCA_mpi_yield_when_idle"] = "1"
os.environ["OMPI_MCA_btl"] = "self,vader"


def ranks(count: int) -> tuple[str, ...]:
    """MPI libraries keep memory to the end, in plug-ins that are gone by then."""
    return ("env", "ASAN_OPTIONS=detect_leaks=0", MPIEXEC, "-n", str(count))


def on_ranks(case: Case, count: int, args: str, status: int = 0) -> str:
    return case.execute([*ranks(count), *MDRUN, *case.splitting, *args.split()], status)
