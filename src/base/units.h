/* Physical constants in nm, ps, u, e, K and kJ/mol (CODATA 2018). */
#ifndef HY_BASE_UNITS_H
#define HY_BASE_UNITS_H

#define HY_PI 3.14159265358979323846
#define HY_BOLTZMANN 0.00831446261815324    /* kJ/mol/K */
#define HY_COULOMB_CONSTANT 138.93545764438 /* 1 / (4 pi eps0), kJ/mol nm / e^2 */
#define HY_BAR 16.6053906717385             /* bar in one kJ/mol/nm^3 */
#define HY_KG_PER_M3 1.66053906660          /* kg/m^3 in one u/nm^3 */
#define HY_FARADAY 96.4853321233100         /* kJ/mol in one e V */
#define HY_DEBYE 48.0320471257              /* Debye in one e nm */

#endif
