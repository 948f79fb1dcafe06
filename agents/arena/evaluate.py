"""`evaluate`: one agent against another, over paired deals."""

import secrets
from typing import Any

from wildsuit.envs import seeds
from wildsuit.envs.agent import name_of
from wildsuit.envs.batch import Entrant
from wildsuit.envs.checks import one_of, whole_number
from wildsuit.envs.rules import Rules, make_rules

from ..loader import AgentSpec, load_agent
from .pairing import Pairing
from .result import Interrupted, MatchResult
from .schedule import OnProgress, ScheduledMatch, play_matches
from .workers import Threads, Workers

MAX_GAMES = 10**9


def evaluate(
    agent: AgentSpec | Entrant,
    opponent: AgentSpec | Entrant,
    game: str | Rules = "crazy-eights",
    *,
    games: int = 10_000,
    seed: int | None = None,
    workers: int | Workers = 1,
    stream: str = "match",
    on_progress: OnProgress | None = None,
    **house_rules: Any,
) -> MatchResult:
    """Play `agent` from every seat of each deal, with `opponent` in the other seats.

    `games` is rounded up to a multiple of the players. Without a seed one is drawn, and the result
    names it. `workers` is a number of threads or a `Cluster`, and never changes the result.
    `stream="validation"` deals games that no seed gives by default, for choosing among bots.
    `on_progress(played, total)` is called as games finish.

    An agent that raises or plays an illegal move raises `AgentFailure`. Ctrl-C raises
    `Interrupted`, a `KeyboardInterrupt` whose `result` covers the deals played so far.
    """
    rules = make_rules(game, **house_rules)
    deals, seed, workers = deals_for(games, rules), seed_or_new(seed), workers_from(workers)
    keys = match_keys(seed, stream)
    pairing = Pairing(enter(agent, rules), enter(opponent, rules), rules, *keys)
    match = ScheduledMatch(pairing, range(deals))
    try:
        play_matches([match], workers, on_progress)
    except KeyboardInterrupt:
        if match.tally.deals:
            raise Interrupted(MatchResult.of(match, seed)) from None
        raise
    return MatchResult.of(match, seed)


def enter(agent: AgentSpec | Entrant, rules: Rules) -> Entrant:
    """The agent, loaded and named."""
    if isinstance(agent, Entrant):
        return agent
    return Entrant(name_of(agent), load_agent(agent, rules))


def deals_for(games: int, rules: Rules) -> int:
    """The deals that give this many games or, as each is played from every seat, a few more."""
    return -(-whole_number("games", games, 1, MAX_GAMES) // rules.sides)


def seed_or_new(seed: int | None) -> int:
    """A new one is short enough to type again."""
    return secrets.randbelow(10**9) if seed is None else whole_number("seed", seed, 0)


def workers_from(workers: int | Workers) -> Workers:
    """A number stands for that many threads."""
    return workers if isinstance(workers, Workers) else Threads(workers)


def match_keys(seed: int, stream: str = "match") -> list[int]:
    """The key of the deals, and the key of the agents' luck."""
    if one_of("stream", stream, ("match", "validation")) == "validation":
        return seeds.keys(seed, "validation", 2).tolist()
    return [seeds.key(seed, "match deals"), seeds.key(seed, "match agents")]
