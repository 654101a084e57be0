#include "matrix.h"

static bool is_stored(const matrix *a, int i, int j)
{
    return i - j <= a->kl && j - i <= a->ku && !(i == j && a->kind == UNIT_TRIANGULAR);
}

/* The formulas of the BLAS standard. */
static int64_t place(const matrix *a, int64_t i, int64_t j)
{
    const bool by_column = a->layout == HY_COL_MAJOR;
    const int64_t line = by_column ? j : i, within = by_column ? i : j;
    const int64_t before = by_column ? a->ku : a->kl; /* Stored in a line before the diagonal. */

    if (a->form == FULL)
        return line * a->ld + within;
    if (a->form == BANDED)
        return line * a->ld + before + within - line;
    return before > 0 ? line * (line + 1) / 2 + within : line * (2 * a->n - line - 1) / 2 + within;
}

void expect_entry(matrix *a, int i, int j, number value, double tolerance)
{
    if (is_stored(a, i, j))
        put(&a->buffer, place(a, i, j), value, tolerance);
}

static void fill_entry(fixture *f, matrix *a, int i, int j)
{
    const int neighbours = HY_MIN(a->kl + a->ku + 1, a->n);
    number value = random_number(f);

    if (a->dominant)
        value = round_to_storage(f, i == j ? value + 3 : value / neighbours);
    expect_entry(a, i, j, a->poisoned ? NAN : value, 0);
    if (a->kind == SYMMETRIC || a->kind == HERMITIAN)
        *entry(a, j, i) = a->kind == HERMITIAN ? conj(value) : value;
    *entry(a, i, j) = i == j && a->kind == HERMITIAN ? creal(value) : value;
}

void fill_matrix(fixture *f, role use, matrix *a)
{
    const int lines = a->layout == HY_COL_MAJOR ? a->n : a->m;
    const int length = a->form == BANDED           ? a->kl + a->ku + 1
                       : a->layout == HY_COL_MAJOR ? a->m
                                                   : a->n;

    a->ld = length + (a->plain ? 0 : (int)pick(f, 0, 3));
    a->buffer = new_buffer(f, use, (int64_t)lines * a->ld, a->plain);
    a->dense = new_numbers((int64_t)a->m * a->n);
    for (int j = 0; j < a->n; j++) {
        for (int i = HY_MAX(j - a->ku, 0); i < a->m && i - j <= a->kl; i++) {
            if (is_stored(a, i, j))
                fill_entry(f, a, i, j);
            else
                *entry(a, i, j) = 1;
        }
    }
    upload(f, &a->buffer);
    a->argument = (hy_matrix){hy_mem_native(a->buffer.mem), a->buffer.offset, a->ld};
}

void verify_matrix(fixture *f, matrix *a)
{
    verify(f, &a->buffer);
    free(a->dense);
}
