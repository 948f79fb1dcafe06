"""Measuring the learner now and then, for its curve."""

from wildsuit.envs.agent_api.agent import Agent, is_compiled

from ..arena.evaluate import evaluate
from ..arena.result import Evaluation
from ..networks.bot import Bot, NetworkAgent
from ..search.expert import Expert
from .settings import Settings

MIN_GAMES, MAX_GAMES = 100, 20_000
# One game for this many steps of training. Against a slow opponent there are fewer
# games, or validation would take longer than learning.
STEPS_PER_GAME, STEPS_PER_SLOW_GAME = 200, 2000


def validate(bot: Bot, rival: Agent, settings: Settings, steps: int) -> Evaluation | None:
    """The bot's result on deals that neither training nor `wildsuit eval` ever deals.

    There is none while `steps` are too few to be worth the fewest games.
    """
    slow = isinstance(rival, Expert) or not is_compiled(rival)
    games = min(MAX_GAMES, steps // (STEPS_PER_SLOW_GAME if slow else STEPS_PER_GAME))
    if games // settings.episode_games < MIN_GAMES:
        return None
    return evaluate(
        NetworkAgent("learner", bot),
        rival,
        bot.rules,
        games=games // settings.episode_games,
        seed=settings.seed,
        workers=settings.threads,
        stream="validation",
        target=settings.target,
    )
