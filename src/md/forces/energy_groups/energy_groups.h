/* The non-bonded energies between groups of atoms (energygrps).
 *
 * They take a pass of their own over the pair list, in steps that compute energies. It changes no
 * force and no total.
 */
#ifndef HY_MD_ENERGY_GROUPS_H
#define HY_MD_ENERGY_GROUPS_H

#include "md/forces/energy_groups/shares.h"
#include "md/forces/pairs/pairs.h"

typedef struct hy_energy_groups hy_energy_groups;

/* What the pass reads. All of it must outlive the groups. */
typedef struct {
    const hy_pair_model *model;
    hy_atoms *atoms;
    hy_pairs *pairs;
    const hy_mem *wall_energies; /* See hy_slab_wall_energies. */
    const hy_mem *progress;      /* An hy_progress. */
    int most_records;            /* Between two fetches. */
} hy_group_sources;

/* The first option of this method that is not implemented, or NULL. */
const char *hy_energy_groups_unsupported(const hy_system *system);

/* With all atoms in one group, *out is NULL, which the functions below accept. */
hy_status hy_energy_groups_create(const hy_system *system, hy_group_sources sources,
                                  hy_energy_groups **out, hy_error *err);
void hy_energy_groups_destroy(hy_energy_groups *groups);

/* For a method that adds shares itself (tally.h); zeros without groups. */
typedef struct {
    hy_mem *group_of, *shares;
} hy_group_shares;

hy_group_shares hy_energy_groups_shares(const hy_energy_groups *groups);

/* After the pair and wall forces of a step, and before its energies are recorded. */
void hy_energy_groups_measure(hy_energy_groups *groups, hy_stream *stream);

/* Copies the first `records` records to the host, and returns the row of the table that gets the
 * first. Rows are reused in turn, so the latest records of single evaluations stay there too. */
int hy_energy_groups_fetch(hy_energy_groups *groups, hy_stream *stream, int records);

/* [row][hy_share_count of the input's groups] */
const double *hy_energy_groups_table(const hy_energy_groups *groups);

#endif
