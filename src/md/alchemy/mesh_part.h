/* The mesh energy E is quadratic in the charges. So with q = (1 - lambda) qA + lambda qB,
 *
 *     (1 - lambda) E(qA) + lambda E(qB) = E(q) + E(sqrt(lambda (1 - lambda)) (qB - qA)).
 *
 * Each part is an ordinary mesh with charges of its own, and the second vanishes at either end. The
 * sum is linear in lambda, so one more mesh, of an end state, gives its slope. Above a lambda
 * of 1 the second is -E(sqrt(lambda (lambda - 1)) (qB - qA)), which is a mesh of the other sign.
 */
#ifndef HY_MD_ALCHEMY_MESH_PART_H
#define HY_MD_ALCHEMY_MESH_PART_H

enum { HY_MESH_MEAN, HY_MESH_CHANGE, HY_MESH_BEYOND, HY_MESH_END, HY_MESH_PARTS };

#endif
