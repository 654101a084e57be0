/* The host mesh's arrays, and the vector loops over them.
 *
 * A plane is the mesh at one x: [ny + order - 1][pitch] floats, where the rows and columns past ny
 * and nz are periodic copies, so that an atom's points never wrap. The spectrum is made of complex
 * vectors (`width` real parts, then as many imaginary ones) whose lanes run along y.
 */
#ifndef HY_MD_PME_HOST_WORK_H
#define HY_MD_PME_HOST_WORK_H

#include "base/simd_level.h"
#include "md/forces/pme/handover.h"
#include "md/forces/pme/host_mesh.h"

/* One thread's share of the work, and its scratch memory. */
typedef struct {
    int first_slot, end_slot; /* Whole vectors. */
    hy_mesh_range spread_planes, lines, back_planes;
    float *ring;  /* [order] planes that are being spread on; zero between steps */
    float *waves; /* A plane of the spectrum; only with domains, whose messages hold the planes. */
    float *line;  /* Complex vectors: [3][line_room] */
    double results[HY_WAVE_RESULTS];
} hy_host_part;

/* A plane, a column and a part are each one thread's at a time. */
typedef struct {
    int width;
    /* Sorts the part's charged slots by the first plane that they touch. */
    void (*sort)(const hy_host_mesh *mesh, const hy_host_part *part);
    /* Spreads the atoms of one plane on it and on the next: planes[i] for first <= i < end. */
    void (*spread)(const hy_host_mesh *mesh, int x, float *const *planes, int first, int end);
    void (*gather)(const hy_host_mesh *mesh, const hy_host_part *part);
    /* In its place with domains: sets the forces at some places of a parcel. */
    void (*answer)(const hy_host_mesh *mesh, const hy_parcel *parcel, hy_mesh_range places);
} hy_host_atom_loops;

typedef struct {
    void (*forward)(const hy_host_mesh *mesh, hy_host_part *part, int x, float *plane);
    /* The transform along x, the influence function, and the transform back. */
    void (*solve)(const hy_host_mesh *mesh, hy_host_part *part, int column, bool summing);
    void (*backward)(const hy_host_mesh *mesh, hy_host_part *part, int x, float *plane);
} hy_host_wave_loops;

HY_SIMD_DECLARE(const hy_host_atom_loops, hy_host_atom_loops);
HY_SIMD_DECLARE(const hy_host_wave_loops, hy_host_wave_loops);

struct hy_host_mesh {
    const hy_pme_plan *plan;
    hy_atoms *atoms;
    hy_mesh_share *share;        /* NULL without domains, */
    hy_handover *handover;       /* as is this. */
    hy_mesh_range planes, lines; /* That it takes. A line is a vector of them along x. */
    hy_mem *shared_spectrum;
    const hy_host_atom_loops *atom_loops;
    const hy_host_wave_loops *wave_loops;
    hy_box box;
    int first_slot, end_slot; /* That are spread in this step. */

    int part_count;
    hy_host_part *parts;
    hy_sorted_charges *sorted; /* [part_count] in by_plane */
    uint16_t *plane_of;        /* [slots]; nx for a slot without charge */
    int32_t *by_plane;         /* [slots] each part's slots, sorted */

    int pitch;
    size_t plane_size;
    float *potential; /* [nx + order - 1] planes, the last being periodic copies */

    int y_vectors;         /* The kept positions along y, in vectors. */
    int z_room;            /* nz, rounded up to the width. */
    int line_room;         /* The longest side, likewise. */
    size_t spectrum_pitch; /* At least y_vectors * z_room. */
    float *spectrum;       /* Complex vectors: [nx][spectrum_pitch] */
    float *wave_lines;     /* hy_wave_line of vectors: [y_vectors][nz] */
};

/* host_parts.c */

hy_mesh_range hy_even_part(const hy_host_mesh *mesh, hy_mesh_range all, int part);
/* Before the sort. */
void hy_deal_evenly(hy_host_mesh *mesh);
/* After a handover, as a domain's outer planes have few charges. */
void hy_deal_planes_by_work(hy_host_mesh *mesh);

#endif
