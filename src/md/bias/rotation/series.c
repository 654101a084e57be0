#include "md/bias/rotation/series.h"

#include <math.h>

#define DEGREES (180 / HY_PI)

enum { FEWEST_ATOMS_TO_FIT = 4 };

#define FOR_EACH_GROUP(g, system)                                                                  \
    for (int g = 0; g < (system)->hamiltonian.rotation.group_count; g++)

static const hy_rotation_group *group_at(const hy_system *system, int g)
{
    return &system->hamiltonian.rotation.groups[g];
}

static int scan_count(const hy_rotation_group *group)
{
    return group->fit == HY_ROTATION_FIT_POTENTIAL ? group->scan_count : 0;
}

static double scanned_angle(const hy_rotation_group *group, int i)
{
    return group->scan_step * (i - 0.5 * (group->scan_count - 1));
}

static double scanned_energy(hy_rotation_samples s, int g, int i)
{
    const hy_rotor *rotor = &s.plan->rotors[g];
    double energy = 0;

    for (int n = rotor->whole + (rotor->slab_count > 0); n <= rotor->whole + rotor->slab_count; n++)
        if (s.slabs[n].atoms > 0)
            energy += s.scans[s.plan->slabs[n].first_scan + i];
    return energy;
}

/* Angles, torques and energies */

typedef struct {
    double angle, torque, energy;
} group_totals;

static group_totals totals_of(const hy_rotation_group *group, hy_rotation_samples s, int g)
{
    const hy_rotor *rotor = &s.plan->rotors[g];
    group_totals totals = {.angle = DEGREES * s.slabs[rotor->whole].angle};
    double lowest = INFINITY;

    for (int n = rotor->whole; n <= rotor->whole + rotor->slab_count; n++) {
        totals.torque += s.slabs[n].torque;
        totals.energy += s.slabs[n].energy;
    }
    for (int i = 0; i < rotor->scan_count; i++) {
        const double energy = scanned_energy(s, g, i);

        if (energy < lowest)
            totals.angle = scanned_angle(group, i);
        lowest = fmin(lowest, energy);
    }
    return totals;
}

static void list_totals(const hy_system *system, const void *module, const hy_row *row,
                        hy_columns *columns)
{
    const hy_rotation_samples s =
        row ? hy_rotation_samples_at(module, row) : (hy_rotation_samples){0};

    FOR_EACH_GROUP(g, system)
        hy_add_column(columns, group_at(system, g)->rate * s.time, "theta_ref%d (degrees)", g);
    FOR_EACH_GROUP(g, system) {
        const hy_rotation_group *group = group_at(system, g);
        const bool fits = hy_rotation_is_flexible(group) || scan_count(group) > 0;
        const group_totals totals = row ? totals_of(group, s, g) : (group_totals){0};

        hy_add_column(columns, totals.angle, "theta_%s%d (degrees)", fits ? "fit" : "av", g);
        hy_add_column(columns, totals.torque, "tau%d (kJ/mol)", g);
        hy_add_column(columns, totals.energy, "energy%d (kJ/mol)", g);
    }
}

static int totals_interval(const hy_system *system)
{
    const hy_rotation_options *options = &system->hamiltonian.rotation;

    return options->group_count > 0 ? options->interval : 0;
}

static void describe_groups(const hy_system *system, FILE *to)
{
    FOR_EACH_GROUP(g, system) {
        const hy_rotation_group *group = group_at(system, g);

        fprintf(to, "# Group %d: rot-type %s, rot-vec %g %g %g, rot-rate %g, rot-fit-method %s", g,
                hy_rotation_type_name(group->type), group->axis[0], group->axis[1], group->axis[2],
                group->rate, hy_rotation_fit_name(group->fit));
        if (hy_rotation_is_flexible(group))
            fprintf(to, ", rot-slab-dist %g", group->slab_distance);
        fputc('\n', to);
    }
}

static bool write_totals_heading(const hy_system *system, FILE *to)
{
    describe_groups(system, to);
    hy_write_labels(to, "Rotation angles and energy", "angles (degrees) and energies (kJ/mol)");
    return true;
}

/* The three logs of slabs have one kind of row. For each group it has a group_head, the energies at
 * the scanned angles, and a slab_entry for each slab. */

typedef struct {
    double angle, slab_count;
} group_head;

typedef struct {
    double number, atoms, centre[3], torque, angle;
} slab_entry;

static void add_values(hy_columns *columns, const void *entry, size_t size)
{
    for (size_t i = 0; i < size / sizeof(double); i++)
        hy_add_column(columns, ((const double *)entry)[i], "%s", "");
}

static slab_entry entry_of(hy_slab_sample s, int number)
{
    return (slab_entry){
        number, s.atoms, {s.centre.x, s.centre.y, s.centre.z}, s.torque, DEGREES * s.angle};
}

static void list_slabs(const hy_system *system, const void *module, const hy_row *row,
                       hy_columns *columns)
{
    const hy_rotation_samples s =
        row ? hy_rotation_samples_at(module, row) : (hy_rotation_samples){0};

    FOR_EACH_GROUP(g, system) {
        const hy_rotation_group *group = group_at(system, g);
        const hy_rotor *rotor = row ? &s.plan->rotors[g] : NULL;
        const int slabs = row ? rotor->slab_count : hy_slabs_of(system, group).count;

        add_values(columns, &(group_head){group->rate * s.time, slabs}, sizeof(group_head));
        for (int i = 0; i < scan_count(group); i++)
            hy_add_column(columns, row ? scanned_energy(s, g, i) : 0, "%s", "");
        for (int n = 0; n < slabs; n++) {
            const slab_entry entry =
                row ? entry_of(s.slabs[rotor->whole + 1 + n], rotor->first_number + n)
                    : (slab_entry){0};

            add_values(columns, &entry, sizeof entry);
        }
    }
}

typedef struct {
    double angle;
    const double *energies;
    const slab_entry *slabs, *end;
} group_row;

static group_row next_group(const hy_rotation_group *group, const double **values)
{
    const group_head *head = (const group_head *)*values;
    const double *energies = (const double *)(head + 1);
    const slab_entry *slabs = (const slab_entry *)(energies + scan_count(group));
    const group_row row = {head->angle, energies, slabs, slabs + (int)head->slab_count};

    *values = (const double *)row.end;
    return row;
}

static void begin_line(FILE *to, double time, int group)
{
    fprintf(to, "%12.4f %5d", time, group);
}

static void write_angles(const hy_system *system, double time, const double *values, FILE *to)
{
    FOR_EACH_GROUP(g, system) {
        const int scanned = scan_count(group_at(system, g));
        const group_row row = next_group(group_at(system, g), &values);

        if (scanned == 0 && row.slabs == row.end)
            continue;
        begin_line(to, time, g);
        fprintf(to, " %11.4f", row.angle);
        for (int i = 0; i < scanned; i++)
            fprintf(to, " %11.4e", row.energies[i]);
        for (const slab_entry *s = row.slabs; s < row.end && scanned == 0; s++)
            if (s->atoms >= FEWEST_ATOMS_TO_FIT)
                fprintf(to, " %5.0f %5.0f %11.3f", s->number, s->atoms, s->angle);
        fputc('\n', to);
    }
}

static void write_centre(FILE *to, double number, double x, double y, double z)
{
    fprintf(to, " %5.0f %11.4e %11.4e %11.4e", number, x, y, z);
}

static void write_centres(const hy_system *system, double time, const double *values, FILE *to)
{
    FOR_EACH_GROUP(g, system) {
        const group_row row = next_group(group_at(system, g), &values);

        if (row.slabs == row.end)
            continue;
        begin_line(to, time, g);
        for (const slab_entry *s = row.slabs; s < row.end; s++)
            if (s->atoms > 0)
                write_centre(to, s->number, s->centre[0], s->centre[1], s->centre[2]);
        fputc('\n', to);
    }
}

static void write_torques(const hy_system *system, double time, const double *values, FILE *to)
{
    FOR_EACH_GROUP(g, system) {
        const group_row row = next_group(group_at(system, g), &values);

        if (row.slabs == row.end)
            continue;
        begin_line(to, time, g);
        for (const slab_entry *s = row.slabs; s < row.end; s++)
            if (s->atoms > 0)
                fprintf(to, " %5.0f %11.4e", s->number, s->torque);
        fputc('\n', to);
    }
}

static bool write_angle_heading(const hy_system *system, FILE *to)
{
    describe_groups(system, to);
    fputs(
        "# Time (ps), group and the reference's angle (degrees); then, for each slab, its number,\n"
        "# its count of atoms and its fitted angle.\n",
        to);
    FOR_EACH_GROUP(g, system) {
        const hy_rotation_group *group = group_at(system, g);

        if (scan_count(group) > 0)
            fprintf(to,
                    "# Instead of slabs, group %d has its energy (kJ/mol) at %g to %g degrees from "
                    "the reference, in steps of %g.\n",
                    g, scanned_angle(group, 0), scanned_angle(group, group->scan_count - 1),
                    group->scan_step);
    }
    return false;
}

static bool write_centre_heading(const hy_system *system, FILE *to)
{
    describe_groups(system, to);
    fputs("# Time (ps) and group; then, for each slab, its number and its centre (nm).\n"
          "# The reference has the time -1.\n",
          to);
    FOR_EACH_GROUP(g, system) {
        const hy_slab_range slabs = hy_slabs_of(system, group_at(system, g));

        if (slabs.count == 0)
            continue;
        begin_line(to, -1, g);
        for (int n = slabs.first_number; n < slabs.first_number + slabs.count; n++) {
            const hy_vec3 centre = hy_slab_reference(system, group_at(system, g), n);

            write_centre(to, n, centre.x, centre.y, centre.z);
        }
        fputc('\n', to);
    }
    return false;
}

static bool write_torque_heading(const hy_system *system, FILE *to)
{
    describe_groups(system, to);
    fputs("# Time (ps) and group; then, for each slab, its number and the torque around the axis\n"
          "# (kJ/mol).\n",
          to);
    return false;
}

static int slab_interval(const hy_system *system)
{
    FOR_EACH_GROUP(g, system)
        if (hy_rotation_is_flexible(group_at(system, g)))
            return system->hamiltonian.rotation.slab_interval;
    return 0;
}

static int angle_interval(const hy_system *system)
{
    FOR_EACH_GROUP(g, system)
        if (scan_count(group_at(system, g)) > 0)
            return system->hamiltonian.rotation.slab_interval;
    return slab_interval(system);
}

#define OF_ROTATION                                                                                \
    .in_every_frame = true, .depends_on = "the rotation groups, or their potentials or fits",      \
    .fields = {.with = {"rot-group", "rot-type", "rot-fit-method"}}
#define OF_SLABS .adds_name = true, .extension = ".log", .list_columns = list_slabs, OF_ROTATION

const hy_series hy_rotation_series = {
    .name = "rotation",
    .flag = "ro",
    .contents = "enforced rotation",
    .format = " %14.8g",
    .interval = totals_interval,
    .write_heading = write_totals_heading,
    .list_columns = list_totals,
    OF_ROTATION,
};

const hy_series hy_rotation_angle_series = {
    .name = "rotangles",
    .flag = "ra",
    .contents = "the angles of rotating slabs",
    .interval = angle_interval,
    .write_heading = write_angle_heading,
    .write_row = write_angles,
    OF_SLABS,
};

const hy_series hy_rotation_slab_series = {
    .name = "rotslabs",
    .flag = "rs",
    .contents = "the centres of rotating slabs",
    .interval = slab_interval,
    .write_heading = write_centre_heading,
    .write_row = write_centres,
    OF_SLABS,
};

const hy_series hy_rotation_torque_series = {
    .name = "rottorque",
    .flag = "rt",
    .contents = "the torques on rotating slabs",
    .interval = slab_interval,
    .write_heading = write_torque_heading,
    .write_row = write_torques,
    OF_SLABS,
};
