/* Whether a system's settings hold values that a run can divide by and index with. grompp writes
 * nothing that fails here; a damaged file or a program can. */
#include "base/alloc.h"
#include "system/verdict.h"

#include <limits.h>
#include <math.h>

enum { MOST_LINCS_TERMS = 1000, LONGEST_CUTOFF = 1000 /* nm */ };

static void check_steps(hy_verdict *v, const hy_system *system)
{
    const hy_protocol *p = &system->protocol;
    const struct {
        const char *option;
        int value;
    } intervals[] = {
        {"nstxout", p->output.x_interval},        {"nstvout", p->output.v_interval},
        {"nstfout", p->output.f_interval},        {"nstlog", p->output.log_interval},
        {"nstenergy", p->output.energy_interval}, {"nstxout-compressed", p->output.xtc_interval},
        {"nstcomm", p->com_removal.interval}};
    const int64_t limit = INT64_MAX / 2; /* So that the last step is a number too. */

    for (size_t i = 0; i < HY_COUNT(intervals); i++)
        hy_require(v, intervals[i].value >= 0, intervals[i].option, intervals[i].value);
    hy_require(v, p->steps < limit, "nsteps", (double)p->steps);
    hy_require(v, p->first_step > -limit && p->first_step < limit, "init-step",
               (double)p->first_step);
    hy_require(v, p->part >= 0 && p->part < INT_MAX, "simulation-part", p->part);
    hy_require(v, isfinite(p->dt) && (p->dt > 0 || (p->dt == 0 && hy_is_minimiser(system))), "dt",
               p->dt);
    hy_require(v, p->search.interval > 0 || hy_is_minimiser(system), "nstlist", p->search.interval);
    for (int i = 0; i < 9; i++) {
        const double rate = p->flow.box_rate[i / 3][i % 3];

        hy_require(v, isfinite(rate) && (i % 3 <= i / 3 || rate == 0), "deform", rate);
    }
    hy_require(v, p->search.radius >= 0, "rlist", p->search.radius);
}

static void check_nonbonded(hy_verdict *v, const hy_system *system)
{
    const hy_coulomb_options *coulomb = &system->hamiltonian.coulomb;
    const hy_vdw_options *vdw = &system->hamiltonian.vdw;
    const hy_ewald_options *ewald = &system->hamiltonian.ewald;

    hy_require(v, coulomb->cutoff >= 0 && coulomb->cutoff < LONGEST_CUTOFF, "rcoulomb",
               coulomb->cutoff);
    hy_require(v, vdw->cutoff > 0 && vdw->cutoff < LONGEST_CUTOFF, "rvdw", vdw->cutoff);
    if (vdw->modifier == HY_MODIFIER_FORCE_SWITCH || vdw->modifier == HY_MODIFIER_POTENTIAL_SWITCH)
        hy_require(v, vdw->switch_start >= 0 && vdw->switch_start < vdw->cutoff, "rvdw-switch",
                   vdw->switch_start);
    hy_require(v, coulomb->epsilon_r >= 0, "epsilon-r", coulomb->epsilon_r);
    hy_require(v, coulomb->epsilon_rf >= 0, "epsilon-rf", coulomb->epsilon_rf);
    if (hy_uses_ewald(system))
        hy_require(v, ewald->tolerance > 0 && ewald->tolerance < 1, "ewald-rtol", ewald->tolerance);
    if (!hy_uses_pme(system) && vdw->type != HY_VDW_PME)
        return;
    hy_require(v, ewald->order >= 3 && ewald->order <= 12, "pme-order", ewald->order);
    for (int d = 0; d < 3; d++)
        hy_require(v, ewald->grid[d] >= 1 && ewald->grid[d] <= 1 << 20, "a size of the PME grid",
                   ewald->grid[d]);
}

static void check_coupling(hy_verdict *v, const hy_protocol *p)
{
    const hy_thermostat_options *t = &p->thermostat;

    if (t->type != HY_TCOUPL_NO)
        hy_require(v, t->interval > 0, "nsttcouple", t->interval);
    hy_require(v,
               t->chain_length >= (t->type == HY_TCOUPL_NOSE_HOOVER) &&
                   t->chain_length <= HY_MAX_NH_CHAIN_LENGTH,
               "nh-chain-length", t->chain_length);
    for (const hy_temperature_group *g = t->groups; g < t->groups + t->group_count; g++) {
        hy_require(v, g->ref_t >= 0 && isfinite(g->ref_t), "ref-t", g->ref_t);
        hy_require(v, g->degrees_of_freedom >= 0, "a group's number of degrees of freedom",
                   g->degrees_of_freedom);
        hy_require(v, g->annealing == HY_ANNEALING_NO || g->annealing_npoints > 0,
                   "annealing-npoints", g->annealing_npoints);
    }
    if (p->barostat.type != HY_PCOUPL_NO) {
        hy_require(v, p->barostat.interval > 0, "nstpcouple", p->barostat.interval);
        hy_require(v, p->barostat.tau > 0, "tau-p", p->barostat.tau);
    }
    hy_require_index(v, p->constraints.lincs_order, MOST_LINCS_TERMS + 1, "lincs-order");
    hy_require_index(v, p->constraints.lincs_iterations, MOST_LINCS_TERMS + 1, "lincs-iter");
}

static void check_groups(hy_verdict *v, const hy_system *system)
{
    const hy_protocol *p = &system->protocol;
    const hy_groups *groups = system->topology.groups;

    hy_require(v, p->thermostat.group_count == groups[HY_GROUPS_TEMPERATURE].count,
               "the number of tc-grps", p->thermostat.group_count);
    hy_require(v, p->accelerated.group_count == groups[HY_GROUPS_ACCELERATION].count,
               "the number of acc-grps", p->accelerated.group_count);
    hy_require(v, p->frozen.group_count == groups[HY_GROUPS_FREEZE].count,
               "the number of freezegrps", p->frozen.group_count);
}

static void check_pull(hy_verdict *v, const hy_pull_options *pull, int atom_count)
{
    for (const hy_pull_group *g = pull->groups; g < pull->groups + pull->group_count; g++) {
        hy_require(v, g->pbcatom < atom_count, "pull-group-pbcatom", g->pbcatom);
        for (int i = 0; i < g->atom_count; i++)
            hy_require_index(v, g->atoms[i], atom_count, "an atom of a pull group");
    }
    for (const hy_pull_coord *c = pull->coords; c < pull->coords + pull->coord_count; c++)
        for (int i = 0; i < c->group_count && hy_require_index(v, i, HY_PULL_MAX_GROUPS,
                                                               "the number of pull-coord-groups");
             i++)
            hy_require_index(v, c->groups[i], pull->group_count, "one of pull-coord-groups");
}

static void check_awh_dimension(hy_verdict *v, const hy_hamiltonian *h, const hy_awh_dimension *d)
{
    hy_require(v, isfinite(d->start) && isfinite(d->first_value), "awh-dim-start", d->start);
    hy_require(v, isfinite(d->end) && (d->end >= d->start || d->period > 0), "awh-dim-end", d->end);
    hy_require(v, d->diffusion > 0 && isfinite(d->diffusion), "awh-dim-diffusion", d->diffusion);
    hy_require(v, d->cover_diameter >= 0, "awh-dim-cover-diameter", d->cover_diameter);
    if (d->provider == HY_AWH_LAMBDA) {
        hy_require(v, h->free_energy != HY_FREE_ENERGY_NO && h->fep.init_lambda < 0,
                   "with AWH along lambda, init-lambda-state", h->fep.init_lambda_state);
        hy_require(v, d->start >= 0 && d->start <= d->end && d->end < h->fep.lambda_count,
                   "awh-dim-end", d->end);
        return;
    }
    hy_require_index(v, d->coordinate, h->pull.coord_count, "awh-dim-coord-index, less one,");
    hy_require(v, d->force_constant > 0, "awh-dim-force-constant", d->force_constant);
    hy_require(v, d->period == 0 || (isfinite(d->period) && d->period >= fabs(d->end - d->start)),
               "the period of awh-dim", d->period);
}

static void check_awh(hy_verdict *v, const hy_system *system)
{
    const hy_awh_options *awh = &system->hamiltonian.awh;
    const hy_thermostat_options *t = &system->protocol.thermostat;

    hy_require(v, awh->sample_interval > 0, "awh-nstsample", awh->sample_interval);
    hy_require(v, awh->samples_per_update > 0, "awh-nsamples-update", awh->samples_per_update);
    hy_require(v,
               t->ensemble_mode == HY_ENSEMBLE_TEMPERATURE_CONSTANT && t->ensemble_temperature > 0,
               "with AWH, the constant ensemble-temperature", t->ensemble_temperature);
    for (const hy_awh_bias *b = awh->biases; b < awh->biases + awh->bias_count; b++) {
        hy_require(v, b->dimension_count > 0 && b->dimension_count <= HY_AWH_MAX_DIMENSIONS,
                   "awh-ndim", b->dimension_count);
        hy_require(v, b->first_error > 0 && isfinite(b->first_error), "awh-error-init",
                   b->first_error);
        hy_require(v, b->growth_factor > 1, "awh-growth-factor", b->growth_factor);
        hy_require(v, !b->scale_by_metric || b->metric_limit > 1, "awh-target-metric-scaling-limit",
                   b->metric_limit);
        hy_require(v, b->other_walkers >= 0, "the number of other walkers", b->other_walkers);
        for (int d = 0; d < b->dimension_count; d++)
            check_awh_dimension(v, &system->hamiltonian, &b->dimensions[d]);
    }
}

static void check_expanded(hy_verdict *v, const hy_hamiltonian *h)
{
    const hy_expanded_options *e = &h->expanded;

    hy_require_index(v, h->fep.init_lambda_state, h->fep.lambda_count, "init-lambda-state");
    hy_require(v, h->fep.init_lambda < 0, "in an expanded ensemble, init-lambda",
               h->fep.init_lambda);
    hy_require(v, e->interval > 0, "nstexpanded", e->interval);
    hy_require(v, e->repeats > 0, "lmc-repeats", e->repeats);
    hy_require(v, e->c_range >= 0, "weight-c-range", e->c_range);
    hy_require(v, e->temperatures || e->temperature > 0, "mc-temperature", e->temperature);
    for (int i = 0; e->temperatures && i < h->fep.lambda_count; i++)
        hy_require(v, e->temperatures[i] > 0 && isfinite(e->temperatures[i]),
                   "a temperature of simulated-tempering", e->temperatures[i]);
}

static void check_density(hy_verdict *v, const hy_density_options *density, int atom_count)
{
    const hy_map *map = &density->map;

    if (!density->active)
        return;
    hy_require(v, density->atom_count > 0, "the size of density-guided-simulation-group",
               density->atom_count);
    for (int i = 0; i < density->atom_count; i++)
        hy_require_index(v, density->atoms[i], atom_count,
                         "an atom of density-guided-simulation-group");
    hy_require(v, isfinite(density->force_constant), "density-guided-simulation-force-constant",
               density->force_constant);
    hy_require(v, density->width > 0, "the spreading width of the density", density->width);
    hy_require(v, density->range > 0, "the spreading range of the density", density->range);
    hy_require(v, density->interval > 0, "density-guided-simulation-nst", density->interval);
    for (int d = 0; d < 3 && map->values; d++) {
        hy_require(v, map->size[d] > 0 && map->size[d] < 1 << 20, "a size of the density map",
                   map->size[d]);
        hy_require(v, map->spacing[d] > 0, "a voxel size of the density map", map->spacing[d]);
    }
    if (v->status == HY_OK)
        hy_require(v, hy_map_voxels(map) <= HY_MAX_VOXELS, "the number of voxels",
                   (double)hy_map_voxels(map));
}

static void check_methods(hy_verdict *v, const hy_system *system)
{
    const hy_hamiltonian *h = &system->hamiltonian;

    for (int i = 0; hy_require_index(v, h->walls.count, 3, "nwall") && i < h->walls.count; i++)
        hy_require_index(v, h->walls.atom_type[i], system->topology.force_field.type_count,
                         "wall-atomtype");
    for (const hy_table *t = h->tables; t < h->tables + h->table_count; t++) {
        hy_require(v, t->rows >= 2, "the number of a table's rows", t->rows);
        hy_require(v, t->last > t->first, "the end of a table", t->last);
    }
    if (v->status == HY_OK && h->references.scaling == HY_REFCOORD_COM &&
        h->references.centre_count == 0 && hy_topology_restrains_positions(&system->topology))
        v->status = hy_fail(v->err, HY_INVALID,
                            "refcoord-scaling is com, but the restraints have no centre");
    if (h->free_energy != HY_FREE_ENERGY_NO && h->fep.init_lambda < 0)
        hy_require_index(v, h->fep.init_lambda_state, h->fep.lambda_count, "init-lambda-state");
    check_density(v, &h->density, system->topology.atom_count);
    check_pull(v, &h->pull, system->topology.atom_count);
    if (h->awh.bias_count > 0)
        check_awh(v, system);
    if (h->expanded.active)
        check_expanded(v, h);
}

static void check_start(hy_verdict *v, const hy_system *system)
{
    const hy_start *start = &system->start;
    const hy_pbc pbc = system->hamiltonian.pbc;
    const int periodic = pbc == HY_PBC_NO ? 0 : pbc == HY_PBC_XY ? 2 : 3;

    for (int d = 0; d < periodic; d++) {
        hy_require(v, start->box[d][d] > 0, "a side of the box", start->box[d][d]);
        for (int e = 0; e < 3; e++) {
            hy_require(v, isfinite(start->box[d][e]), "an element of the box", start->box[d][e]);
            hy_require(v, e <= d || start->box[d][e] == 0, "an element above the box's diagonal",
                       start->box[d][e]);
        }
    }
    for (int i = 0; i < system->topology.atom_count; i++) {
        for (int d = 0; d < 3; d++) {
            hy_require(v, isfinite(start->x[i][d]), "a position", start->x[i][d]);
            hy_require(v, isfinite(start->v[i][d]), "a velocity", start->v[i][d]);
        }
    }
}

hy_status hy_system_validate(const hy_system *system, hy_error *err)
{
    hy_verdict v = {HY_OK, err};

    hy_validate_topology(&v, &system->topology);
    HY_TRY(v.status);
    check_steps(&v, system);
    check_nonbonded(&v, system);
    check_coupling(&v, &system->protocol);
    check_groups(&v, system);
    check_methods(&v, system);
    hy_validate_collective(&v, system);
    check_start(&v, system);
    return v.status;
}
