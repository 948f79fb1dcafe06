"""`Validator`: measures the learner now and then, and keeps the best bot so far."""

from wildsuit.envs.agent import Agent, is_compiled
from wildsuit.envs.rules import Rules

from ..arena.evaluate import evaluate
from ..arena.result import MatchResult
from ..networks.bot import Bot, NetworkAgent
from ..search.expert import Expert
from .settings import Settings

MIN_GAMES, MAX_GAMES = 100, 30_000
# One validation game for this many steps of training. Against a slow opponent there are fewer
# games, or validation would take longer than learning.
STEPS_PER_GAME, STEPS_PER_SLOW_GAME = 50, 1000


class Validator:
    """It plays validation deals, which neither training nor `wildsuit eval` ever deals."""

    def __init__(self, rules: Rules, settings: Settings, rival: Agent) -> None:
        self.best: Bot | None = None
        self._best_result: MatchResult | None = None
        self._rules, self._settings, self._rival = rules, settings, rival
        slow = isinstance(rival, Expert) or not is_compiled(rival)
        self._steps_per_game = STEPS_PER_SLOW_GAME if slow else STEPS_PER_GAME

    def consider(self, bot: Bot, steps: int) -> MatchResult | None:
        """Keep the bot if it does as well as the best on the same deals, and return its result.

        While there would be too few games to tell, the latest bot counts as the best.
        """
        games = min(MAX_GAMES, steps // self._steps_per_game) // self._settings.episode_games
        if games < MIN_GAMES:
            self.best = self._best_result = None
            return None
        result = self._measure(bot, games)
        if self.best and (not self._best_result or self._best_result.games != result.games):
            self._best_result = self._measure(self.best, games)
        if not self._best_result or self._score(result) >= self._score(self._best_result):
            self.best, self._best_result = bot, result
        return result

    def _score(self, result: MatchResult) -> float:
        return result.win_rate if self._settings.reward == "win" else result.points

    def _measure(self, bot: Bot, games: int) -> MatchResult:
        return evaluate(
            NetworkAgent("learner", bot),
            self._rival,
            self._rules,
            games=games,
            seed=self._settings.seed,
            workers=self._settings.threads,
            stream="validation",
            target=self._settings.target,
        )
