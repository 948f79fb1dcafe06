"""The policy of a run's `model.zip`, which names this class."""

from typing import Any

from wildsuit.envs.observations import v0
from wildsuit.envs.rules import rules_from_dict

from ..networks import features as columns
from ..networks.bot import GAMES, SWITCHES, Bot, objective_of
from ..networks.features import Edition
from ..networks.readers import SummaryReader, V0Reader
from ..networks.sb3_policies import MaskableMovePolicy


def keywords_for(bot: Bot) -> dict[str, Any]:
    """The `policy_kwargs` for a network of this bot's kind."""
    hidden = [len(bias) for _, bias in bot.layers[:-1]]
    network = {"rules": bot.rules.as_dict(), "hidden": hidden, "features": bot.observation}
    aims = {"reward": bot.reward, "trained_on": bot.trained_on}
    return network | aims | {name: getattr(bot, name) for name in SWITCHES}


class MovePolicy(MaskableMovePolicy):
    """Its keywords say what the bot was trained for, so that the zip can stand for the bot.

    It predicts from `summary`. A zip that was stored with the spaces of `v0` predicts from that,
    and its `features` is the version of the observation that its first layer is sized for.
    """

    def __init__(
        self,
        *args: Any,
        rules: dict[str, Any],
        hidden: list[int],
        features: int = v0.VERSION,
        reward: str = "points",
        trained_on: str = GAMES,
        fixed_answers: bool = False,
        reads_known_cards: bool = False,
        **kwargs: Any,
    ) -> None:
        self._own: dict[str, Any] = {"rules": rules, "hidden": hidden, "features": features}
        self._own |= {"reward": reward, "trained_on": trained_on, "fixed_answers": fixed_answers}
        self._own["reads_known_cards"] = reads_known_cards
        own = {"net_arch": hidden, "optimizer_kwargs": {"eps": 1e-5, "fused": True}}
        super().__init__(*args, **kwargs | own)

    def _reader(self) -> Any:
        rules, space = rules_from_dict(self._own["rules"]), self.observation_space
        objective = objective_of(self._own["reward"], self._own["trained_on"])
        if space.shape == (v0.width(rules.players),):
            width = columns.BASIC_WIDTH if self._own["features"] == v0.VERSION else columns.WIDTH
            return V0Reader(rules, width, objective)
        edition = Edition.KNOWN_CARDS if self._own["reads_known_cards"] else Edition.SUMMARY
        return SummaryReader(space, self.action_space, objective, edition)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | self._own
