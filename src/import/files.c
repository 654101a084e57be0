#include "import/files.h"

#include "base/alloc.h"
#include "formats/awh_table.h"
#include "formats/edi.h"
#include "formats/mrc.h"
#include "formats/table.h"

#include <limits.h>
#include <string.h>

enum { MOST_TABLES = 4096 };

typedef struct {
    char text[PATH_MAX];
} path;

static hy_status locate(const hy_input_files *files, const char *name, path *to, hy_error *err)
{
    const char *directory = files->directory && name[0] != '/' ? files->directory : "";
    const char *slash = *directory && directory[strlen(directory) - 1] != '/' ? "/" : "";

    if (snprintf(to->text, sizeof to->text, "%s%s%s", directory, slash, name) >= PATH_MAX)
        return hy_fail(err, HY_INVALID, "%.200s...: the name is too long", name);
    return HY_OK;
}

static hy_status read_map(hy_system *system, const hy_input_files *files, hy_error *err)
{
    hy_density_options *density = &system->hamiltonian.density;
    path name;

    if (!density->active || !density->map_file)
        return HY_OK;
    HY_TRY(locate(files, density->map_file, &name, err));
    return hy_mrc_read(name.text, &system->arena, &density->map, err);
}

static hy_status read_eigenvectors(hy_system *system, const hy_input_files *files, hy_error *err)
{
    path name;

    if (!files->essential)
        return HY_OK;
    HY_TRY(locate(files, files->essential, &name, err));
    return hy_edi_read(name.text, system->topology.atom_count, &system->arena,
                       &system->hamiltonian.essential, err);
}

static hy_status add_table(hy_system *system, const hy_input_files *files, const char *name,
                           hy_table table, hy_error *err)
{
    hy_hamiltonian *h = &system->hamiltonian;
    path located;

    if (h->table_count == MOST_TABLES)
        return hy_fail(err, HY_UNSUPPORTED, "the input needs more than %d tables", MOST_TABLES);
    if (!h->tables &&
        !(h->tables = hy_arena_allocate(&system->arena, MOST_TABLES, sizeof table, err)))
        return HY_NO_MEMORY;
    HY_TRY(locate(files, name, &located, err));
    HY_TRY(hy_table_read(located.text, &system->arena, &table, err));
    h->tables[h->table_count++] = table;
    return HY_OK;
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

/* Each energy group has one for each wall, as in table_Protein_wall0.xvg. */
static hy_status read_wall_tables(hy_system *system, const hy_input_files *files, hy_error *err)
{
    const hy_wall_options *walls = &system->hamiltonian.walls;
    const hy_groups *groups = &system->topology.groups[HY_GROUPS_ENERGY];
    const int of_atoms = walls->type == HY_WALL_TABLE ? groups->count - walls->count : 0;
    const char *usual = files->common_name ? files->common_name : "table";
    const char *base = files->table && *files->table ? files->table : usual;
    const int length = (int)(strlen(base) - (ends_with(base, ".xvg") ? strlen(".xvg") : 0));

    for (int i = 0; i < of_atoms * walls->count; i++) {
        const int group = i / walls->count, wall = i % walls->count;
        path name;

        (void)snprintf(name.text, sizeof name.text, "%.*s_%s_%s.xvg", length, base,
                       groups->names[group], groups->names[of_atoms + wall]);
        for (hy_table_use use = HY_TABLE_OF_WALL_DISPERSION; use <= HY_TABLE_OF_WALL_REPULSION;
             use++)
            HY_TRY(add_table(system, files, name.text,
                             (hy_table){.use = use, .number = 2 * group + wall}, err));
    }
    return HY_OK;
}

typedef struct {
    char text[32];
} table_name;

static table_name usual_name(const hy_table *table)
{
    table_name name;

    (void)snprintf(name.text, sizeof name.text, "table_%c%d.xvg", "bad"[table->use],
                   table -> number);
    return name;
}

static hy_status read_bonded_table(hy_system *system, const hy_input_files *files,
                                   const hy_parameters *parameters, hy_error *err)
{
    const hy_table table = {.use = hy_table_use_of(parameters->kind),
                            .number = (int)parameters->p[1]};
    const char *name = NULL;
    const table_name usual = usual_name(&table);
    const char *ending = strchr(usual.text, '_');

    for (int i = 0; i < system->hamiltonian.table_count; i++)
        if (system->hamiltonian.tables[i].use == table.use &&
            system->hamiltonian.tables[i].number == table.number)
            return HY_OK;
    for (int i = 0; i < files->bonded_table_count; i++) {
        if (!ends_with(files->bonded_tables[i], ending))
            continue;
        if (name && strcmp(name, files->bonded_tables[i]) != 0)
            return hy_fail(err, HY_INVALID, "-tableb names both %s and %s for one table", name,
                           files->bonded_tables[i]);
        name = files->bonded_tables[i];
    }
    if (!name && !files->finds_bonded_tables)
        return hy_fail(err, HY_INVALID, "the %s need a file after -tableb whose name ends in %s",
                       hy_interactions[parameters->kind].name, ending);
    return add_table(system, files, name ? name : usual.text, table, err);
}

static hy_status read_tables_of_lists(hy_system *system, const hy_input_files *files,
                                      const hy_interaction_list *lists, hy_error *err)
{
    const hy_parameters *parameters = system->topology.force_field.parameters;

    for (hy_interaction kind = 0; kind < HY_F_COUNT; kind++) {
        const size_t width = 1 + (size_t)hy_interactions[kind].atoms;

        for (int i = 0; i < lists[kind].count && hy_is_tabulated(kind); i++)
            HY_TRY(
                read_bonded_table(system, files, &parameters[lists[kind].entries[i * width]], err));
    }
    return HY_OK;
}

static hy_status read_bonded_tables(hy_system *system, const hy_input_files *files, hy_error *err)
{
    const hy_topology *top = &system->topology;

    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++)
        if (b->molecule_count > 0)
            HY_TRY(read_tables_of_lists(system, files, top->molecule_types[b->type].lists, err));
    return read_tables_of_lists(system, files, top->intermolecular, err);
}

static hy_status read_awh_tables(hy_system *system, const hy_input_files *files, hy_error *err)
{
    const hy_awh_options *awh = &system->hamiltonian.awh;
    const char *base = files->awh && *files->awh ? files->awh : "awhinit";
    const int length = (int)(strlen(base) - (ends_with(base, ".xvg") ? strlen(".xvg") : 0));

    for (int b = 0; b < awh->bias_count; b++) {
        path name, located;

        if (!awh->biases[b].has_user_data)
            continue;
        if (awh->bias_count > 1)
            (void)snprintf(name.text, sizeof name.text, "%.*s%d.xvg", length, base, b);
        else
            (void)snprintf(name.text, sizeof name.text, "%.*s.xvg", length, base);
        HY_TRY(locate(files, name.text, &located, err));
        HY_TRY(hy_awh_table_read(located.text, &system->arena, &awh->biases[b], err));
    }
    return HY_OK;
}

hy_status hy_import_files(hy_system *system, const hy_input_files *files, hy_error *err)
{
    HY_TRY(read_map(system, files, err));
    HY_TRY(read_eigenvectors(system, files, err));
    HY_TRY(read_awh_tables(system, files, err));
    HY_TRY(read_wall_tables(system, files, err));
    return read_bonded_tables(system, files, err);
}

static bool reads_bonded_table(const hy_hamiltonian *h, const char *name)
{
    for (int i = 0; i < h->table_count; i++)
        if (h->tables[i].use < HY_TABLE_OF_WALL_DISPERSION &&
            ends_with(name, strchr(usual_name(&h->tables[i]).text, '_')))
            return true;
    return false;
}

const char *hy_unused_input_file(const hy_system *system, const hy_input_files *files, int index)
{
    const hy_hamiltonian *h = &system->hamiltonian;
    bool has_user_data = false;

    for (int i = 0; i < files->bonded_table_count; i++)
        if (!reads_bonded_table(h, files->bonded_tables[i]) && index-- == 0)
            return files->bonded_tables[i];
    if (files->table && (h->walls.count == 0 || h->walls.type != HY_WALL_TABLE) && index-- == 0)
        return *files->table ? files->table : "-table";
    for (int b = 0; b < h->awh.bias_count; b++)
        has_user_data |= h->awh.biases[b].has_user_data;
    if (files->awh && !has_user_data && index == 0)
        return *files->awh ? files->awh : "-awh";
    return NULL;
}
