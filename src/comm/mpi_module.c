#include "comm/mpi_module.h"

#include "base/alloc.h"

#include <mpi.h>
#include <time.h>

/* MPI is global to a process, and so are these. */
static MPI_Comm leaders, of_simulation;

static bool start(int *rank, int *rank_count)
{
    int provided;

    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    MPI_Comm_size(MPI_COMM_WORLD, rank_count);
    leaders = MPI_COMM_WORLD;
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

/* MPI counts in an int, so a long message goes in pieces, one of each message at a time. */
static void exchange(const hy_comm *comm, const hy_message *out, const hy_message *in)
{
    const size_t piece = (size_t)1 << 30;
    MPI_Request requests[2 * HY_MAX_RANKS];
    int count = 1;

    for (size_t done = 0; count > 0; done += piece) {
        count = 0;
        for (int rank = 0; rank < comm->count; rank++)
            if (in[rank].bytes > done)
                MPI_Irecv((char *)in[rank].data + done, (int)HY_MIN(in[rank].bytes - done, piece),
                          MPI_BYTE, rank, 0, of_simulation, &requests[count++]);
        for (int rank = 0; rank < comm->count; rank++)
            if (out[rank].bytes > done)
                MPI_Isend((char *)out[rank].data + done, (int)HY_MIN(out[rank].bytes - done, piece),
                          MPI_BYTE, rank, 0, of_simulation, &requests[count++]);
        MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    }
}

static int ranks_on_machine(MPI_Comm among)
{
    MPI_Comm machine;
    int count;

    MPI_Comm_split_type(among, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &count);
    MPI_Comm_free(&machine);
    return count;
}

static hy_comm split(int simulation)
{
    hy_comm comm = {.exchange = exchange};

    MPI_Comm_split(MPI_COMM_WORLD, simulation, 0, &of_simulation);
    MPI_Comm_rank(of_simulation, &comm.rank);
    MPI_Comm_size(of_simulation, &comm.count);
    comm.on_one_machine = ranks_on_machine(of_simulation) == comm.count;
    MPI_Comm_split(MPI_COMM_WORLD, comm.rank == 0 ? 0 : MPI_UNDEFINED, 0, &leaders);
    return comm;
}

static void merge(void *data, size_t size)
{
    MPI_Allreduce(MPI_IN_PLACE, data, (int)size, MPI_BYTE, MPI_BOR, leaders);
}

static void transfer(const hy_transfer *transfers, int count, size_t size)
{
    MPI_Request requests[HY_MAX_TRANSFERS];

    for (int i = 0; i < count; i++) {
        const hy_transfer *t = &transfers[i];

        if (t->sends)
            MPI_Isend(t->data, (int)size, MPI_BYTE, t->rank, t->tag, leaders, &requests[i]);
        else
            MPI_Irecv(t->data, (int)size, MPI_BYTE, t->rank, t->tag, leaders, &requests[i]);
    }
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
}

HY_API const hy_mpi_calls hy_mpi_module = {start, finish, count_on_machine, split, merge, transfer};
