#include "md/domain/atoms.h"

#include "base/alloc.h"

enum { ROW_ALIGNMENT = 32 };

/* Sets element i to i. */
static hy_status allocate_numbered(hy_device *dev, hy_int_buffer *buffer, int count, hy_error *err)
{
    int32_t *numbers = NULL;

    HY_TRY(HY_NEW(&numbers, count, err));
    for (int i = 0; i < count; i++)
        numbers[i] = i;
    const hy_status status = HY_ALLOC_FROM(dev, buffer, numbers, count, err);

    free(numbers);
    return status;
}

hy_status hy_atoms_init(hy_atoms *atoms, hy_device *dev, hy_domain *domain, int count,
                        hy_cells cells, float narrow_scale, hy_error *err)
{
    const int columns = cells.columns_x * cells.columns_y;
    const int guests = hy_own_room(domain).atoms;
    const int local = count + guests;
    const int fillers = HY_MIN(columns, local) * (cells.cluster - 1);
    const int slots = HY_ROUND_UP(local + fillers, HY_MAX(ROW_ALIGNMENT, cells.cluster));
    const int stride = HY_ROUND_UP(local, ROW_ALIGNMENT);

    cells.first_own = domain ? hy_own_region(domain).first_column : 0;
    cells.end_own = domain ? hy_own_region(domain).end_column : columns;
    *atoms = (hy_atoms){.dev = dev,
                        .domain = domain,
                        .layout = {count, stride, slots, narrow_scale, guests},
                        .cells = cells};
    HY_TRY(HY_NEW_PINNED(dev, &atoms->staging, count, err));
    HY_TRY(HY_ALLOC(dev, &atoms->x, local, err));
    HY_TRY(HY_ALLOC(dev, &atoms->v, HY_MAX(count, 1), err));
    HY_TRY(allocate_numbered(dev, &atoms->id_of, count, err));
    /* Kernels write to an atom's slot even before the first sort, and two must not write to one. */
    HY_TRY(allocate_numbered(dev, &atoms->slot_of, local, err));
    HY_TRY(HY_ALLOC(dev, &atoms->sorted_x, slots, err));
    HY_TRY(HY_ALLOC(dev, &atoms->sorted_type, slots, err));
    HY_TRY(HY_ALLOC(dev, &atoms->atom_of, slots, err));
    HY_TRY(HY_ALLOC(dev, &atoms->cell_start, (size_t)columns * (cells.bins + 1), err));
    HY_TRY(HY_ALLOC(dev, &atoms->wide_force, (size_t)HY_WIDE_ROWS * stride + 1, err));
    HY_TRY(HY_ALLOC(dev, &atoms->narrow_force, (size_t)3 * slots, err));
    HY_TRY(HY_ALLOC(dev, &atoms->sums, (size_t)HY_SUMS * HY_SUM_WORDS, err));
    HY_TRY(HY_ALLOC(dev, &atoms->list_radii, 1, err));
    HY_TRY(hy_mem_alloc(dev, &atoms->progress.mem, 1,
                        sizeof(hy_progress) + HY_MAX_NOTICES * sizeof(hy_notice), err));
    HY_TRY(HY_ALLOC(dev, &atoms->box, 1, err));
    return HY_ALLOC(dev, &atoms->images, HY_IMAGES + 1, err);
}

void hy_atoms_release(hy_atoms *atoms)
{
    hy_pinned_free(atoms->dev, atoms->staging);
    atoms->staging = NULL;
    HY_FREE(&atoms->x);
    HY_FREE(&atoms->v);
    HY_FREE(&atoms->slot_of);
    HY_FREE(&atoms->id_of);
    HY_FREE(&atoms->sorted_x);
    HY_FREE(&atoms->sorted_type);
    HY_FREE(&atoms->atom_of);
    HY_FREE(&atoms->cell_start);
    HY_FREE(&atoms->wide_force);
    HY_FREE(&atoms->narrow_force);
    HY_FREE(&atoms->sums);
    HY_FREE(&atoms->list_radii);
    HY_FREE(&atoms->progress);
    HY_FREE(&atoms->box);
    HY_FREE(&atoms->images);
}

hy_status hy_atoms_add_trait(const hy_atoms *atoms, hy_mem **table, const void *values, size_t size,
                             hy_error *err)
{
    hy_domain *domain = atoms->domain;

    HY_TRY(hy_mem_alloc(atoms->dev, table, hy_local_count(atoms->layout), size, err));
    if (domain && domain->trait_count == HY_MAX_TRAITS)
        return hy_fail(err, HY_UNSUPPORTED, "the methods have more than %d traits", HY_MAX_TRAITS);
    if (domain) {
        domain->trait[domain->trait_count].table = *table;
        domain->trait[domain->trait_count++].words = (int)(size / sizeof(int32_t));
    }
    return hy_mem_write(*table, 0, values, atoms->layout.atoms, size, err);
}

hy_status hy_atoms_set_box(hy_atoms *atoms, hy_box box, hy_error *err)
{
    hy_float4 images[HY_IMAGES + 1] = {[HY_DISTANT_IMAGE] = {-HY_FILLER_POSITION, 0, 0, 0}};

    for (int i = 0; i < HY_IMAGES; i++)
        images[i] = hy_with_w(hy_image_shift(box, i), 0);
    HY_TRY(HY_UPLOAD_ON(atoms->stream, &atoms->box, &box, 1, err));
    return HY_UPLOAD_ON(atoms->stream, &atoms->images, images, HY_COUNT(images), err);
}

hy_box hy_first_box(const hy_system *system)
{
    const hy_edges first = hy_first_edges(system);
    const double(*e)[3] = first.edge;

    return hy_make_box((float)e[0][0], (float)e[1][0], (float)e[1][1], (float)e[2][0],
                       (float)e[2][1], (float)e[2][2]);
}
