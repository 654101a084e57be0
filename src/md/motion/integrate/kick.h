/* The options of a kick in stages.cl. */
#ifndef HY_MD_INTEGRATE_KICK_H
#define HY_MD_INTEGRATE_KICK_H

enum {
    HY_KICK_HALF = 1,      /* Over half a step. The move is still that of a whole one. */
    HY_KICK_SCALED = 2,    /* With keep and gain of hy_coupling_factors. */
    HY_KICK_DRAG = 4,      /* With its box_drag. */
    HY_KICK_STRIDE = 8,    /* With its stride. */
    HY_KICK_BROWNIAN = 16, /* From a random velocity. */
    HY_KICK_TRIAL = 32,    /* Sets only the move, and leaves out the acceleration of groups. */
    HY_KICK_CLEAR = 64     /* Clears the forces. */
};

#endif
