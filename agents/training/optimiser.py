"""Muon for the hidden layers' weights, and Adam for the rest.

The features are strongly correlated, so a few directions dominate the gradient. Muon steps along
its momentum with all singular values made about equal, and so learns the others as quickly.
"""

import numpy as np
import torch
from torch import Tensor, nn

from wildsuit.envs.engine.state import Array

_MOMENTUM = 0.9
_STEP = 5.0  # Muon's, as a multiple of Adam's learning rate.
_DECAY = 0.02  # Its steps never shrink, so without this the weights would wander off.
_NEWTON_SCHULZ = 3.4445, -4.775, 2.0315  # The coefficients that Muon's authors tuned.
_ADAM_PARTS = ("step", "exp_avg", "exp_avg_sq")


class Muon:
    """It works beside the policy's own Adam, whose state stays sound for the stock update."""

    def __init__(self, layers: nn.ModuleList, adam: torch.optim.Optimizer) -> None:
        self._adam, self._all = adam, list(layers.parameters())
        matrices = [layer.get_parameter("weight") for layer in list(layers)[:-1]]
        self._momenta: dict[Tensor, Tensor] = {each: torch.zeros_like(each) for each in matrices}
        for each in self._all:
            blank = each.new_zeros(()), torch.zeros_like(each), torch.zeros_like(each)
            adam.state[each] = dict(zip(_ADAM_PARTS, blank, strict=True))

    @torch.no_grad()
    def step(self) -> None:
        rate = _STEP * self._adam.param_groups[0]["lr"]
        for weights, momentum in self._momenta.items():
            momentum.lerp_(weights.grad, 1 - _MOMENTUM)  # type: ignore[arg-type]
            momentum.masked_fill_(momentum.abs() < 1e-12, 0)  # Subnormal numbers are very slow.
            weights.mul_(1 - rate * _DECAY).sub_(_orthogonalised(momentum), alpha=rate)
            weights.grad = None  # So Adam passes over it.
        self._adam.step()

    def tensors(self) -> dict[str, Array]:
        """A copy of the state."""
        return {name: kept.cpu().numpy().copy() for name, kept in self._state().items()}

    def load(self, tensors: dict[str, Array]) -> None:
        for name, kept in self._state().items():
            if name not in tensors or tensors[name].shape != kept.shape:
                raise ValueError("the optimiser's state does not fit the network")
            kept.copy_(torch.from_numpy(np.array(tensors[name])))

    def _state(self) -> dict[str, Tensor]:
        """A momentum has the name of Adam's, so a run that began with Adam alone goes on."""
        state: dict[str, Tensor] = {}
        for number, each in enumerate(self._all):
            own = {"exp_avg": self._momenta[each]} if each in self._momenta else None
            parts = own or self._adam.state[each]
            state |= {f"adam.{number}.{part}": kept for part, kept in parts.items()}
        return state


def _orthogonalised(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    linear, cubic, quintic = _NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        square = matrix @ matrix.T
        higher = torch.addmm(square, square, square, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, higher, matrix, beta=linear)
    return matrix
