/* Andersen's thermostat (J. Chem. Phys. 72, 2384): with some chance, an atom takes a new velocity
 * from the Maxwell distribution of its bath. Baths at 0 K leave their atoms alone.
 *
 * Layout: as in domain/atoms.h and shared.h. Sets move to dt v, for the constraints.
 * Launch: any grid.
 */
#include "md/motion/integrate/thermostat.h"

HY_KERNEL void hy_collide(int atoms, int offset, float chance,
                          HY_GLOBAL const hy_coupling_settings *s,
                          HY_GLOBAL const hy_double2 *annealing,
                          HY_GLOBAL const hy_progress *progress, HY_GLOBAL const int32_t *id_of,
                          HY_GLOBAL const hy_atom_groups *groups, HY_GLOBAL hy_float4 *v,
                          HY_GLOBAL hy_float4 *move)
{
    const int64_t step = hy_step_at(progress, offset);

    HY_FOR_EACH(atom, atoms) {
        const int bath = HY_TEMPERATURE_GROUP(groups[atom]);
        const float heat = (float)(HY_BOLTZMANN * hy_bath_temperature(s, bath, annealing, step));
        const float luck =
            hy_uniform(hy_draw(s->seed, step, HY_FOR_THERMOSTAT, id_of[atom], 0).word[0]);
        const float inv_mass = v[atom].w;
        hy_vec3 u = hy_xyz(v[atom]);

        if (luck <= chance && heat > 0)
            u = hy_unfrozen(groups[atom], hy_langevin_velocity(u, 0, hy_sqrt(heat), inv_mass,
                                                               s->seed, step, id_of[atom]));
        v[atom] = hy_with_w(u, inv_mass);
        move[atom] = hy_with_w(hy_scale((float)s->dt, u), 0);
    }
}
