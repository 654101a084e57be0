/* Each function decodes arbitrary bytes and, if they pass, uses the result as a run would. It
 * returns whether they passed, and aborts if the reader broke a promise. The fuzzers and the
 * mutation test share them. */
#ifndef HY_TESTS_FORMATS_EXERCISE_H
#define HY_TESTS_FORMATS_EXERCISE_H

#include <stdbool.h>
#include <stddef.h>

typedef bool exercise(const unsigned char *data, size_t size);

exercise exercise_tpr, exercise_cpt, exercise_xtc, exercise_trr, exercise_gro, exercise_g96,
    exercise_pdb, exercise_edr, exercise_log, exercise_xvg, exercise_ndx, exercise_mrc,
    exercise_table, exercise_edi, exercise_awh;

#endif
