#include "run/ensemble/ladder.h"

#include "base/alloc.h"
#include "formats/ndx.h"
#include "system/tempering.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

static double temperature_of_input(const hy_system *system)
{
    const hy_thermostat_options *thermostat = &system->protocol.thermostat;

    return thermostat->group_count > 0 ? thermostat->groups[0].ref_t : 0;
}

static double factor_of(const hy_run *run)
{
    return pow(temperature_of_input(run->system) / run->options->solute_temperature,
               (double)run->member.index / (run->options->directory_count - 1));
}

/* Such as "5" or "1-22". */
static bool parse_range(const char *word, long long *first, long long *last)
{
    char *end;

    *first = *last = strtoll(word, &end, 10);
    if (*end == '-' && isdigit((unsigned char)end[1]))
        *last = strtoll(end + 1, &end, 10);
    return isdigit((unsigned char)*word) && !*end;
}

static hy_status select_in_index(const hy_run *run, const char *name, bool *selected, bool *found,
                                 hy_error *err)
{
    static const hy_signature any = {"index file", 0, 0, ""};
    const char *path = run->path[HY_FILE_INDEX].text;
    hy_bytes file = {0};
    hy_status status = hy_read_file(path, &any, &file, err);

    if (status == HY_OK)
        status = hy_ndx_select(file.data, file.size, name, run->system->topology.atom_count,
                               selected, found, err);
    if (status != HY_OK)
        hy_error_prefix(err, "%s", path);
    free(file.data);
    return status;
}

static bool select_molecules(const hy_topology *top, const char *name, bool *selected)
{
    bool found = false;

    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++) {
        const hy_molecule_type *molecule = &top->molecule_types[b->type];

        if (strcasecmp(molecule->name, name) != 0)
            continue;
        found = true;
        for (int i = 0; i < b->molecule_count * molecule->atom_count; i++)
            selected[b->first_atom + i] = true;
    }
    return found;
}

static bool select_group(const hy_topology *top, const char *name, bool *selected)
{
    for (hy_group_kind kind = 0; kind < HY_GROUP_KINDS; kind++) {
        for (int group = 0; group < top->groups[kind].count; group++) {
            if (strcasecmp(top->groups[kind].names[group], name) != 0)
                continue;
            for (int i = 0; i < top->atom_count; i++)
                selected[i] |= hy_atom_group(top, kind, i) == group;
            return true;
        }
    }
    return false;
}

static hy_status select_word(const hy_run *run, const char *word, bool *selected, hy_error *err)
{
    const hy_topology *top = &run->system->topology;
    long long first, last;
    bool found = false;

    if (parse_range(word, &first, &last)) {
        if (first < 1 || last < first || last > top->atom_count)
            return hy_fail(err, HY_INVALID, "-solute %s is no range within the atoms 1-%d", word,
                           top->atom_count);
        for (long long atom = first; atom <= last; atom++)
            selected[atom - 1] = true;
        return HY_OK;
    }
    if (run->options->file[HY_FILE_INDEX])
        HY_TRY(select_in_index(run, word, selected, &found, err));
    if (found || select_molecules(top, word, selected) || select_group(top, word, selected))
        return HY_OK;
    return hy_fail(err, HY_INVALID,
                   "-solute %s is no group of the index file (-n), no molecule type such as %s, no "
                   "group of the input's .mdp options, and no range of atoms such as 1-22",
                   word, top->molecule_types[top->blocks[0].type].name);
}

static hy_status temper(hy_run *run, bool *selected, hy_error *err)
{
    const hy_run_options *options = run->options;
    const hy_topology *top = &run->system->topology;

    for (int i = 0; i < options->solute_count; i++)
        HY_TRY(select_word(run, options->solute[i], selected, err));
    for (int i = 0; i < top->atom_count; i++) {
        run->solute.atoms += selected[i];
        run->solute.charge += selected[i] ? hy_topology_atom(top, i).atom->charge : 0;
    }
    if (run->solute.atoms == 0)
        return hy_fail(err, HY_INVALID, "-solute selects no atom");
    return hy_temper_solute(run->system, selected, factor_of(run), err);
}

hy_status hy_ladder_temper(hy_run *run, hy_error *err)
{
    const double lowest = temperature_of_input(run->system);
    bool *selected;

    if (!(lowest > 0 && run->options->solute_temperature > lowest))
        return hy_fail(err, HY_INVALID,
                       "-tmax %g must be above the input's ref-t, which is %g and must be positive",
                       run->options->solute_temperature, lowest);
    HY_TRY(HY_NEW(&selected, run->system->topology.atom_count, err));
    const hy_status status = temper(run, selected, err);

    free(selected);
    return status;
}

void hy_ladder_say(hy_run *run)
{
    const double factor = factor_of(run);

    hy_run_say(run, HY_SAY_NEWS,
               "Solute tempering of %d atoms, with a charge of %.3f: scaled by %.6f, as at %.2f K",
               run->solute.atoms, round(1000 * run->solute.charge) / 1000 + 0.0, factor,
               temperature_of_input(run->system) / factor);
}
