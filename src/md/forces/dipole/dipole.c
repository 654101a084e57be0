#include "md/forces/dipole/dipole.h"

#include "base/alloc.h"
#include "base/units.h"
#include "md/domain/lambda_source.h"
#include "md/domain/sharing.h"
#include "md/forces/dipole/links.h"

#include <math.h>

HY_SOURCE(dipole);

enum { GROUP_SIZE = 256, LAYERS = 1000 };

typedef struct {
    hy_atoms *atoms;
    hy_dipole_settings settings;
    hy_lambda_source lambdas;
    HY_BUFFER(hy_dipole_link) links;
    HY_BUFFER(hy_moments) parts;
    hy_sharing of_domains;
    hy_kernel *sum_parts, *forces;
} hy_dipole;

static bool has_surface(const hy_system *system)
{
    return hy_uses_ewald(system) && system->hamiltonian.ewald.epsilon_surface != 0;
}

static bool is_used(const hy_system *system)
{
    return has_surface(system) ||
           (hy_uses_ewald(system) && system->hamiltonian.ewald.geometry == HY_EWALD_3DC);
}

static const char *unsupported(const hy_system *system)
{
    if (!has_surface(system))
        return NULL;
    if (system->hamiltonian.ewald.epsilon_surface < 0)
        return "a negative epsilon-surface";
    if (system->hamiltonian.ewald.geometry == HY_EWALD_3DC)
        return "epsilon-surface with ewald-geometry = 3dc";
    if (system->hamiltonian.periodic_molecules)
        return "epsilon-surface with periodic-molecules";
    return NULL;
}

static hy_status upload_links(hy_dipole *dipole, const hy_system *system, hy_error *err)
{
    const hy_topology *top = &system->topology;
    const size_t count = (size_t)dipole->settings.states * top->atom_count;
    hy_dipole_link *links = NULL;
    hy_status status = HY_NEW(&links, count, err);

    for (int state = 0; state < dipole->settings.states && status == HY_OK; state++)
        status = hy_link_molecules(top, state, !has_surface(system),
                                   links + (size_t)state * top->atom_count, err);
    if (status == HY_OK)
        status = HY_ALLOC_FROM(dipole->atoms->dev, &dipole->links, links, count, err);
    free(links);
    return status;
}

/* As a fraction of the box's height. Without walls, that is the middle of the thickest layer that
 * the input has no atom in, wherever the slab lies in its box. */
static float middle_of_vacuum(const hy_system *system)
{
    bool taken[LAYERS] = {false};
    int thickest = 0;
    float middle = 1;

    if (system->hamiltonian.walls.count > 0)
        return 0.5f + 0.5f / hy_box_stretch(system);
    for (int i = 0; i < system->topology.atom_count; i++) {
        const double height = system->start.x[i][2] / system->start.box[2][2];

        taken[hy_cell_of((float)(height - floor(height)), LAYERS)] = true;
    }
    for (int end = 0, empty = 0; end < 2 * LAYERS; end++) {
        empty = taken[end % LAYERS] ? 0 : empty + 1;
        if (empty > thickest) {
            thickest = empty;
            middle = fmodf(((float)end + 1 - 0.5f * (float)empty) / LAYERS, 1);
        }
    }
    return middle;
}

hy_dipole_plan hy_plan_dipole(const hy_system *whole)
{
    const hy_topology *top = &whole->topology;
    const int last_state = hy_find_perturbations(whole).charges;

    if (!is_used(whole))
        return (hy_dipole_plan){0};
    return (hy_dipole_plan){middle_of_vacuum(whole),
                            {hy_charge_of_ions(top, 0), hy_charge_of_ions(top, last_state)}};
}

static hy_status init(void *self, const hy_setup *setup, hy_error *err)
{
    const hy_system *system = setup->system;
    hy_device *dev = setup->atoms->dev;
    hy_dipole *dipole = self;
    const double strength = system->hamiltonian.coulomb.epsilon_r == 0
                                ? 0
                                : 2 * HY_PI * HY_COULOMB_CONSTANT /
                                      (2 * system->hamiltonian.ewald.epsilon_surface +
                                       system->hamiltonian.coulomb.epsilon_r);
    const hy_dipole_plan *plan = setup->dipole;
    const bool changes = setup->perturbed.charges;
    const float across = has_surface(system) ? (float)strength : 0;

    dipole->settings =
        (hy_dipole_settings){{across, across, (float)strength},
                             .top = plan->top,
                             .states = changes ? 2 : 1,
                             .net_charge = {plan->net_charge[0], plan->net_charge[1]}};
    dipole->lambdas = hy_find_lambdas(setup, changes);
    dipole->atoms = setup->atoms;
    for (int d = 0; d < 3; d++) {
        hy_term term = {"Mu-X", "D", .place = HY_AFTER_TENSORS};

        term.name[3] = "XYZ"[d];
        dipole->settings.terms[d] = hy_register_term(setup->registry, term);
    }
    HY_TRY(upload_links(dipole, system, err));
    HY_TRY(HY_ALLOC(dev, &dipole->parts, (size_t)dipole->settings.states * HY_DIPOLE_GROUPS, err));
    HY_TRY(hy_sharing_init(&dipole->of_domains, dipole->atoms, HY_ADD_DOUBLES,
                           (hy_span[HY_MAX_SPANS]){hy_span_of(dipole->parts.mem)}, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_dipole, "hy_dipole_parts", NULL, &dipole->sum_parts, err));
    return hy_kernel_get(dev, &hy_source_dipole, "hy_dipole_forces", NULL, &dipole->forces, err);
}

static void release(void *self)
{
    hy_dipole *dipole = self;

    HY_FREE(&dipole->links);
    HY_FREE(&dipole->parts);
}

static void add_forces(void *self, const hy_step *step)
{
    const hy_dipole *dipole = self;
    const bool energies = step->quantities == HY_COMPUTE_ENERGIES;

    if (dipole->settings.factor.z == 0 && !energies)
        return;

    const hy_atoms *a = dipole->atoms;
    const hy_grid parts = {.groups = {HY_DIPOLE_GROUPS, dipole->settings.states},
                           .group_size = {HY_GPU_LANES}};
    const int pushed = dipole->settings.factor.z != 0 ? a->layout.atoms : 0;

    HY_LAUNCH(step->stream, dipole->sum_parts, parts, HY_INT(a->layout.atoms),
              HY_VAL(dipole->settings), HY_BUF(dipole->links), HY_BUF(a->box), HY_BUF(a->x),
              HY_BUF(dipole->parts));
    hy_share(&dipole->of_domains, step->stream);
    HY_LAUNCH(step->stream, dipole->forces, hy_grid_for(a->dev, HY_MAX(pushed, 1), GROUP_SIZE),
              HY_INT(pushed), HY_VAL(dipole->settings), HY_INT(energies && hy_leads(a->domain)),
              HY_VAL(a->layout), HY_INT(step->offset), HY_BUF(a->progress),
              HY_VAL(dipole->lambdas.path), HY_BUF(dipole->lambdas.table), HY_BUF(dipole->links),
              HY_BUF(a->box), HY_BUF(a->x), HY_BUF(dipole->parts), HY_BUF(a->wide_force),
              HY_BUF(a->sums));
}

const hy_module hy_dipole_module = {
    .name = "dipole",
    .size = sizeof(hy_dipole),
    .follows_ids = true,
    .mts_group = HY_MTS_LONGRANGE_NONBONDED,
    .unsupported = unsupported,
    .with_domains = HY_ON_EACH_DOMAIN,
    .is_used = is_used,
    .init = init,
    .release = release,
    .queue[HY_PHASE_FORCES] = add_forces,
};
