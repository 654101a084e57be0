"""Device arrays, shared with PyTorch. It runs where that is installed."""

import importlib.util
import unittest
from typing import Any

import numpy as np
from common import ON, Array, Case, peptide
from test_forces import LENGTH, NPT, STIFFNESS, three_atoms


@unittest.skipUnless(importlib.util.find_spec("torch"), "PyTorch is not installed")
class Torch(Case):
    def test_a_force_by_autograd(self) -> None:
        import torch

        def spring(positions: Any, box: Array) -> tuple[Any, Any]:
            x = torch.from_dlpack(positions).requires_grad_()
            self.assertEqual(x.device.type, ON["device"].partition(":")[0])
            energy = STIFFNESS / 2 * ((x[1] - x[0]).norm() - LENGTH) ** 2
            return energy.detach(), -torch.autograd.grad(energy, x)[0]

        inside, outside = three_atoms(True, **NPT), three_atoms(False, **NPT)
        outside.add_force(spring, [0, 1], on_device=True)
        for simulation in (inside, outside):
            simulation.step(300)
        self.assert_close(outside.box, inside.box, 1e-4)
        self.assert_close(outside.velocities, inside.velocities, 1e-4)
        self.assert_close(outside.energy(), inside.energy(), 6e-3)

    def test_copies(self) -> None:
        import torch

        simulation = peptide()
        positions, forces = torch.zeros((2, simulation.atom_count, 3), device=simulation.device)
        simulation.copy_on_device(positions=positions, forces=forces)
        np.testing.assert_array_equal(forces.cpu().numpy(), simulation.forces())
        edges = (positions.cpu().numpy() - simulation.positions) @ np.linalg.inv(simulation.box)
        np.testing.assert_allclose(edges, np.rint(edges), atol=1e-5)
