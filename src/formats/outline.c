#include "formats/outline.h"

#include "base/alloc.h"
#include "base/units.h"
#include "formats/encoder.h"
#include "formats/tpr_listing.h"
#include "formats/tpr_prose.h"

#include <math.h>
#include <string.h>

enum { MOST_NAMED_MOLECULES = 12 };

static const double default_drift_tolerance = 0.005; /* That of verlet-buffer-tolerance. */

/* Texts are printed to `text`, and then moved to the outline's arena. The first failure sticks. */
typedef struct {
    hy_outline *outline;
    hy_encoder text;
} builder;

static void *take(builder *b, size_t count, size_t size)
{
    void *memory = hy_arena_allocate(&b->outline->arena, count, size, b->text.err);

    if (!memory)
        b->text.status = HY_NO_MEMORY;
    return memory;
}

static const char *keep_text(builder *b)
{
    hy_bytes *bytes = b->text.bytes;
    char *text = take(b, bytes->size + 1, 1);

    if (text && bytes->size > 0)
        memcpy(text, bytes->data, bytes->size);
    bytes->size = 0;
    return text ? text : "";
}

static bool has_heat_bath(const hy_mdp *mdp)
{
    return !hy_integrator_minimises(mdp->integrator) &&
           (mdp->tcoupl != HY_TCOUPL_NO || mdp->integrator == HY_INTEGRATOR_SD ||
            mdp->integrator == HY_INTEGRATOR_BD);
}

static bool is_driven(const hy_mdp *mdp)
{
    bool driven = mdp->other_method_count > 0 || mdp->awh.bias_count > 0 || mdp->expanded.active ||
                  mdp->cos_acceleration != 0 || mdp->density.adaptive ||
                  mdp->fep.delta_lambda != 0 || mdp->disre_tau != 0 || mdp->orire_tau != 0;

    for (int d = 0; d < 3; d++)
        driven |= mdp->electric_field[d].e0 != 0;
    for (int i = 0; i < 9; i++)
        driven |= mdp->deform[i / 3][i % 3] != 0;
    for (int i = 0; i < 3 * mdp->acceleration_group_count; i++)
        driven |= mdp->accelerate[i / 3][i % 3] != 0;
    for (int i = 0; i < mdp->pulling.coord_count; i++)
        driven |= mdp->pulling.coords[i].rate != 0;
    for (int i = 0; i < mdp->tc_group_count; i++)
        driven |= mdp->tc_groups[i].annealing != HY_ANNEALING_NO;
    return driven;
}

static bool conserves_energy(const hy_mdp *mdp)
{
    return !is_driven(mdp) &&
           (mdp->integrator == HY_INTEGRATOR_MD || hy_integrator_is_verlet(mdp->integrator)) &&
           mdp->tcoupl != HY_TCOUPL_ANDERSEN && mdp->tcoupl != HY_TCOUPL_ANDERSEN_MASSIVE;
}

static void outline_system(builder *b, const hy_tpr *tpr)
{
    const hy_topology *top = &tpr->topology;

    b->outline->atom_count = top->atom_count;
    for (int d = 0; d < 3; d++)
        b->outline->box[d] = tpr->box[d][d];
    for (int i = 0; i < HY_MIN(top->block_count, MOST_NAMED_MOLECULES); i++)
        hy_put_printed(&b->text, "%s%d %s", i > 0 ? ", " : "", top->blocks[i].molecule_count,
                       top->molecule_types[top->blocks[i].type].name);
    if (top->block_count > MOST_NAMED_MOLECULES)
        hy_put_printed(&b->text, " and others");
    b->outline->composition = keep_text(b);
}

static void outline_ensemble(builder *b, const hy_tpr *tpr)
{
    const hy_mdp *mdp = &tpr->mdp;
    const hy_topology *top = &tpr->topology;
    hy_outline *o = b->outline;
    const bool constant = mdp->ensemble_temperature_setting == HY_ENSEMBLE_TEMPERATURE_CONSTANT &&
                          !hy_integrator_minimises(mdp->integrator) &&
                          mdp->ensemble_temperature > 0;

    o->groups = take(b, (size_t)mdp->tc_group_count, sizeof *o->groups);
    for (; o->groups && o->group_count < mdp->tc_group_count; o->group_count++) {
        const hy_temperature_group *group = &mdp->tc_groups[o->group_count];
        const bool held = has_heat_bath(mdp) && group->tau_t >= 0 &&
                          group->annealing == HY_ANNEALING_NO && group->degrees_of_freedom > 0;

        hy_put_printed(&b->text, "%s", top->groups[HY_GROUPS_TEMPERATURE].names[o->group_count]);
        o->groups[o->group_count] = (hy_outline_group){keep_text(b), held ? group->ref_t : NAN};
    }
    o->temperature = constant ? mdp->ensemble_temperature : NAN;
    o->pressure = mdp->pcoupl == HY_PCOUPL_NO || hy_integrator_minimises(mdp->integrator)
                      ? NAN
                      : mdp->ref_p[2][2];
    o->is_driven = is_driven(mdp);
    o->drift_tolerance =
        conserves_energy(mdp) ? fmax(mdp->verlet_buffer_tolerance, default_drift_tolerance) : NAN;
    hy_put_printed(&b->text, "%g %g %d %g %g", o->temperature, o->pressure,
                   hy_topology_restrains_positions(top), mdp->rcoulomb, mdp->rvdw);
    for (int i = 0; i < top->molecule_type_count; i++)
        hy_put_printed(&b->text, " %s %d", top->molecule_types[i].name,
                       top->molecule_types[i].atom_count);
    o->ensemble = keep_text(b);
}

static hy_lambdas lambdas_of_state(const hy_fep_options *fep, int state)
{
    hy_lambdas lambdas = {{0}};

    for (int kind = 0; kind < HY_LAMBDA_KINDS; kind++)
        if (fep->separate_dvdl[kind])
            lambdas.of[kind] = state < 0 ? fep->init_lambda : fep->lambdas[kind][state];
    return lambdas;
}

static void outline_alchemy(builder *b, const hy_mdp *mdp)
{
    const hy_fep_options *fep = &mdp->fep;
    hy_outline_alchemy *a = &b->outline->alchemy;
    const bool expanded = mdp->free_energy == HY_FREE_ENERGY_EXPANDED;
    int first = 0, end = fep->lambda_count;

    *a = (hy_outline_alchemy){.active = fep->nstdhdl > 0,
                              .is_window = !expanded && fep->delta_lambda == 0,
                              .in_edr = !fep->separate_dhdl_file,
                              .state = fep->init_lambda < 0 ? fep->init_lambda_state : -1,
                              .state_count = fep->lambda_count,
                              .leading = expanded + (fep->dhdl_print_energy != HY_DHDL_ENERGY_NO)};
    a->own = lambdas_of_state(fep, a->state);
    for (int kind = 0; kind < HY_LAMBDA_KINDS; kind++)
        if (fep->dhdl_derivatives && fep->separate_dvdl[kind])
            a->slope_kind[a->slope_count++] = kind;
    if (a->state >= 0 && fep->calc_lambda_neighbors >= 0 && !expanded) {
        const int reach = HY_MIN(fep->calc_lambda_neighbors, fep->lambda_count);

        first = HY_MAX(a->state - reach, 0);
        end = HY_MIN(a->state + reach + 1, end);
    }
    a->foreign = take(b, (size_t)(end - first), sizeof *a->foreign);
    for (int state = first; a->foreign && state < end; state++)
        a->foreign[a->difference_count++] = lambdas_of_state(fep, state);
    hy_put_printed(&b->text, "%d %d %g %d %g %d", a->slope_count, fep->sc_function, fep->sc_alpha,
                   fep->sc_power, fep->sc_sigma, fep->sc_coul);
    for (int state = 0; a->state >= 0 && state < fep->lambda_count; state++)
        for (int kind = 0; kind < HY_LAMBDA_KINDS; kind++)
            hy_put_printed(&b->text, " %g", fep->lambdas[kind][state]);
    a->definition = keep_text(b);
}

static int columns_of_coordinate(const hy_pull_options *pull, const hy_pull_coord *coord)
{
    const int vectors =
        pull->print_components * (coord->group_count / 2) + pull->print_com * coord->group_count;

    return 1 + (pull->print_ref_value && coord->type != HY_PULL_EXTERNAL_POTENTIAL) +
           vectors * (coord->dim[0] + coord->dim[1] + coord->dim[2]);
}

/* Adds to the text of the pull definition. */
static hy_outline_coordinate outline_coordinate(builder *b, const hy_mdp *mdp,
                                                const hy_pull_coord *coord)
{
    const hy_outline_alchemy *alchemy = &b->outline->alchemy;
    const bool perturbed = mdp->free_energy != HY_FREE_ENERGY_NO && coord->k != coord->k_b;
    const int state = alchemy->state;
    const double lambda = !perturbed  ? 0
                          : state < 0 ? mdp->fep.init_lambda
                                      : mdp->fep.lambdas[HY_LAMBDA_RESTRAINT][state];
    hy_outline_coordinate c = {.geometry = hy_pull_geometry_name(coord->geometry),
                               .periodic = coord->geometry == HY_PULL_DIHEDRAL,
                               .centre = coord->init,
                               .stiffness = coord->k + lambda * (coord->k_b - coord->k)};

    c.angular =
        c.periodic || coord->geometry == HY_PULL_ANGLE || coord->geometry == HY_PULL_ANGLE_AXIS;
    if (c.angular)
        c.stiffness *= (HY_PI / 180) * (HY_PI / 180);
    c.is_window = coord->type == HY_PULL_UMBRELLA && coord->rate == 0 && c.stiffness > 0 &&
                  (!perturbed || alchemy->is_window);
    hy_put_printed(&b->text, " %d %d %s %s", coord->type, c.is_window, c.geometry,
                   coord->expression);
    for (int d = 0; d < 3; d++)
        hy_put_printed(&b->text, " %d %g %g", coord->dim[d], coord->vec[d], coord->origin[d]);
    for (int i = 0; i < coord->group_count; i++)
        hy_put_printed(&b->text, " %d", mdp->pulling.groups[coord->groups[i]].atom_count);
    return c;
}

static void outline_pull(builder *b, const hy_mdp *mdp)
{
    const hy_pull_options *pull = &mdp->pulling;
    hy_outline *o = b->outline;

    o->writes_positions = pull->nstxout > 0 && !pull->xout_average;
    o->writes_forces = pull->nstfout > 0 && !pull->fout_average;
    o->position_columns = 1;
    o->coordinates = take(b, (size_t)pull->coord_count, sizeof *o->coordinates);
    for (; o->coordinates && o->coordinate_count < pull->coord_count; o->coordinate_count++) {
        const hy_pull_coord *coord = &pull->coords[o->coordinate_count];

        o->coordinates[o->coordinate_count] = outline_coordinate(b, mdp, coord);
        o->coordinates[o->coordinate_count].column = o->position_columns;
        o->position_columns += columns_of_coordinate(pull, coord);
    }
}

static hy_status fill(hy_outline *o, const hy_tpr *tpr, hy_bytes *scratch, hy_error *err)
{
    const hy_mdp *mdp = &tpr->mdp;
    builder b = {o, hy_encoder_begin(scratch, err)};

    o->is_minimisation = hy_integrator_minimises(mdp->integrator);
    o->force_tolerance = mdp->emtol;
    o->last_step = mdp->nsteps < 0 ? -1 : mdp->init_step + mdp->nsteps;
    o->last_time = mdp->tinit + mdp->dt * (double)o->last_step;
    o->writes_energies = mdp->nstenergy > 0;
    outline_system(&b, tpr);
    outline_ensemble(&b, tpr);
    if (mdp->free_energy != HY_FREE_ENERGY_NO)
        outline_alchemy(&b, mdp);
    if (mdp->pull)
        outline_pull(&b, mdp);
    o->pull_definition = keep_text(&b);
    hy_tpr_put_prose(&b.text, tpr);
    o->methods = keep_text(&b);
    HY_TRY(hy_encoder_end(&b.text));
    HY_TRY(hy_tpr_list_parameters(tpr, scratch, err));
    hy_fingerprint_of_listing((const char *)scratch->data, scratch->size, o->fingerprint);
    return HY_OK;
}

hy_status hy_outline_read(const char *tpr_path, hy_outline **out, hy_error *err)
{
    hy_bytes scratch = {0};
    hy_tpr *tpr;

    *out = NULL;
    HY_TRY(hy_tpr_read(tpr_path, &tpr, err));
    hy_status status = HY_NEW(out, 1, err);

    if (status == HY_OK)
        status = fill(*out, tpr, &scratch, err);
    if (status != HY_OK) {
        hy_outline_free(*out);
        *out = NULL;
    }
    free(scratch.data);
    hy_tpr_free(tpr);
    return status;
}

void hy_outline_free(hy_outline *outline)
{
    if (outline)
        hy_arena_free(outline->arena);
    free(outline);
}
