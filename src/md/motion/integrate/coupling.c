#include "md/motion/integrate/coupling.h"

#include "base/alloc.h"
#include "md/forces/pairs/dispersion.h"
#include "md/motion/integrate/methods.h"

#include <math.h>
#include <string.h>

HY_SOURCE(coupling);
HY_SOURCE(per_atom);

enum { GROUP = 128, ATOMS_PER_ITEM = 4 };

/* Andersen's is none of these: see verlet/verlet.h. */
static void read_thermostat(hy_coupling_settings *s, const hy_system *system)
{
    static const int kinds[] = {[HY_TCOUPL_BERENDSEN] = HY_BERENDSEN_THERMOSTAT,
                                [HY_TCOUPL_NOSE_HOOVER] = HY_NOSE_HOOVER,
                                [HY_TCOUPL_V_RESCALE] = HY_V_RESCALE};
    int points = 0;

    s->brownian = system->protocol.integrator == HY_INTEGRATOR_BD;
    s->verlet = hy_is_verlet(system);
    s->thermostat = system->protocol.integrator == HY_INTEGRATOR_SD || s->brownian
                        ? HY_LANGEVIN
                        : kinds[system->protocol.thermostat.type];
    s->thermostat_dt = system->protocol.thermostat.interval * system->protocol.dt;
    s->baths = system->protocol.thermostat.group_count;
    s->recorded_groups =
        hy_is_verlet(system)
            ? HY_MIN(s->baths * HY_MAX(system->protocol.thermostat.chain_length, 1),
                     HY_MD_MAX_GROUPS)
            : s->baths;
    for (int g = 0; g < s->baths; g++) {
        const hy_temperature_group *group = &system->protocol.thermostat.groups[g];

        s->bath[g] = (hy_bath){
            .freedom = group->degrees_of_freedom,
            .temperature = group->ref_t,
            .tau = group->tau_t,
            .first_point = points,
            .points = group->annealing == HY_ANNEALING_NO ? 0 : group->annealing_npoints,
            .periodic = group->annealing == HY_ANNEALING_PERIODIC,
        };
        points += s->bath[g].points;
    }
}

static void read_barostat(hy_coupling_settings *s, const hy_system *system)
{
    const bool restrained = hy_topology_restrains_positions(&system->topology);
    static const int kinds[] = {[HY_PCOUPL_BERENDSEN] = HY_BERENDSEN_BAROSTAT,
                                [HY_PCOUPL_PARRINELLO_RAHMAN] = HY_PARRINELLO_RAHMAN,
                                [HY_PCOUPL_C_RESCALE] = HY_C_RESCALE,
                                [HY_PCOUPL_MTTK] = HY_MTTK};
    static const int geometries[] = {[HY_PCOUPLTYPE_ISOTROPIC] = HY_ISOTROPIC,
                                     [HY_PCOUPLTYPE_SEMIISOTROPIC] = HY_SEMIISOTROPIC,
                                     [HY_PCOUPLTYPE_ANISOTROPIC] = HY_ANISOTROPIC,
                                     [HY_PCOUPLTYPE_SURFACE_TENSION] = HY_SURFACE_TENSION};

    s->barostat = kinds[system->protocol.barostat.type];
    s->geometry = geometries[system->protocol.barostat.geometry];
    s->shears = hy_box_shears(system);
    /* Reference positions that follow the edges would jump with them. */
    s->unskews = (s->shears || hy_box_tilts(system)) &&
                 (!restrained || system->hamiltonian.references.scaling == HY_REFCOORD_NO);
    /* deform takes only the axes along which the compressibility is zero. */
    if (hy_deforms_along(system, 0) || hy_deforms_along(system, 1))
        s->tied_axes = 0;
    else
        s->tied_axes = s->geometry == HY_ISOTROPIC ? 3 : s->geometry == HY_SEMIISOTROPIC ? 2 : 0;
    s->barostat_dt = system->protocol.barostat.interval * system->protocol.dt;
    s->tau_p = system->protocol.barostat.tau;
    memcpy(s->compressibility, system->protocol.barostat.compressibility,
           sizeof s->compressibility);
    memcpy(s->pressure, system->protocol.barostat.pressure, sizeof s->pressure);
    s->ensemble_temperature =
        system->protocol.thermostat.ensemble_mode == HY_ENSEMBLE_TEMPERATURE_CONSTANT
            ? system->protocol.thermostat.ensemble_temperature
            : -1;
}

static hy_status upload_annealing(hy_coupling *c, const hy_system *system, hy_error *err)
{
    const hy_bath *baths = c->settings.bath;
    hy_double2 *points = NULL;
    int count = 0;

    for (int g = 0; g < c->settings.baths; g++)
        count += baths[g].points;
    HY_TRY(HY_NEW(&points, count, err));
    for (int g = 0; g < c->settings.baths; g++)
        for (int i = 0; i < baths[g].points; i++)
            points[baths[g].first_point + i] =
                (hy_double2){system->protocol.thermostat.groups[g].annealing_time[i],
                             system->protocol.thermostat.groups[g].annealing_temp[i]};

    const hy_status status = HY_ALLOC_FROM(c->atoms->dev, &c->annealing, points, count, err);

    free(points);
    return status;
}

static hy_status upload_groups(hy_coupling *c, const hy_system *system, hy_error *err)
{
    const hy_topology *top = &system->topology;
    hy_atom_groups *groups = NULL;

    HY_TRY(HY_NEW(&groups, top->atom_count, err));
    for (int i = 0; i < top->atom_count; i++) {
        const int drift =
            HY_MIN(hy_atom_group(top, HY_GROUPS_COM_REMOVAL, i), c->settings.drift_groups);
        const int bath = c->settings.baths > 0 ? hy_atom_group(top, HY_GROUPS_TEMPERATURE, i) : 0;

        groups[i] = (hy_atom_groups)HY_PACK_GROUPS(bath, hy_frozen_axes(system, i), drift);
    }
    const hy_status status = HY_ALLOC_FROM(c->atoms->dev, &c->groups, groups, top->atom_count, err);

    free(groups);
    return status;
}

static hy_status get_kernels(hy_coupling *c, hy_error *err)
{
    hy_device *dev = c->atoms->dev;

    HY_TRY(hy_kernel_get(dev, &hy_source_coupling, "hy_count_steps", NULL, &c->count_steps, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_coupling, "hy_prepare_step", NULL, &c->prepare, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_coupling, "hy_finish_step", NULL, &c->finish, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_coupling, "hy_unskew_box", NULL, &c->unskew, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_per_atom, "hy_measure_motion", NULL, &c->measure_motion,
                         err));
    return hy_kernel_get(dev, &hy_source_per_atom, "hy_apply_coupling", NULL, &c->apply, err);
}

hy_status hy_read_coupling_settings(const hy_system *system, const hy_pair_model *model,
                                    const float *inv_mass, double list_radius,
                                    hy_coupling_settings *s, hy_error *err)
{
    const hy_topology *top = &system->topology;
    hy_dispersion dispersion;

    HY_TRY(hy_dispersion_correction(system, model, &dispersion, err));
    *s = (hy_coupling_settings){
        .seed = system->protocol.seed,
        .start_time = system->protocol.start_time,
        .dt = system->protocol.dt,
        .cutoff = hy_cutoff(system),
        .list_radius = list_radius,
        .stretch = hy_box_stretch(system),
        .drift_dimensions = system->hamiltonian.walls.count > 0 ? 2 : 3,
        .constraints = (int)(hy_topology_count(top, HY_F_CONSTRAINTS) +
                             hy_topology_count(top, HY_F_CONSTRAINTS_NC)),
        .self_energy = model->self_energy,
        .dispersion_energy = dispersion.energy,
        .dispersion_energy_volume = dispersion.energy_volume,
        .dispersion_virial_volume = dispersion.virial_volume,
    };
    if (!hy_is_minimiser(system)) {
        read_thermostat(s, system);
        read_barostat(s, system);
        if (system->protocol.com_removal.mode != HY_COMM_NONE &&
            system->protocol.com_removal.interval > 0)
            s->drift_groups = top->groups[HY_GROUPS_COM_REMOVAL].count;
    }
    for (int i = 0; i < top->atom_count; i++) {
        const int drift = hy_atom_group(top, HY_GROUPS_COM_REMOVAL, i);

        if (drift < s->drift_groups && inv_mass[i] > 0)
            s->drift_mass[drift] += 1.0 / inv_mass[i];
    }
    return HY_OK;
}

static hy_status join_domains(hy_coupling *c, hy_error *err)
{
    const hy_atoms *a = c->atoms;
    const int kinetic_sums = 6 * c->settings.baths;
    const hy_span kinetic[HY_MAX_SPANS] = {hy_span_of_sums(a->sums, HY_SUM_KINETIC, kinetic_sums)};
    const hy_span all[HY_MAX_SPANS] = {
        hy_span_of_sums(a->sums, 0, HY_SUM_KINETIC + kinetic_sums),
        hy_span_of_sums(a->sums, HY_SUM_MOMENTUM, 3 * c->settings.drift_groups)};
    const hy_span before_move[HY_MAX_SPANS] = {hy_span_of(c->factors.mem)};
    const hy_span after_move[HY_MAX_SPANS] = {
        hy_span_of(c->factors.mem),
        hy_span_of(a->box.mem),
        hy_span_of(a->images.mem),
        {c->state.mem, offsetof(hy_coupling_state, box_velocity), sizeof(float[3][3])}};

    HY_TRY(hy_sharing_init(&c->old_kinetic, a, HY_COLLECT, kinetic, err));
    HY_TRY(hy_sharing_init(&c->first_factors, a, HY_ANNOUNCE, before_move, err));
    HY_TRY(hy_sharing_init(&c->sums_so_far, a, HY_COLLECT, all, err));
    HY_TRY(hy_sharing_init(&c->all_sums, a, HY_COLLECT, all, err));
    return hy_sharing_init(&c->last_factors, a, HY_ANNOUNCE, after_move, err);
}

hy_status hy_coupling_init(hy_coupling *c, const hy_system *system,
                           const hy_coupling_settings *settings, hy_atoms *atoms, hy_error *err)
{
    hy_device *dev = atoms->dev;

    /* Under a steady force, a group that is stopped every T drifts by v T / 2 in between. */
    *c = (hy_coupling){
        .atoms = atoms,
        .settings = *settings,
        .drift_time = (float)(0.5 * system->protocol.com_removal.interval * system->protocol.dt)};
    HY_TRY(hy_spin_init(
        &c->spin, atoms,
        system->protocol.com_removal.mode == HY_COMM_ANGULAR ? c->settings.drift_groups : 0, err));
    HY_TRY(upload_annealing(c, system, err));
    HY_TRY(upload_groups(c, system, err));
    HY_TRY(HY_ALLOC_FROM(dev, &c->device_settings, &c->settings, 1, err));
    HY_TRY(HY_ALLOC(dev, &c->state, 1, err));
    HY_TRY(HY_ALLOC(dev, &c->factors, 1, err));
    HY_TRY(HY_ALLOC(dev, &c->records,
                    (HY_MAX_RECORDS + 1) * hy_record_bytes(settings->recorded_groups), err));
    HY_TRY(join_domains(c, err));
    return get_kernels(c, err);
}

hy_status hy_coupling_set_terms(hy_coupling *c, const hy_registry *registry, hy_error *err)
{
    c->settings.terms = HY_CORE_TERMS + registry->sum_count;
    c->settings.potential_terms = (1U << HY_CORE_TERMS) - 1;
    for (const hy_term *t = registry->terms; t < registry->terms + registry->term_count; t++)
        if (t->place == HY_IN_POTENTIAL)
            c->settings.potential_terms |= (uint64_t)1 << t->sum;

    /* Only those two, as tempering may have set the baths on the device by now. */
    const size_t first = offsetof(hy_coupling_settings, terms);
    const size_t end = offsetof(hy_coupling_settings, potential_terms) + sizeof(uint64_t);

    return hy_mem_write(c->device_settings.mem, first, (char *)&c->settings + first, end - first, 1,
                        err);
}

void hy_coupling_release(hy_coupling *c)
{
    hy_spin_release(&c->spin);
    HY_FREE(&c->device_settings);
    HY_FREE(&c->annealing);
    HY_FREE(&c->groups);
    HY_FREE(&c->state);
    HY_FREE(&c->factors);
    HY_FREE(&c->records);
}

static hy_grid one_group(const hy_coupling *c)
{
    return hy_grid_for(c->atoms->dev, 1, GROUP);
}

void hy_coupling_measure(hy_coupling *c, hy_stream *stream, int flags)
{
    const hy_atoms *a = c->atoms;

    HY_LAUNCH(stream, c->measure_motion,
              hy_grid_for(a->dev, HY_CEIL_DIV(a->layout.atoms, ATOMS_PER_ITEM), GROUP),
              HY_INT(a->layout.atoms), HY_INT(flags & HY_STEP_KINETIC ? c->settings.baths : 0),
              HY_INT(flags & HY_STEP_STOP_DRIFT ? c->settings.drift_groups : 0), HY_BUF(a->v),
              HY_BUF(c->groups), HY_BUF(a->sums));
}

bool hy_coupling_prepares(const hy_coupling *c, int flags)
{
    return (flags & (HY_STEP_OLD_KINETIC | HY_STEP_THERMOSTAT)) ||
           ((flags & HY_STEP_BAROSTAT) && c->settings.barostat == HY_PARRINELLO_RAHMAN);
}

void hy_coupling_before_move(hy_coupling *c, hy_stream *stream, int flags, int offset)
{
    if (!hy_coupling_prepares(c, flags))
        return;
    if (flags & HY_STEP_OLD_KINETIC) {
        hy_coupling_measure(c, stream, HY_STEP_KINETIC);
        hy_share(&c->old_kinetic, stream);
    }
    if (hy_leads(c->atoms->domain))
        HY_LAUNCH(stream, c->prepare, one_group(c), HY_INT(flags), HY_INT(offset),
                  HY_BUF(c->device_settings), HY_BUF(c->annealing), HY_BUF(c->atoms->progress),
                  HY_BUF(c->atoms->box), HY_BUF(c->atoms->sums), HY_BUF(c->state),
                  HY_BUF(c->factors));
    hy_share(&c->first_factors, stream);
}

void hy_coupling_after_move(hy_coupling *c, hy_stream *stream, int flags, int offset)
{
    const int measures = flags & (HY_STEP_KINETIC | HY_STEP_STOP_DRIFT);
    const int changes = flags & (HY_STEP_BAROSTAT | HY_STEP_STOP_DRIFT);
    const bool finishes = measures || changes || (flags & HY_STEP_PRESSURE);
    /* The next search reads the box's velocity. */
    const bool accelerates = c->settings.verlet && (flags & HY_STEP_KEEP_PRESSURE);
    const hy_atoms *a = c->atoms;

    if (measures)
        hy_coupling_measure(c, stream, flags);
    if (finishes)
        hy_share(&c->all_sums, stream);
    if (finishes && hy_leads(a->domain))
        HY_LAUNCH(stream, c->finish, one_group(c), HY_INT(flags), HY_INT(offset),
                  HY_BUF(c->device_settings), HY_BUF(c->annealing), HY_BUF(c->atoms->progress),
                  HY_BUF(a->box), HY_BUF(a->sums), HY_BUF(c->state), HY_BUF(c->factors),
                  HY_BUF(a->images), HY_BUF(c->records));
    if (changes || accelerates)
        hy_share(&c->last_factors, stream);
    if (changes)
        HY_LAUNCH(stream, c->apply, hy_grid_for(a->dev, a->layout.atoms, GROUP),
                  HY_INT(a->layout.atoms), HY_INT(flags), HY_FLOAT(c->drift_time),
                  HY_BUF(c->factors), HY_BUF(c->groups), HY_BUF(a->slot_of), HY_BUF(a->x),
                  HY_BUF(a->v), HY_BUF(a->sorted_x));
    if (flags & HY_STEP_STOP_DRIFT)
        hy_spin_stop(&c->spin, stream, c->groups.mem);
    if (flags & HY_STEP_UNSKEW)
        HY_LAUNCH(stream, c->unskew, one_group(c), HY_INT(offset), HY_BUF(c->device_settings),
                  HY_BUF(a->progress), HY_BUF(a->box), HY_BUF(a->images));
}

void hy_coupling_count_steps(hy_coupling *c, hy_stream *stream, int steps)
{
    HY_LAUNCH(stream, c->count_steps, one_group(c), HY_INT(steps), HY_BUF(c->atoms->progress));
}
