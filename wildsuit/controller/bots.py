"""Loading the agents for a line-up, and asking them for moves."""

from collections.abc import Collection
from pathlib import Path

from wildsuit.agents.loader import BUILT_IN, load_agent, names_code
from wildsuit.envs.agent import Agent, seeded_choice
from wildsuit.envs.checks import quoted
from wildsuit.envs.messages import error_text
from wildsuit.envs.view import View

from .lineup import Lineup


def load_bots(lineup: Lineup, named: Collection[str] | None = None) -> dict[int, Agent]:
    """The agent of each bot's seat.

    For a line-up from a file, `named` holds the agents that the user has typed this time. No other
    may import code.
    """
    return {
        number: load_agent(
            seat.name if named is None or seat.name in named else _without_code(seat.name),
            lineup.rules,
        )
        for number, seat in enumerate(lineup.seats)
        if seat.bot
    }


def bots_move(agent: Agent, name: str, view: View, key: int) -> str:
    """The agent's legal move. Whatever goes wrong in a user's agent is blamed on it by name."""
    try:
        move = seeded_choice(agent, view, key)
        view.read_move(move)
    except (Exception, SystemExit) as error:
        raise ValueError(f"{name} could not move: {error_text(error)}") from error
    return move


def _without_code(agent: str) -> str | Path:
    if agent.strip().partition(":")[0].casefold() in BUILT_IN:
        return agent
    if names_code(agent):
        raise ValueError(
            f"the saved game has the agent {quoted(agent)}, which runs code: "
            "to continue, name it again with --continue --opponent"
        )
    return Path(agent)  # `load_agent` reads a path as weights, and never as a module.
