/* What happens in a step, beyond forces and the move. */
#ifndef HY_MD_STEP_FLAGS_H
#define HY_MD_STEP_FLAGS_H

enum {
    HY_STEP_SEARCH = 1,
    HY_STEP_OLD_KINETIC = 2,  /* Measure the kinetic energy before the move. */
    HY_STEP_THERMOSTAT = 4,   /* Set its factors, and apply them in the move. */
    HY_STEP_BAROSTAT = 8,     /* Change the box, and scale the atoms after the move. */
    HY_STEP_KINETIC = 16,     /* Measure the kinetic energy after the move. */
    HY_STEP_PRESSURE = 32,    /* Compute the virial and the pressure. */
    HY_STEP_ENERGIES = 64,    /* Compute energies, and record them. */
    HY_STEP_STOP_DRIFT = 128, /* Remove centre-of-mass motion after the move. */
    HY_STEP_KEEP_FORCES = 256,
    HY_STEP_KEEP_PRESSURE = 512,   /* For the next step of the barostat. */
    HY_STEP_SAMPLE_BIAS = 1 << 10, /* AWH takes a sample, */
    HY_STEP_UPDATE_BIAS = 1 << 11, /* and updates its estimate of the free energy. */
    HY_STEP_MOVE_LAMBDA = 1 << 12, /* The lambda state of the next step is drawn. */
    HY_STEP_COUNT_IONS = 1 << 13,
    HY_STEP_SWAP_IONS = 1 << 14,      /* They may be swapped too, as the next step searches. */
    HY_STEP_UNDO_DRIFT = 1 << 15,     /* With HY_STEP_STOP_DRIFT: move the groups back too. */
    HY_STEP_UNSKEW = 1 << 16,         /* After the move, choose less skewed edges for the box. */
    HY_STEP_SLOW = 1 << 17,           /* The slow forces of multiple time stepping act. */
    HY_STEP_TELL_POTENTIAL = 1 << 24, /* A host force needs it. */
    HY_STEP_EVALUATION = 1 << 23,     /* Of a rerun's frame, or a minimiser's trial. */
    /* Velocity Verlet: see verlet/verlet.h. */
    HY_STEP_SYNCHRONOUS = 1 << 18,   /* The velocities are already those of the full step. */
    HY_STEP_CLOSE_BATHS = 1 << 19,   /* Couple before the full step is recorded, */
    HY_STEP_OPEN_BATHS = 1 << 20,    /* and after. */
    HY_STEP_KINETIC_KNOWN = 1 << 21, /* Take the kinetic and the stored energy from the factors. */
    HY_STEP_COLLIDE = 1 << 22        /* Andersen's thermostat acts. */
};

#endif
