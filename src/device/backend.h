/* What a back end implements, and the objects that it shares with the code common to all three.
 * The common code checks arguments, owns the structs and keeps errors; a back end calls its API. */
#ifndef HY_DEVICE_BACKEND_H
#define HY_DEVICE_BACKEND_H

#include "device/cache.h"
#include "device/device.h"
#include "device/source.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct hy_pinned {
    struct hy_pinned *next;
    void *host;
    size_t bytes;
    void *native;
} hy_pinned;

/* One kernel file, compiled with one set of defines. */
typedef struct hy_program {
    struct hy_program *next;
    hy_device *dev;
    const hy_source *source;
    char *defines;
    pthread_mutex_t lock; /* Held while compiling, and for `kernels`. */
    void *native;
    hy_kernel *kernels;
} hy_program;

/* Sizes and offsets are in bytes, and are never out of range; sizes are never zero. */
typedef struct {
    void (*close)(hy_device *dev);                       /* Optional. */
    void (*reach_peer)(hy_device *dev, hy_device *peer); /* Optional. */
    void (*make_current)(hy_device *dev);                /* Optional. */

    hy_status (*stream_create)(hy_stream *stream, bool urgent, hy_error *err);
    hy_status (*stream_adopt)(hy_stream *stream, hy_error *err); /* Optional. */
    void (*stream_destroy)(hy_stream *stream);
    hy_status (*stream_wait)(hy_stream *stream, hy_error *err);
    hy_status (*stream_await)(hy_stream *stream, hy_event *event, hy_error *err);

    hy_status (*event_record)(hy_event *event, hy_stream *stream, hy_error *err);
    hy_status (*event_wait)(hy_event *event, hy_error *err);
    hy_status (*event_seconds)(hy_event *start, hy_event *end, double *seconds, hy_error *err);
    void (*event_destroy)(hy_event *event);

    /* With a stream, these are ordered on it and do not wait for the device. */
    hy_status (*mem_alloc)(hy_mem *mem, size_t bytes, hy_stream *stream, hy_error *err);
    void (*mem_free)(hy_mem *mem, hy_stream *stream);
    hy_status (*mem_measure)(hy_mem *mem, hy_error *err); /* Optional: sets an adopted size. */
    hy_status (*write)(hy_stream *stream, hy_mem *mem, size_t offset, const void *host,
                       size_t bytes, hy_error *err);
    /* Optional: for where `write` would still need unpinned memory after it returns. */
    hy_status (*write_copy)(hy_stream *stream, hy_mem *mem, const void *host, size_t bytes,
                            hy_error *err);
    hy_status (*read)(hy_stream *stream, const hy_mem *mem, size_t offset, void *host, size_t bytes,
                      hy_error *err);
    hy_status (*copy)(hy_stream *stream, hy_mem *to, size_t to_offset, const hy_mem *from,
                      size_t from_offset, size_t bytes, hy_error *err);
    hy_status (*clear)(hy_stream *stream, hy_mem *mem, size_t offset, size_t bytes, hy_error *err);
    hy_status (*pinned_alloc)(hy_device *dev, hy_pinned *pinned, hy_error *err);
    void (*pinned_free)(hy_device *dev, hy_pinned *pinned);

    /* NULL on the host. `build` and `load` set program->native; `binary` may be NULL. */
    hy_status (*program_build)(hy_program *program, const char *text, hy_blob *binary,
                               hy_error *err);
    hy_status (*program_load)(hy_program *program, hy_blob binary, hy_error *err);
    void (*program_destroy)(hy_program *program);

    hy_status (*kernel_create)(hy_kernel *kernel, hy_error *err);
    void (*kernel_destroy)(hy_kernel *kernel); /* Optional. */
    hy_status (*launch)(hy_stream *stream, hy_kernel *kernel, const hy_grid *grid,
                        const hy_arg *args, int count, hy_error *err);

    /* NULL where sequences replay plainly. */
    hy_status (*graph_create)(hy_stream *stream, hy_record_fn *record, void *context, void **graph,
                              hy_error *err);
    hy_status (*graph_launch)(hy_stream *stream, void *graph, hy_error *err);
    void (*graph_destroy)(hy_device *dev, void *graph);
    bool (*is_recording)(hy_stream *stream);
    /* In a recording, later work on the stream need not follow its earlier work. May be NULL. */
    hy_status (*stream_detach)(hy_stream *stream, hy_error *err);
} hy_backend_ops;

enum { HY_MAX_PROFILE_ENTRIES = 256 };

struct hy_device {
    hy_backend_ops ops;
    void *state; /* The back end's; freed with the device. */
    hy_device_info info;
    size_t subgroup_bytes; /* Local memory that HY_SUBGROUP takes, beyond info.local_bytes. */
    bool caches_binaries;
    char compiler[256]; /* Tells compilers apart, for the disk cache. */
    char notes[sizeof((hy_device_list *)0)->notes];
    hy_stream *transfers; /* For the copies and clears that return when done. */
    int simulations;      /* See hy_device_simulations; 0 until it is set. */
    atomic_size_t bytes_in_use;
    atomic_bool profiling;

    pthread_mutex_t lock; /* For the rest. */
    hy_program *programs;
    hy_pinned *pinned;
    int profile_count;
    hy_profile_entry profile[HY_MAX_PROFILE_ENTRIES];
};

struct hy_stream {
    hy_device *dev;
    void *native;
    bool adopted;
    bool out_of_order; /* OpenCL */
    bool keeps_events; /* OpenCL */
    void *last_event;  /* OpenCL, if it keeps events */
    hy_error error;
};

struct hy_event {
    hy_device *dev;
    void *native;
    bool timed, recorded;
    double time;    /* Host */
    hy_error error; /* That of the stream that it was recorded on. */
};

struct hy_mem {
    hy_device *dev;
    void *native;
    size_t bytes;
    hy_mem_place within; /* OpenCL: where an adopted sub-buffer lies. */
    bool adopted;
    bool pooled; /* CUDA */
};

struct hy_kernel {
    hy_kernel *next;
    hy_program *program;
    char *name;
    void *native;
    size_t local_bytes;   /* Declared with HY_SHARED. */
    int max_group_size;   /* The device's, unless the back end lowers it. */
    int parameter_count;  /* Negative if the driver cannot tell. */
    pthread_mutex_t lock; /* OpenCL, whose kernels hold their arguments. */
    bool may_take_local;  /* OpenCL: its last parameter may be HY_DYNAMIC_SHARED_PARAM. */
    void *latest_run;     /* PoCL: its event, or NULL. */

    /* CUDA */
    size_t parameter_bytes[HY_MAX_ARGUMENTS];
    bool starts_early;
    atomic_bool allowed_large_local, has_common_split;
};

/* A device that fails to open is closed all the same.
 * Counts are of the devices present, working or not; `why` explains a zero, or is left alone when
 * there is no sign of a GPU. */
hy_status hy_host_open(hy_device *dev, int threads, hy_error *err);
hy_status hy_dry_open(hy_device *dev, hy_error *err);
int hy_cuda_count(hy_error *why);
hy_status hy_cuda_describe(int index, hy_device_info *info, hy_error *err);
hy_status hy_cuda_open(hy_device *dev, int index, hy_error *err);
hy_status hy_cuda_adopt(hy_device *dev, void *context, hy_error *err);
int hy_opencl_count(hy_error *why);
hy_status hy_opencl_describe(int index, hy_device_info *info, hy_error *err);
hy_status hy_opencl_open(hy_device *dev, int index, hy_error *err);
hy_status hy_opencl_adopt(hy_device *dev, void *context, void *device, hy_error *err);
hy_status hy_opencl_adopt_queue(hy_device *dev, void *queue, hy_error *err);
void hy_host_describe(int threads, hy_device_info *info);

void hy_programs_destroy(hy_device *dev);

/* As ops->launch, but waits for the kernel and adds its time to the profile. */
hy_status hy_profile_launch(hy_stream *stream, hy_kernel *kernel, const hy_grid *grid,
                            const hy_arg *args, int count, hy_error *err);

#endif
