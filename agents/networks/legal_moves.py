"""`LegalMoves`: a batch of positions as the torch network takes it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from wildsuit.envs.engine.state import Array


@dataclass(frozen=True)
class LegalMoves:
    """The legal moves of many positions, end to end. There are about four to a position."""

    positions: int
    rows: Tensor  # Each move's features,
    actions: Tensor  # its action,
    owners: Tensor  # its position's number,
    barred: Tensor | None = None  # and whether a caller's mask leaves it out.

    @classmethod
    def of(cls, counts: Array, rows: Array, actions: Array, device: torch.device) -> "LegalMoves":
        """For positions with so many moves each."""
        owners = np.repeat(np.arange(len(counts)), counts)
        tensors = [torch.from_numpy(array).to(device) for array in (rows, actions, owners)]
        return cls(len(counts), *tensors)

    def total(self, amounts: Tensor) -> Tensor:
        shape = self.positions, *amounts.shape[1:]
        return amounts.new_zeros(shape).index_add(0, self.owners, amounts)

    def mean(self, amounts: Tensor) -> Tensor:
        counts = torch.bincount(self.owners, minlength=self.positions)
        return self.total(amounts) / counts.view(-1, *[1] * (amounts.ndim - 1))

    def highest(self, amounts: Tensor) -> Tensor:
        """The greatest amount in each position."""
        tops = amounts.new_full([self.positions], -torch.inf)
        return tops.scatter_reduce_(0, self.owners, amounts, "amax")

    def spread(self, amounts: Tensor) -> Tensor:
        """Each position's amount, for each of its moves."""
        return amounts.index_select(0, self.owners)

    def by_action(self, amounts: Tensor, others: Tensor, actions: int) -> Tensor:
        """A row for each position, with its moves' amounts at their actions, else `others`."""
        return others[:, None].repeat(1, actions).index_put((self.owners, self.actions), amounts)

    def within(self, masks: Any) -> "LegalMoves":
        if masks is None:
            return self
        allowed = torch.as_tensor(masks, device=self.rows.device).reshape(self.positions, -1)
        return replace(self, barred=allowed[self.owners, self.actions] == 0)
