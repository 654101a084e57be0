/* It is System V's. MPI's windows and POSIX's memory lie in /dev/shm, of which containers have only
 * 64 MB. */
#include "comm/common_memory.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/shm.h>

static hy_status fail(size_t bytes, hy_error *err)
{
    return hy_fail(err, HY_NO_MEMORY,
                   "the domains cannot share %.0f MB of memory (%s). Set HALYARD_TRANSPORT=host",
                   1e-6 * (double)bytes, strerror(errno));
}

static hy_status attach(size_t bytes, int id, char **out, hy_error *err)
{
    char *memory = shmat(id, NULL, 0);

    if ((intptr_t)memory == -1)
        return fail(bytes, err);
    *out = memory;
    return HY_OK;
}

/* The system frees it with its last user, however that ends. Until then Linux lets others attach.
 */
static hy_status make(size_t bytes, int *id, char **out, hy_error *err)
{
    *id = shmget(IPC_PRIVATE, bytes, IPC_CREAT | SHM_NORESERVE | 0600);
    if (*id < 0)
        return fail(bytes, err);

    const hy_status status = attach(bytes, *id, out, err);

    shmctl(*id, IPC_RMID, NULL);
    return status;
}

hy_status hy_common_memory_create(const hy_comm *comm, size_t bytes, char **out, hy_error *err)
{
    int id = -1;
    hy_status status = comm->rank == 0 ? make(bytes, &id, out, err) : HY_OK;

    hy_comm_broadcast(comm, &id, sizeof id);
    if (comm->rank > 0)
        status = attach(bytes, id, out, err);
    return hy_comm_first_failure(comm, status, err);
}

void hy_common_memory_release(char *memory)
{
    if (memory)
        shmdt(memory);
}
