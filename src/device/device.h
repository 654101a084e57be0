/* The device layer: one interface over CUDA, OpenCL and the host's threads.
 *
 * Calls that only queue work return nothing. The first one that fails marks its stream, later ones
 * on that stream do nothing, and hy_stream_status or hy_stream_wait returns the error, which names
 * the operation. A device may be used from many threads; a stream by one thread at a time. On the
 * host, queued work runs at once. Every destroy function accepts NULL.
 */
#ifndef HY_DEVICE_H
#define HY_DEVICE_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct hy_device hy_device;
typedef struct hy_stream hy_stream;
typedef struct hy_event hy_event;
typedef struct hy_mem hy_mem;
typedef struct hy_kernel hy_kernel;
typedef struct hy_sequence hy_sequence;

/* Devices */

typedef enum { HY_BACKEND_HOST, HY_BACKEND_CUDA, HY_BACKEND_OPENCL } hy_backend;

typedef struct {
    hy_backend backend;
    char spec[24]; /* "cpu", "cuda:0", "opencl:1" */
    char name[128];
    char vendor[64];
    char driver[128];
    char compiler[64]; /* Of kernels: "NVRTC 13.0", "OpenCL C 1.2" */
    bool is_gpu;
    bool has_double;
    bool has_int64_atomics;
    bool native_subgroups;      /* In every kernel. See "Subgroups" in dialect.h. */
    bool early_starts;          /* See "Early start" there. */
    bool has_wgmma;             /* Hopper's warp-group matrix instructions compile. */
    bool relax_group_size;      /* Kernels are compiled without their required group size. */
    bool debug;                 /* HALYARD_DEBUG=1: HY_DEBUG is 1 in kernels. */
    int nvidia_arch;            /* 90 for compute capability 9.0, through either API; else 0. */
    int compute_units;          /* Threads, on the host. */
    int max_group_size;         /* 1 on the host. */
    size_t local_bytes;         /* Most HY_SHARED memory a kernel may declare. */
    size_t dynamic_local_bytes; /* Most it may have through hy_grid.local_bytes. */
    size_t bonus_local_bytes;   /* More, for a kernel without subgroups; 0 until opened. */
    size_t global_bytes;
} hy_device_info;

/* Every device that works, best first. `notes` says why a GPU that is present is not among them, or
 * cannot run simulations. */
typedef struct {
    int count;
    hy_device_info device[64];
    char notes[512];
} hy_device_list;

void hy_device_enumerate(hy_device_list *list);

/* Fails, and says why, if the device lacks what simulations need. The BLAS needs less. */
hy_status hy_device_check_for_dynamics(const hy_device_info *info, hy_error *err);

/* spec is "cpu", "cuda[:N]" or "opencl[:N]"; NULL picks the first that can run simulations of
 * CUDA's GPUs, OpenCL's GPUs and the CPU. host_threads applies to the CPU; 0 picks what the process
 * may use. */
hy_status hy_device_open(const char *spec, int host_threads, hy_device **out, hy_error *err);
/* A stand-in for a GPU, which needs none: it keeps account of memory, and runs no kernel. */
hy_status hy_device_open_dry(hy_device **out, hy_error *err);
/* Wrap a caller's cl_context and cl_device_id (both retained), those of its cl_command_queue, or
 * its CUcontext (NULL for the current one). */
hy_status hy_device_adopt_opencl(void *context, void *device, hy_device **out, hy_error *err);
hy_status hy_device_adopt_opencl_queue(void *queue, hy_device **out, hy_error *err);
hy_status hy_device_adopt_cuda(void *context, hy_device **out, hy_error *err);
void hy_device_close(hy_device *dev);

const hy_device_info *hy_device_describe(const hy_device *dev);
/* Whether a kernel that waits on memory is best kept to a part of each compute unit, beside one of
 * another stream that computes. That needs cheap launches, and is not so while profiling. */
bool hy_device_interleaves(const hy_device *dev);
/* How many simulations run on the device at once: 1, unless that was set before they were made. */
int hy_device_simulations(const hy_device *dev);
void hy_device_set_simulations(hy_device *dev, int count);
/* Why hy_device_open(NULL) passed over a GPU, or "". */
const char *hy_device_notes(const hy_device *dev);
size_t hy_device_bytes_in_use(const hy_device *dev);
/* A stream of one CUDA device may await another's events, and copy from its memory. This lets such
 * copies go straight from `peer`, where the hardware can do that. */
void hy_device_reach_peer(hy_device *dev, hy_device *peer);
/* Makes a CUDA device's context the calling thread's, for other libraries that use its memory. */
void hy_device_make_current(hy_device *dev);
/* OpenCL only, while no other thread uses the device: releases the pooled memory, and returns how
 * many programs and queues of the context the device still holds. */
int hy_device_trim_opencl(hy_device *dev);

/* Streams and events */

/* Work on an urgent stream is scheduled ahead of other streams' where the device can do that. */
hy_status hy_stream_create(hy_device *dev, bool urgent, hy_stream **out, hy_error *err);
/* Wraps a caller's cl_command_queue or CUstream, and refuses one of another context or device;
 * cheap enough to do for each call. Work queued through the wrapper runs in order, on an
 * out-of-order queue too. */
hy_status hy_stream_adopt(hy_device *dev, void *native, hy_stream **out, hy_error *err);
/* Does not wait for queued work. */
void hy_stream_destroy(hy_stream *stream);
hy_device *hy_stream_device(const hy_stream *stream);
/* The cl_command_queue or the CUstream. */
void *hy_stream_native(const hy_stream *stream);
hy_status hy_stream_status(const hy_stream *stream, hy_error *err);
hy_status hy_stream_wait(hy_stream *stream, hy_error *err);
/* OpenCL only: from now on each command gets a cl_event, which makes queuing it slower. */
void hy_stream_keep_opencl_events(hy_stream *stream);
/* OpenCL only: a cl_event that completes with the work queued so far; the last command's own, if it
 * has one. The caller releases it. */
hy_status hy_stream_opencl_event(hy_stream *stream, void **event, hy_error *err);

hy_status hy_event_create(hy_device *dev, bool timed, hy_event **out, hy_error *err);
void hy_event_destroy(hy_event *event);
void hy_event_record(hy_event *event, hy_stream *stream);
/* Later work on the stream starts after the event's latest record. */
void hy_stream_await(hy_stream *stream, hy_event *event);
/* The same, where that record itself follows all of the stream's work so far, as a fork does after
 * a join. Only then can a recorded kernel on the stream start early. */
void hy_stream_fork(hy_stream *stream, hy_event *event);
hy_status hy_event_wait(hy_event *event, hy_error *err);
/* Waits for `end`. Both must be timed. */
hy_status hy_event_seconds(hy_event *start, hy_event *end, double *seconds, hy_error *err);

/* Device memory. Counts and offsets are in elements, and are checked against the size. */

/* `type` is never read; it only carries T. A zeroed buffer is empty. */
#define HY_BUFFER(T)                                                                               \
    union {                                                                                        \
        hy_mem *mem;                                                                               \
        T *type;                                                                                   \
    }

typedef HY_BUFFER(int32_t) hy_int_buffer;
typedef HY_BUFFER(uint32_t) hy_uint_buffer;
typedef HY_BUFFER(int64_t) hy_long_buffer;
typedef HY_BUFFER(float) hy_float_buffer;
typedef HY_BUFFER(double) hy_double_buffer;

/* Zeroed on return. A count of zero succeeds. Frees what *mem held before. */
hy_status hy_mem_alloc(hy_device *dev, hy_mem **mem, size_t count, size_t size, hy_error *err);
/* Keeps *mem if it is large enough; else as hy_mem_alloc, with slack. Contents are not kept. */
hy_status hy_mem_reserve(hy_device *dev, hy_mem **mem, size_t count, size_t size, hy_error *err);
/* Uninitialised memory for work on one stream, taken without waiting for the device. */
hy_status hy_mem_alloc_async(hy_stream *stream, hy_mem **mem, size_t bytes, hy_error *err);
/* The same, filled from ordinary host memory, which the caller may free on return. */
hy_status hy_mem_from_async(hy_stream *stream, hy_mem **mem, const void *host, size_t bytes,
                            hy_error *err);
/* Gives it back once the work queued so far is done, without waiting for that. */
void hy_mem_free_async(hy_stream *stream, hy_mem *mem);
/* Wraps a caller's cl_mem, CUdeviceptr or host pointer, without owning it. The size is what the
 * driver knows, and is unlimited on the host. */
hy_status hy_mem_adopt(hy_device *dev, void *native, hy_mem **out, hy_error *err);
void hy_mem_free(hy_mem *mem);
size_t hy_mem_bytes(const hy_mem *mem);
/* The cl_mem or the CUdeviceptr; on the host, the memory itself. NULL for NULL. */
void *hy_mem_native(const hy_mem *mem);

/* Where memory starts. Two hy_mem of one device share bytes only if they have the same `space`: the
 * buffer that an OpenCL sub-buffer is part of, and NULL for addresses. */
typedef struct {
    const void *space;
    int64_t start;
} hy_mem_place;

hy_mem_place hy_mem_locate(const hy_mem *mem);

/* These return when the copy is done. They are not ordered against work still queued on streams. */
hy_status hy_mem_write(hy_mem *mem, size_t offset, const void *host, size_t count, size_t size,
                       hy_error *err);
hy_status hy_mem_read(const hy_mem *mem, size_t offset, void *host, size_t count, size_t size,
                      hy_error *err);
/* The same, after the work on a stream, unless that is NULL. The two above share one queue among
 * all of a device's users, which a GPU may hold up behind any of their work. */
hy_status hy_mem_write_on(hy_stream *stream, hy_mem *mem, size_t offset, const void *host,
                          size_t count, size_t size, hy_error *err);
hy_status hy_mem_read_on(hy_stream *stream, const hy_mem *mem, size_t offset, void *host,
                         size_t count, size_t size, hy_error *err);

/* `host` must lie in memory from hy_pinned_alloc; that is checked. */
void hy_mem_write_async(hy_stream *stream, hy_mem *mem, size_t offset, const void *host,
                        size_t count, size_t size);
void hy_mem_read_async(hy_stream *stream, const hy_mem *mem, size_t offset, void *host,
                       size_t count, size_t size);
void hy_mem_copy_async(hy_stream *stream, hy_mem *to, size_t to_offset, const hy_mem *from,
                       size_t from_offset, size_t count, size_t size);
void hy_mem_clear_async(hy_stream *stream, hy_mem *mem, size_t offset, size_t count, size_t size);

/* Zeroed. NULL on failure, with err set. */
void *hy_pinned_alloc(hy_device *dev, size_t count, size_t size, hy_error *err);
void hy_pinned_free(hy_device *dev, void *host);

/* The unevaluated subtraction demands matching pointer types. */
#define HY_ELEMENT(buf, host) (0 * sizeof((host) - (buf)->type) + sizeof *(buf)->type)

#define HY_ALLOC(dev, buf, count, err)                                                             \
    hy_mem_alloc(dev, &(buf)->mem, count, sizeof *(buf)->type, err)
#define HY_RESERVE(dev, buf, count, err)                                                           \
    hy_mem_reserve(dev, &(buf)->mem, count, sizeof *(buf)->type, err)
#define HY_FREE(buf) (hy_mem_free((buf)->mem), (buf)->mem = NULL)
#define HY_LENGTH(buf) (hy_mem_bytes((buf)->mem) / sizeof *(buf)->type)
/* On the host device only: the elements themselves. */
#define HY_HOST(buf) ((__typeof__((buf)->type))hy_mem_native((buf)->mem))
#define HY_UPLOAD(buf, host, count, err)                                                           \
    hy_mem_write((buf)->mem, 0, host, count, HY_ELEMENT(buf, host), err)
#define HY_DOWNLOAD(buf, host, count, err)                                                         \
    hy_mem_read((buf)->mem, 0, host, count, HY_ELEMENT(buf, host), err)
#define HY_UPLOAD_ON(stream, buf, host, count, err)                                                \
    hy_mem_write_on(stream, (buf)->mem, 0, host, count, HY_ELEMENT(buf, host), err)
#define HY_DOWNLOAD_ON(stream, buf, host, count, err)                                              \
    hy_mem_read_on(stream, (buf)->mem, 0, host, count, HY_ELEMENT(buf, host), err)
/* Allocates and uploads. */
hy_status hy_mem_from(hy_device *dev, hy_mem **mem, const void *host, size_t count, size_t size,
                      hy_error *err);
#define HY_ALLOC_FROM(dev, buf, host, count, err)                                                  \
    hy_mem_from(dev, &(buf)->mem, host, count, HY_ELEMENT(buf, host), err)
#define HY_UPLOAD_ASYNC(stream, buf, offset, host, count)                                          \
    hy_mem_write_async(stream, (buf)->mem, offset, host, count, HY_ELEMENT(buf, host))
#define HY_DOWNLOAD_ASYNC(stream, buf, offset, host, count)                                        \
    hy_mem_read_async(stream, (buf)->mem, offset, host, count, HY_ELEMENT(buf, host))
#define HY_COPY_ASYNC(stream, to, from, count)                                                     \
    hy_mem_copy_async(stream, (to)->mem, 0, (from)->mem, 0, count, HY_ELEMENT(to, (from)->type))
#define HY_CLEAR_ASYNC(stream, buf, offset, count)                                                 \
    hy_mem_clear_async(stream, (buf)->mem, offset, count, sizeof *(buf)->type)
#define HY_NEW_PINNED(dev, pointer, count, err)                                                    \
    ((*(pointer) = hy_pinned_alloc(dev, count, sizeof **(pointer), err)) ? HY_OK : HY_NO_MEMORY)

/* Kernels */

/* A kernel file, embedded by the build with its includes resolved. For x/name.cl the build defines
 * hy_source_name; declare it with HY_SOURCE(name). */
typedef struct hy_source hy_source;
#define HY_SOURCE(name) extern const hy_source hy_source_##name

/* Compiles the file, or takes it from the device's memory or the disk cache. `defines` is
 * "NAME=value NAME=value ...", or NULL; the host ignores it. The device owns the kernel. */
hy_status hy_kernel_get(hy_device *dev, const hy_source *source, const char *name,
                        const char *defines, hy_kernel **out, hy_error *err);
/* The most work-items in a group of this kernel. A driver may allow fewer than the device's limit,
 * as when the kernel needs many registers. */
int hy_kernel_max_group_size(const hy_kernel *kernel);

typedef struct {
    size_t groups[3];   /* A zero in [1] or [2] means 1; a zero in [0] launches nothing. */
    int group_size[3];  /* A zero means 1. The host always runs groups of one work-item. */
    size_t local_bytes; /* For HY_DYNAMIC_SHARED. */
    /* The kernel is also right if each group is a smaller power of two, of whole subgroups. The
     * launch then cuts group_size[0] to the kernel's limit, and keeps the number of groups. */
    bool may_shrink;
    /* No early start, as the previous kernel may write what this one reads before it waits. */
    bool starts_late;
} hy_grid;

/* Enough groups of group_size for a kernel that walks `items` with HY_FOR_EACH; on the host, one
 * group for each thread that the work can keep busy. The groups may shrink. */
hy_grid hy_grid_for(const hy_device *dev, size_t items, int group_size);

typedef struct {
    const hy_mem *mem; /* For a pointer parameter; NULL passes a null pointer. */
    const void *value; /* For any other; copied at the launch. */
    size_t size;
} hy_arg;

#define HY_BUF(buf) ((hy_arg){.mem = (buf).mem})
#define HY_MEM(memory) ((hy_arg){.mem = (memory)})
#define HY_VAL(lvalue) ((hy_arg){.value = &(lvalue), .size = sizeof(lvalue)})
#define HY_INT(x) ((hy_arg){.value = &(int32_t){x}, .size = sizeof(int32_t)})
#define HY_LONG(x) ((hy_arg){.value = &(int64_t){x}, .size = sizeof(int64_t)})
#define HY_FLOAT(x) ((hy_arg){.value = &(float){x}, .size = sizeof(float)})

void hy_launch(hy_stream *stream, hy_kernel *kernel, hy_grid grid, const hy_arg *args, int count);

#define HY_LAUNCH(stream, kernel, grid, ...)                                                       \
    hy_launch(stream, kernel, grid, (const hy_arg[]){__VA_ARGS__},                                 \
              (int)(sizeof((const hy_arg[]){__VA_ARGS__}) / sizeof(hy_arg)))

/* Recorded sequences: a CUDA graph, or a plain replay elsewhere. */

typedef void hy_record_fn(void *context);

/* `record` queues launches, clears and asynchronous copies on `stream`, and on other streams that
 * fork from it and join it again through events. CUDA calls it once, now, and runs nothing; the
 * other back ends call it at each replay. So it must queue the same work whenever it is called,
 * and `context` must outlive the sequence. */
hy_status hy_sequence_create(hy_stream *stream, hy_record_fn *record, void *context,
                             hy_sequence **out, hy_error *err);
void hy_sequence_replay(hy_sequence *sequence, hy_stream *stream);
void hy_sequence_destroy(hy_sequence *sequence);

/* Profiling: while it is on, each launch is timed alone, and sequences replay plainly. */

typedef struct {
    const char *name; /* The kernel's, or that of a host phase. */
    int64_t calls;
    double seconds;
} hy_profile_entry;

void hy_profile_enable(hy_device *dev, bool on);
/* Counts host-shaped code beside the kernels. `name` must outlive the device. */
void hy_profile_add(hy_device *dev, const char *name, double seconds);
/* Returns how many entries it wrote. */
int hy_profile_read(hy_device *dev, hy_profile_entry *entries, int capacity);

#endif
