"""The policy of a run's `model.zip`, which names this class."""

from typing import Any

from wildsuit.envs.observations import v0
from wildsuit.envs.rules import rules_from_dict

from ..networks.choices import V0Reader
from ..networks.sb3_policies import MaskableMovePolicy


class MovePolicy(MaskableMovePolicy):
    """It is told its rules, so that it can read version 0 of the observation too."""

    def __init__(self, *args: Any, rules: dict[str, Any], hidden: list[int], **kwargs: Any) -> None:
        self._rules = rules
        own = {"net_arch": hidden, "optimizer_kwargs": {"eps": 1e-5, "fused": True}}
        super().__init__(*args, **kwargs | own)

    def _reader(self) -> Any:
        rules = rules_from_dict(self._rules)
        if self.observation_space.shape == (v0.width(rules.players),):
            return V0Reader(self.observation_space, rules)
        return super()._reader()

    def _draws_freely(self) -> bool:
        return self._rules["draw_freely"]

    def _get_constructor_parameters(self) -> dict[str, Any]:
        own = {"rules": self._rules, "hidden": self.net_arch}
        return super()._get_constructor_parameters() | own
