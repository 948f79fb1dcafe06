"""Our network in torch: one small network, applied to each legal move.

For every move it gives a logit and the reward expected after it. So all cards share their weights,
the critic shares its features with the actor, and a position is worth the average of its moves.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from .legal_moves import LegalMoves
from .network import LOGIT, VALUE

_NEVER = -1e8  # The logit of an action that may not be taken.


def forward_pass(
    layers: Sequence[tuple[Any, Any]], rows: Any, activate: Callable[[Any, int], Any]
) -> tuple[list[Any], Any]:
    """What each layer is given, and the outputs. It takes torch's tensors or NumPy's arrays."""
    inputs = [rows]
    for depth, (weight, bias) in enumerate(layers[:-1]):
        units = inputs[-1] @ weight.T
        units += bias
        inputs.append(activate(units, depth))
    weight, bias = layers[-1]
    # Two long rows are far quicker to multiply, and to pick from, than many short ones.
    return inputs, weight @ inputs[-1].T + bias[:, None]


class MoveScorer(nn.ModuleList):
    """Its layers, whose tensors are named as a bot's file has them.

    An activation that is a module belongs to the caller, which trains and saves it.
    """

    def __init__(
        self, inputs: int, hidden: Sequence[int], activation: Callable[[Tensor], Tensor]
    ) -> None:
        shapes = pairwise([inputs, *hidden, 2])
        # As the features are, whatever torch's default may be.
        super().__init__(nn.Linear(*shape, dtype=torch.float32) for shape in shapes)
        self.__dict__["activation"] = activation  # Not a layer, even if it is a module.
        for layer in self:
            nn.init.orthogonal_(layer.get_parameter("weight"), 0.01 if layer is self[-1] else 1.0)
            nn.init.zeros_(layer.get_parameter("bias"))

    def forward(
        self, legal: LegalMoves, recall: Callable[[Tensor], Tensor] | None = None
    ) -> "Ratings":
        """`recall` may add what a memory holds to the first hidden layer."""

        def activate(units: Tensor, depth: int) -> Tensor:
            units = self.__dict__["activation"](units)
            return recall(units) if recall and depth == 0 else units

        _, outputs = forward_pass([(each.weight, each.bias) for each in self], legal.rows, activate)
        return Ratings(legal, outputs[LOGIT], outputs[VALUE])


class Ratings:
    """Each legal move's log-probability and value."""

    def __init__(self, legal: LegalMoves, logits: Tensor, values: Tensor) -> None:
        if legal.barred is not None:
            logits = logits.masked_fill(legal.barred, _NEVER)
        logits = logits - legal.spread(legal.highest(logits.detach()))
        self.legal, self.values = legal, values
        self.log_probs = logits - legal.spread(legal.total(logits.exp()).log())

    @property
    def position_values(self) -> Tensor:
        return self.legal.total(self.log_probs.exp() * self.values)

    def act(self, noise: Tensor | float) -> tuple[Tensor, Tensor, Tensor]:
        """Actions, values and log-probabilities. With Gumbel noise, the actions are samples."""
        legal, scores = self.legal, self.log_probs + noise
        # As floats, since MPS cannot take the maximum of whole numbers by group.
        places = torch.arange(len(scores), dtype=scores.dtype, device=scores.device)
        best = torch.where(scores == legal.spread(legal.highest(scores)), places, 0)
        chosen = legal.highest(best).long()
        return legal.actions[chosen], self.position_values, self.log_probs[chosen]

    def sample(self, deterministic: bool) -> tuple[Tensor, Tensor, Tensor]:
        """As `forward` of SB3's policies."""
        noise = 0.0 if deterministic else -torch.empty_like(self.values).exponential_().log()
        actions, values, log_probs = self.act(noise)
        return actions, values[:, None], log_probs

    def evaluate(self, actions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The values and log-probabilities of these actions, and each position's entropy."""
        legal = self.legal
        taken = (legal.actions == legal.spread(actions.flatten())).to(self.values.dtype)
        entropy = -legal.total(self.log_probs.exp() * self.log_probs)
        return legal.total(self.values * taken), legal.total(self.log_probs * taken), entropy

    def logits(self, actions: int) -> Tensor:
        """A row for each position, over all actions."""
        others = self.values.new_full([self.legal.positions], _NEVER)
        return self.legal.by_action(self.log_probs, others, actions)
