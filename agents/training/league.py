"""The opponents of a self-play run."""

from wildsuit.envs.agent import Agent

from ..networks.bot import Bot, NetworkAgent

SNAPSHOTS = 5
# Of every ten games, four are against the learner as it is now, five against its past and one
# against the heuristic. The past and the heuristic keep it from chasing its own latest habit.
_CURRENT_SHARE = 4


class League:
    """A list of opponents whose places keep their meaning, as games in play refer to them."""

    def __init__(self, anchor: Agent, snapshots: list[Bot]) -> None:
        self.snapshots = snapshots
        self._anchor = anchor
        self._past = [NetworkAgent("snapshot", bot) for bot in snapshots]

    def remember(self, bot: Bot) -> None:
        """Add a snapshot in place of the oldest."""
        self.snapshots = [*self.snapshots, bot][-SNAPSHOTS:]
        self._past = [*self._past, NetworkAgent("snapshot", bot)][-SNAPSHOTS:]

    def opponents(self, current: Bot) -> list[Agent]:
        now = NetworkAgent("self", current)
        return [self._anchor, *self._past, *[now] * (_CURRENT_SHARE + SNAPSHOTS - len(self._past))]
