/* Writes .pdb files with the records and columns that GROMACS uses. Lengths are in angstroms. */
#include "base/units.h"
#include "formats/columns.h"
#include "formats/frame.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum { NAME = 4 };

/* Empty if the atomic number is unknown. */
static void element_symbol(int atomic_number, char symbol[3])
{
    static const char symbols[] =
        "H HeLiBeB C N O F NeNaMgAlSiP S ClArK CaScTiV CrMnFeCoNiCuZnGaGeAsSeBrKrRbSrY ZrNbMoTcRuRh"
        "PdAgCdInSnSbTeI XeCsBaLaCePrNdPmSmEuGdTbDyHoErTmYbLuHfTaW ReOsIrPtAuHgTlPbBiPoAtRnFrRaAcTh"
        "PaU NpPuAmCm";

    memset(symbol, 0, 3);
    if (atomic_number < 1 || atomic_number > (int)sizeof symbols / 2)
        return;
    const char *letters = symbols + 2 * (size_t)(atomic_number - 1);

    memcpy(symbol, letters, letters[1] == ' ' ? 1 : 2);
}

static double dot(const float a[3], const float b[3])
{
    return (double)a[0] * b[0] + (double)a[1] * b[1] + (double)a[2] * b[2];
}

static void put_cell(hy_encoder *pdb, const float box[3][3])
{
    bool fits = true;

    hy_put_line(pdb, "REMARK    THIS IS A SIMULATION BOX");
    hy_put_text(pdb, "CRYST1");
    for (int d = 0; d < 3; d++)
        fits &= hy_put_within(pdb, 10 * sqrt(dot(box[d], box[d])), 9, 3);
    for (int d = 0; d < 3; d++) {
        const float *a = box[(d + 1) % 3], *b = box[(d + 2) % 3];
        const double lengths = sqrt(dot(a, a) * dot(b, b));

        fits &=
            hy_put_number(pdb, lengths > 0 ? acos(dot(a, b) / lengths) * 180 / HY_PI : 90, 7, 2);
    }
    hy_put_line(pdb, " P 1           1");
    if (!fits && pdb->status == HY_OK)
        pdb->status = hy_fail(pdb->err, HY_INVALID, "the box does not fit the file's columns");
}

static void put_atom(hy_encoder *pdb, const hy_frame *frame, const hy_topology *top, int atom)
{
    const hy_atom_info info = hy_topology_atom(top, atom);
    const char *name = info.atom->name;
    const char insertion[] = {info.molecule_type->residues[info.atom->residue].insertion_code, 0};
    const float *x = frame->x[atom];
    char element[3];

    element_symbol(info.atom->atomic_number, element);
    /* The element's symbol ends in column 14, unless the name needs all four columns. */
    const bool from_column_13 =
        strlen(name) >= NAME || (element[1] && strncasecmp(name, element, 2) == 0);
    const size_t residue_width = strlen(info.residue_name) >= NAME ? NAME : NAME - 1;

    hy_put_text(pdb, "ATOM  ");
    hy_put_wrapped(pdb, atom + 1, 5);
    hy_put_text(pdb, from_column_13 ? " " : "  ");
    hy_put_left(pdb, name, from_column_13 ? NAME : NAME - 1);
    hy_put_text(pdb, " ");
    hy_put_right(pdb, info.residue_name, residue_width);
    hy_put_left(pdb, "", NAME - residue_width + 1); /* With the chain, which a .tpr lacks. */
    hy_put_wrapped(pdb, info.residue_number, 4);
    hy_put_left(pdb, insertion, 4);
    hy_put_position(pdb, (float[]){10 * x[0], 10 * x[1], 10 * x[2]}, 8, 3, atom);
    hy_put_text(pdb, "  1.00  0.00"); /* Occupancy and B-factor */
    hy_put_right(pdb, element, 12);
    hy_put_line(pdb, "");
}

hy_status hy_pdb_encode(const hy_frame *frame, const hy_topology *top, const char *title,
                        hy_bytes *out, hy_error *err)
{
    hy_encoder pdb = hy_encoder_begin(out, err);

    hy_put_text(&pdb, "TITLE     ");
    hy_put_line(&pdb, title);
    if (frame->box[0][0] != 0)
        put_cell(&pdb, frame->box);
    hy_put_line(&pdb, "MODEL        1");
    for (int i = 0; i < top->atom_count && pdb.status == HY_OK; i++)
        put_atom(&pdb, frame, top, i);
    hy_put_line(&pdb, "TER");
    hy_put_line(&pdb, "ENDMDL");
    return hy_encoder_end(&pdb);
}
