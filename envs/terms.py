"""The keywords `reward`, `illegal` and `call`, which mean the same in every environment."""

from .checks import one_of
from .engine.scoring import POINTS_PER_REWARD
from .rules import Rules


class Terms:
    """What a learner plays for, what it has to do itself, and what an illegal action costs."""

    def __init__(self, rules: Rules, reward: str, illegal: str, call: str) -> None:
        self.for_wins = one_of("reward", reward, ("points", "win")) == "win"
        self.raises = one_of("illegal value", illegal, ("forfeit", "raise")) == "raise"
        self.manual_call = one_of("call value", call, ("auto", "manual")) == "manual"
        self.forfeit_points = -rules.deck_value
        self.forfeit_reward = -1.0 if self.for_wins else self.forfeit_points / POINTS_PER_REWARD
