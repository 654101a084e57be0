#include "comm/mpi_module.h"

#include "base/error.h"

#include <mpi.h>
#include <time.h>

static bool start(int *rank, int *rank_count)
{
    int provided;

    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    MPI_Comm_size(MPI_COMM_WORLD, rank_count);
    return provided >= MPI_THREAD_SERIALIZED;
}

/* MPI's own waits spin, and a rank may finish hours before the others. */
static void finish(void)
{
    MPI_Request request;
    int done = 0;

    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (MPI_Test(&request, &done, MPI_STATUS_IGNORE); !done;
         MPI_Test(&request, &done, MPI_STATUS_IGNORE))
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    MPI_Finalize();
}

static void count_on_machine(int count, int *before, int *total)
{
    MPI_Comm machine;

    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Scan(&count, before, 1, MPI_INT, MPI_SUM, machine);
    *before -= count;
    MPI_Allreduce(&count, total, 1, MPI_INT, MPI_SUM, machine);
    MPI_Comm_free(&machine);
}

static void merge(void *data, size_t size)
{
    MPI_Allreduce(MPI_IN_PLACE, data, (int)size, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
}

static void transfer(const hy_transfer *transfers, int count, size_t size)
{
    MPI_Request requests[HY_MAX_TRANSFERS];

    for (int i = 0; i < count; i++) {
        const hy_transfer *t = &transfers[i];

        if (t->sends)
            MPI_Isend(t->data, (int)size, MPI_BYTE, t->rank, t->tag, MPI_COMM_WORLD, &requests[i]);
        else
            MPI_Irecv(t->data, (int)size, MPI_BYTE, t->rank, t->tag, MPI_COMM_WORLD, &requests[i]);
    }
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
}

HY_API const hy_mpi_calls hy_mpi_module = {start, finish, count_on_machine, merge, transfer};
