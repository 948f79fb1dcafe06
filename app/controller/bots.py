"""Loading the agents for a line-up."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from wildsuit.agents.loader import load_agent
from wildsuit.agents.spec import parse_spec
from wildsuit.envs.agent_api.agent import Agent, StatelessAgent
from wildsuit.envs.agent_api.failure import move_of
from wildsuit.envs.games.game import Game
from wildsuit.envs.utils.checks import quoted

from .lineup import Lineup


def load_bots(
    lineup: Lineup, named: Collection[str] | None = None, loaded: Mapping[int, Agent] | None = None
) -> dict[int, Agent]:
    """The agent of each bot's seat, unless it is among those already `loaded`.

    For a line-up from a file, `named` holds the agents that the user has typed this time. No other
    may import code.
    """
    loaded = loaded or {}
    bots = dict(loaded) | {
        number: load_agent(
            seat.name if named is None or seat.name in named else _without_code(seat.name),
            lineup.rules,
        )
        for number, seat in enumerate(lineup.seats)
        if seat.bot and number not in loaded
    }
    if lineup.rules.sets or lineup.rules.jump_in:
        _compile(bots.values(), lineup)
    return bots


def _compile(bots: Iterable[Agent], lineup: Lineup) -> None:
    """A first choice is slow. If it were an offer, the wait would show who holds the card."""
    for bot in bots:
        if isinstance(bot, StatelessAgent):
            move_of(bot, Game(lineup.rules, seed=0), lineup.names, game_key=0, first=True)


def _without_code(agent: str) -> str | Path:
    if (spec := parse_spec(agent)).built_in:
        return agent
    if spec.is_code:
        raise ValueError(
            f"the saved game has the agent {quoted(agent)}, which runs code: "
            "to continue, name it again with --opponent"
        )
    return Path(agent)  # `load_agent` reads a path as weights, and never as a module.
