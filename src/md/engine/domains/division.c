/* Makes a division: the boundaries, then the homes, then the room for guests. */
#include "base/alloc.h"
#include "md/domain/order.h"
#include "md/engine/domains/molecules.h"
#include "md/motion/integrate/random.h"
#include "system/perturbation.h"

#include <math.h>
#include <string.h>

/* A division lasts until molecules have diffused about this far along each axis, in nm: some 100 ps
 * in water. Room for more costs memory, and time where messages are copied. */
static const float stray = 1;
/* For a box that shrinks, and for atoms that gather in a domain's columns. */
static const double spare = 1.04;

typedef struct {
    const hy_divider *divider;
    hy_wanted_division wanted;
    hy_division *division;
    int columns;
    int32_t *column_of;     /* [atoms] */
    double *population;     /* [columns] */
    double *work;           /* [columns] As guessed, before any has been counted. */
    int32_t *owner, *holds; /* [columns] As in halo/reach.h, */
    uint64_t *needed;       /* as is this. */
    uint8_t *home;          /* [molecules] */
    uint64_t *keys;         /* [2 * molecules] */
    struct tally {
        double atoms, exclusions;
    } (*guests)[2][HY_MAX_RANKS]; /* [home][now, strayed][host] */
} draft;

void hy_cut_columns(const double *work, int columns, int domains, int32_t *first_column)
{
    double total = 0, before = 0;
    int column = 0;

    for (int c = 0; c < columns; c++)
        total += work[c];
    for (int rank = 0; rank < domains; rank++) {
        while (column < columns && before + work[column] / 2 < total * rank / domains)
            before += work[column++];
        first_column[rank] = column;
    }
    first_column[domains] = columns;
}

void hy_list_boundaries(const hy_division *division, int32_t *first_column)
{
    for (int rank = 0; rank < division->domains; rank++)
        first_column[rank] = division->regions.region[rank].first_column;
    first_column[division->domains] = division->columns;
}

static hy_vec3 in_box(const draft *d, int atom)
{
    return hy_wrap(d->wanted.box, hy_position(d->wanted.x, atom));
}

/* The fractions of edge a that a region's atoms may have. */
static void bound_fractions(const draft *d, hy_region *region)
{
    const hy_cells cells = d->divider->cells;
    const hy_box box = d->wanted.box;
    const int first_row = region->first_column / cells.columns_y;
    const int end_row = HY_MAX(HY_CEIL_DIV(region->end_column, cells.columns_y), first_row);
    const float along_y = box.by * box.inv_bx, along_z = box.cz * box.inv_cx;
    const float margin =
        d->wanted.margin * hy_sqrt(hy_norm2(hy_v3(box.inv_ax, box.inv_bx, box.inv_cx)));

    region->lowest =
        (float)first_row / (float)cells.columns_x + fminf(along_y, 0) + fminf(along_z, 0) - margin;
    region->highest =
        (float)end_row / (float)cells.columns_x + fmaxf(along_y, 0) + fmaxf(along_z, 0) + margin;
}

/* An atom of a solute has bonded terms, and more Lennard-Jones pairs. It takes about twice as long
 * as one of water. */
static void survey_columns(draft *d)
{
    enum { LARGEST_WATER = 5 };

    for (int m = 0; m < d->divider->molecule_count; m++) {
        const hy_molecule molecule = hy_find_molecule(d->divider, m);
        const int count = molecule.type->atom_count;

        for (int atom = molecule.first_atom; atom < molecule.first_atom + count; atom++) {
            d->column_of[atom] = hy_column_of(d->divider->cells, d->wanted.box, in_box(d, atom));
            d->population[d->column_of[atom]]++;
            d->work[d->column_of[atom]] += count > LARGEST_WATER ? 2 : 1;
        }
    }
}

static void draw_boundaries(draft *d)
{
    const hy_divider *divider = d->divider;
    int32_t even[HY_MAX_RANKS + 1];

    hy_cut_columns(d->work, d->columns, divider->domains, even);
    for (int rank = 0; rank < divider->domains; rank++) {
        const int32_t *first = d->wanted.first_column ? d->wanted.first_column : even;
        hy_region *region = &d->division->regions.region[rank];
        double count = 0;

        *region = (hy_region){.first_column = first[rank], .end_column = first[rank + 1]};
        for (int column = first[rank]; column < first[rank + 1]; column++) {
            d->owner[column] = rank;
            count += d->population[column];
        }

        const int fillers = (first[rank + 1] - first[rank]) * (divider->cells.cluster - 1);

        region->slots =
            HY_ROUND_UP((int)(spare * count + 8 * sqrt(count)) + fillers + 256, HY_GUEST_RUN);
        bound_fractions(d, region);
    }
}

static bool is_named(const draft *d, int molecule)
{
    return d->divider->named[molecule] || (d->wanted.named && d->wanted.named[molecule]);
}

/* The domain that owns the places of most of its atoms. It stays where it was, if that has half as
 * many: a protein takes its work along, and would otherwise cross each boundary that moved for it.
 */
static int find_home(const draft *d, hy_molecule molecule, int before, int votes[HY_MAX_RANKS])
{
    const int32_t *column = d->column_of + molecule.first_atom;
    int home = d->owner[column[0]];

    for (int a = 0; a < molecule.type->atom_count; a++)
        if (++votes[d->owner[column[a]]] > votes[home])
            home = d->owner[column[a]];
    if (d->wanted.before && 2 * votes[before] >= votes[home])
        home = before;
    for (int a = 0; a < molecule.type->atom_count; a++)
        votes[d->owner[column[a]]] = 0;
    return home;
}

static void recall_homes(draft *d, const hy_division *before)
{
    for (int rank = 0; rank < before->domains; rank++)
        for (int m = before->first_molecule[rank]; m < before->first_molecule[rank + 1]; m++)
            d->home[before->molecules[m] & ~HY_NAMED] = (uint8_t)rank;
}

/* Within a block, molecules follow a curve through the box, for the sake of the cache (order.h).
 * Those that the system names keep the input's order, on which its methods may rely. */
static void sort_block(draft *d, int block, int32_t next[HY_MAX_RANKS])
{
    const int first = d->divider->first_of_block[block];
    const int count = d->divider->first_of_block[block + 1] - first;

    for (int m = first; m < first + count; m++) {
        const hy_vec3 x = hy_position(d->wanted.x, hy_find_molecule(d->divider, m).first_atom);

        d->keys[m - first] = (d->divider->named[m] ? 0 : hy_distance_along_curve(d->wanted.box, x))
                                 << 32 |
                             (uint64_t)m;
    }
    hy_sort_keys(d->keys, count, d->keys + count);
    for (int i = 0; i < count; i++) {
        const int m = (int)(d->keys[i] & INT32_MAX);

        d->division->molecules[next[d->home[m]]++] = m | (is_named(d, m) ? HY_NAMED : 0);
    }
}

static void choose_homes(draft *d)
{
    const hy_divider *divider = d->divider;
    int32_t *first = d->division->first_molecule;
    int32_t next[HY_MAX_RANKS];
    int votes[HY_MAX_RANKS] = {0};

    if (d->wanted.before)
        recall_homes(d, d->wanted.before);
    for (int m = 0; m < divider->molecule_count; m++) {
        const hy_molecule molecule = hy_find_molecule(divider, m);

        d->home[m] = (uint8_t)(is_named(d, m) ? 0 : find_home(d, molecule, d->home[m], votes));
        first[d->home[m] + 1]++;
        d->division->regions.region[d->home[m]].atoms += molecule.type->atom_count;
        for (int a = 0; a < molecule.type->atom_count && divider->named[m]; a++)
            if (hy_is_perturbed(divider->system, &molecule.type->atoms[a]))
                d->holds[d->column_of[molecule.first_atom + a]] = 1;
    }
    for (int rank = 0; rank < divider->domains; rank++) {
        next[rank] = first[rank];
        first[rank + 1] += first[rank];
    }
    for (int block = 0; block < divider->system->topology.block_count; block++)
        sort_block(d, block, next);
}

/* Counts the guests that there are, and those that there would be if each atom had strayed. */
static void count_guests(draft *d)
{
    const hy_box box = d->wanted.box;
    const hy_halo_rule rule = {d->divider->cells, (float)spare * d->wanted.reach,
                               d->divider->on_host};

    for (int i = 0; i < HY_LAYERS * d->columns; i++)
        d->needed[i] = hy_domains_near(rule, box, i / HY_LAYERS, i % HY_LAYERS, d->owner, d->holds);
    for (int m = 0; m < d->divider->molecule_count; m++) {
        const hy_molecule molecule = hy_find_molecule(d->divider, m);
        const int *start = molecule.type->exclusion_start;
        hy_vec3 move = hy_v3(0, 0, 0);

        for (int a = 0; a < molecule.type->atom_count; a++) {
            const int atom = molecule.first_atom + a;

            /* One draw serves a small molecule, and a large one is sampled piece by piece. */
            if (a % 8 == 0)
                move = hy_scale(stray, hy_normals(hy_draw(0, 0, 0, atom, 0)));
            for (int strayed = 0; strayed < 2; strayed++) {
                const hy_vec3 x = strayed
                                      ? hy_wrap(box, hy_add(hy_position(d->wanted.x, atom), move))
                                      : in_box(d, atom);

                for (uint64_t hosts = hy_domains_needing(rule, box, x, d->needed); hosts;
                     hosts &= hosts - 1) {
                    struct tally *tally = &d->guests[d->home[m]][strayed][hy_lowest_domain(hosts)];

                    tally->atoms++;
                    tally->exclusions += start[a + 1] - start[a];
                }
            }
        }
    }
}

static void set_room(draft *d, int home, int host)
{
    const struct tally now = d->guests[home][0][host], later = d->guests[home][1][host];
    const int most = d->division->regions.region[home].atoms;
    const double count = fmax(now.atoms, later.atoms);
    const double atoms = fmin(spare * count + 8 * sqrt(count), most);
    const double each = count > 0 ? fmax(now.exclusions, later.exclusions) / count : 0;
    const int room = HY_ROUND_UP((int)atoms + 1, HY_GUEST_RUN);

    d->division->regions.room[home][host] =
        (hy_guest_room){room, (int)fmin((each + 1) * room + 1024, INT32_MAX / 64)};
}

static hy_status make(draft *d, hy_error *err)
{
    const hy_divider *divider = d->divider;

    d->division = hy_allocate(hy_division_words(divider->molecule_count), sizeof(int32_t), err);
    if (!d->division)
        return HY_NO_MEMORY;
    HY_TRY(HY_NEW(&d->column_of, divider->system->topology.atom_count, err));
    HY_TRY(HY_NEW(&d->population, d->columns, err));
    HY_TRY(HY_NEW(&d->work, d->columns, err));
    HY_TRY(HY_NEW(&d->owner, d->columns, err));
    HY_TRY(HY_NEW(&d->holds, d->columns, err));
    HY_TRY(HY_NEW(&d->needed, (size_t)HY_LAYERS * d->columns, err));
    HY_TRY(HY_NEW(&d->home, divider->molecule_count, err));
    HY_TRY(HY_NEW(&d->keys, 2 * (size_t)divider->molecule_count, err));
    HY_TRY(HY_NEW(&d->guests, divider->domains, err));
    *d->division =
        (hy_division){divider->domains,        d->columns,       divider->on_host,
                      divider->molecule_count, d->wanted.margin, .regions.reach = d->wanted.reach};
    survey_columns(d);
    draw_boundaries(d);
    choose_homes(d);
    count_guests(d);
    for (int home = 0; home < divider->domains; home++)
        for (int host = 0; host < divider->domains; host++)
            if (host != home)
                set_room(d, home, host);
    return HY_OK;
}

hy_status hy_divide(const hy_divider *divider, hy_wanted_division wanted, hy_division **out,
                    hy_error *err)
{
    draft d = {divider, wanted, .columns = divider->cells.columns_x * divider->cells.columns_y};
    const hy_status status = make(&d, err);
    void *const scratch[] = {d.column_of, d.population, d.work, d.owner, d.holds,
                             d.needed,    d.home,       d.keys, d.guests};

    for (size_t i = 0; i < HY_COUNT(scratch); i++)
        free(scratch[i]);
    if (status == HY_OK)
        *out = d.division;
    else
        free(d.division);
    return status;
}
