"""How a network's weights follow a gradient: by Muon in hidden layers, and by Adam elsewhere."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import torch

from wildsuit.envs.engine.state import Array

MAX_GRAD_NORM = 0.5
MOMENTUM, SQUARE_MOMENTUM, EPSILON = 0.9, 0.999, 1e-5  # Adam's. Muon shares the first.
MUON_RATE = 5.0  # As a multiple of Adam's learning rate.
MUON_DECAY = 0.02  # Its steps never shrink, so without weight decay the weights would wander off.
NEWTON_SCHULZ = 3.4445, -4.775, 2.0315  # The coefficients that Muon's authors tuned.


class Device:
    """Where the arithmetic is done. On the processor NumPy does it, with far less overhead."""

    def __init__(self, device: torch.device) -> None:
        self._device, self.is_host = device, device == torch.device("cpu")
        self.library: Any = np if self.is_host else torch

    def put(self, array: Array) -> Any:
        return array if self.is_host else torch.tensor(array, device=self._device)

    def get(self, array: Any) -> Array:
        return array if self.is_host else array.cpu().numpy()

    def relu(self, units: Any, _depth: int) -> Any:
        return np.maximum(units, 0, out=units) if self.is_host else units.relu_()


class Optimiser:
    """Weights, gradients and moments are each one vector, of which `layers_of` gives views."""

    def __init__(self, layers: Sequence[tuple[Array, Array]], device: Device) -> None:
        arrays = [each for layer in layers for each in layer]
        ends = accumulate(each.size for each in arrays)
        self._parts = [(slice(n - a.size, n), a.shape) for a, n in zip(arrays, ends, strict=True)]
        self.weights = device.put(np.concatenate(arrays, axis=None, dtype=np.float32))
        self._mean, self._square = self.weights * 0, self.weights * 0
        self._steps = device.put(np.zeros((), np.float32))

    @property
    def by_muon(self) -> range:
        """The places of the hidden layers' weights, among all weights and biases."""
        return range(0, len(self._parts) - 2, 2)

    def layers_of(self, vector: Any) -> list[tuple[Any, Any]]:
        views = self._views(vector)
        return list(zip(views[::2], views[1::2], strict=True))

    def narrowed(self, columns: Array) -> list[tuple[Any, Any]]:
        """The layers, for rows that have only these columns."""
        (weight, bias), *rest = self.layers_of(self.weights)
        return [(weight[:, columns], bias), *rest]

    def widened(self, gradient: Any, columns: Array) -> Any:
        """The whole gradient, from that of the `narrowed` layers."""
        whole, (part, (units, inputs)) = self.weights * 0, self._parts[0]
        size = units * len(columns)
        whole[part].reshape(units, inputs)[:, columns] = gradient[:size].reshape(units, -1)
        whole[part.stop :] = gradient[size:]
        return whole

    def step(self, gradient: Any, rate: float) -> None:
        """Move the weights once.

        The features are strongly correlated, so a few directions dominate the gradient. Muon makes
        its momentum's singular values about equal, and so learns the other directions as quickly.
        """
        gradient = gradient * min(MAX_GRAD_NORM / (float(gradient @ gradient) ** 0.5 + 1e-6), 1)
        self._steps += 1
        self._mean += (1 - MOMENTUM) * (gradient - self._mean)
        # Both are kept clear of subnormal numbers, which are very slow.
        self._mean *= abs(self._mean) > 1e-12
        self._square += (1 - SQUARE_MOMENTUM) * (gradient * gradient + 1e-20 - self._square)
        mean = self._mean / (1 - MOMENTUM ** float(self._steps))
        square = self._square / (1 - SQUARE_MOMENTUM ** float(self._steps))
        step = mean / (square**0.5 + EPSILON)
        for part, shape in (self._parts[place] for place in self.by_muon):
            direction = orthogonalised(self._mean[part].reshape(shape)).ravel()
            step[part] = MUON_RATE * (direction + MUON_DECAY * self.weights[part])
        self.weights -= rate * step

    def state(self) -> dict[str, Any]:
        """Live views, under their names in a checkpoint."""
        state = {f"adam.{n}.exp_avg": mean for n, mean in enumerate(self._views(self._mean))}
        for n, square in enumerate(self._views(self._square)):
            if n not in self.by_muon:
                state |= {f"adam.{n}.exp_avg_sq": square, f"adam.{n}.step": self._steps}
        return state

    def _views(self, vector: Any) -> list[Any]:
        return [vector[part].reshape(shape) for part, shape in self._parts]


def orthogonalised(matrix: Any) -> Any:
    """Nearly the closest orthogonal matrix, by Newton-Schulz iteration."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = NEWTON_SCHULZ
    matrix = matrix / (float((matrix * matrix).sum()) ** 0.5 + 1e-7)
    for _ in range(4):
        square = matrix @ matrix.T
        matrix = linear * matrix + (cubic * square + quintic * (square @ square)) @ matrix
    return matrix
