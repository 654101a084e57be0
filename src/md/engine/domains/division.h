/* How a system is divided among domains (domain/domain.h): who owns which columns, which molecules
 * are at home where and in what order, and how much room there is for guests. The leader works that
 * out on the host, from the positions. It decides how sums round, so checkpoints keep it. */
#ifndef HY_MD_DIVISION_H
#define HY_MD_DIVISION_H

#include "md/domain/domain.h"
#include "md/forces/pairs/halo/reach.h"
#include "system/system.h"

/* Molecules are numbered through the blocks. This bit marks one that must be at home on the leader.
 */
enum { HY_NAMED = 1 << 30 };

/* All its members are 32 bits wide. */
typedef struct {
    int32_t domains, columns, on_host, molecule_count; /* What it was made for. */
    float margin; /* nm, by which an atom may leave its columns between searches. */
    /* The boundaries have moved so often, and stay until so many more checks have passed. */
    int32_t moves, calm_checks;
    hy_regions regions;
    int32_t first_molecule[HY_MAX_RANKS + 1];
    int32_t molecules[]; /* Domain by domain, and in each block by block. */
} hy_division;

static inline size_t hy_division_words(int molecules)
{
    return sizeof(hy_division) / sizeof(int32_t) + molecules;
}

/* What stays the same from one division of a system to the next. Starts from zeros. */
typedef struct {
    const hy_system *system;
    hy_cells cells;
    int domains;
    bool on_host;
    int molecule_count;
    int *first_of_block; /* [blocks + 1] molecule */
    bool *named;         /* [molecule_count] by the system itself */
} hy_divider;

/* Release it after a failure too. */
hy_status hy_divider_init(hy_divider *divider, const hy_system *system, hy_cells cells, int domains,
                          bool on_host, hy_error *err);
void hy_divider_release(hy_divider *divider);
int hy_molecule_of(const hy_divider *divider, int atom);

/* What is asked of a new division. */
typedef struct {
    hy_box box;
    float (*x)[3];
    float reach, margin;
    const int32_t *first_column; /* [domains + 1]; NULL for a guess at equal work. */
    const bool *named;           /* [molecule_count] beyond the divider's; or NULL. */
    const hy_division *before;   /* Or NULL. */
} hy_wanted_division;

/* Release *out with free(). */
hy_status hy_divide(const hy_divider *divider, hy_wanted_division wanted, hy_division **out,
                    hy_error *err);

/* Sets first_column, [domains + 1], so that each has about the same sum of `work`. */
void hy_cut_columns(const double *work, int columns, int domains, int32_t *first_column);

/* Sets the same to those of a division. */
void hy_list_boundaries(const hy_division *division, int32_t *first_column);

/* Whether hy_division_words numbers from a checkpoint are a division that these domains can take.
 */
bool hy_division_suits(const hy_divider *divider, const hy_division *division);

/* Lists each domain's atoms in turn, by their numbers in the input. */
void hy_list_atoms(const hy_divider *divider, const hy_division *division, int32_t *ids);

#endif
