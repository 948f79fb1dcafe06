"""`evaluate`: one agent against another, from every seat."""

import secrets
from collections.abc import Sequence
from typing import Any

from wildsuit.envs.agent_api.agent import name_of
from wildsuit.envs.agent_api.failure import AgentFailure
from wildsuit.envs.batches.batch import Entrant
from wildsuit.envs.games.match import checked_target
from wildsuit.envs.rules import Rules, make_rules
from wildsuit.envs.utils import seeds
from wildsuit.envs.utils.checks import flag, one_of, whole_number

from ..loader import AgentSpec, load_for_mix
from .each_game import MAX_KEPT_GAMES
from .pairing import Pairing, Terms
from .result import Evaluation, with_results
from .schedule import OnProgress, ScheduledMatch, play_matches
from .workers import Threads, Workers

MAX_GAMES = 10**9


def evaluate(
    agent: AgentSpec | Entrant,
    opponent: AgentSpec | Entrant | Sequence[AgentSpec | Entrant],
    game: str | Rules = "crazy-eights",
    *,
    partner: AgentSpec | Entrant | None = None,
    games: int = 10_000,
    seed: int | None = None,
    workers: int | Workers = 1,
    target: int | None = None,
    adjust: bool = False,
    keep_games: bool = False,
    stream: str = "match",
    on_progress: OnProgress | None = None,
    **house_rules: Any,
) -> Evaluation:
    """Play `agent` from every seat in turn, with `opponent` in the other seats.

    Each deal is played from every side, unless some agent may remember it: then none is repeated.
    A list of opponents has one for each other seat, from the one after the agent's. In teams the
    agent has both seats of its side, or one beside a `partner`. `games` is rounded up to a
    multiple of the sides. With a `target`, each is a whole match to that tally. `adjust` adds
    figures with the luck of the cards taken out. `keep_games` fills the result's `each_game`.

    Without a seed one is drawn, and the result names it. `workers` is a number of threads or a
    `Cluster`, and never changes the result.
    `stream="validation"` deals games that no seed gives by default, for choosing among bots.
    `on_progress(played, total)` is called as games finish.

    An agent that raises or plays an illegal move raises `AgentFailure`. Ctrl-C raises
    `Interrupted`, a `KeyboardInterrupt`. The `result` of either covers the deals played so far.
    """
    rules = make_rules(game, **house_rules)
    deals, seed, workers = deals_for(games, rules), seed_or_new(seed), workers_from(workers)
    terms = terms_for(rules, seed, deals, target, adjust, keep_games, stream)
    challenger = enter(agent, rules, one_seat=not rules.teams or partner is not None)
    pairing = Pairing(challenger, _opponents(opponent, rules), terms, _partner(partner, rules))
    match = ScheduledMatch(pairing, range(deals))
    try:
        play_matches([match], workers, on_progress)
    except (KeyboardInterrupt, AgentFailure) as stop:
        so_far = Evaluation.of(match, seed) if match.tally.deals else None
        raise with_results(stop, so_far) from stop.__cause__
    return Evaluation.of(match, seed)


def enter(agent: AgentSpec | Entrant, rules: Rules, one_seat: bool = False) -> Entrant:
    """The agent, loaded and named."""
    if isinstance(agent, Entrant):
        return agent
    return Entrant(name_of(agent), load_for_mix(agent, [rules], one_seat=one_seat))


def _partner(given: Any, rules: Rules) -> Entrant | None:
    if given is None:
        return None
    if not rules.teams:
        raise ValueError("partner needs teams=True")
    if isinstance(given, list | tuple):
        raise ValueError("a match has one partner: play a match with each of these")
    return enter(given, rules, one_seat=True)


def _opponents(given: Any, rules: Rules) -> tuple[Entrant, ...]:
    if not isinstance(given, list | tuple):
        return (enter(given, rules),)
    seats = rules.players - len(rules.side_of(0))
    if len(given) != seats:
        raise ValueError(
            f"name one opponent, or one for each other seat: this table has {seats}, "
            f"not {len(given)}"
        )
    # One that has several seats is loaded once, and answers for them all in one batch.
    keys = [each if isinstance(each, str) else id(each) for each in given]
    entered = {key: enter(each, rules) for key, each in dict(zip(keys, given, strict=True)).items()}
    return tuple(entered[key] for key in keys)


def terms_for(
    rules: Rules,
    seed: int,
    deals: int,
    target: int | None = None,
    adjust: bool = False,
    keep_games: bool = False,
    stream: str = "match",
) -> Terms:
    """The terms for so many deals in all, checked."""
    keep_games = flag("keep_games", keep_games)
    if keep_games and deals > deals_for(MAX_KEPT_GAMES, rules):
        raise ValueError(
            f"each game's result is kept for at most {MAX_KEPT_GAMES:,} games, "
            f"not {deals * rules.sides:,}"
        )
    target, adjust = checked_target(target) or None, flag("adjust", adjust)
    return Terms(rules, *_keys(seed, stream), target, keep_games, adjust)


def deals_for(games: int, rules: Rules) -> int:
    """The deals that give this many games or, as each is played from every side, a few more."""
    return -(-whole_number("games", games, 1, MAX_GAMES) // rules.sides)


def seed_or_new(seed: int | None) -> int:
    """A new one is short enough to type again."""
    return secrets.randbelow(10**9) if seed is None else whole_number("seed", seed, 0)


def workers_from(workers: int | Workers) -> Workers:
    """A number stands for that many threads."""
    return workers if isinstance(workers, Workers) else Threads(workers)


def _keys(seed: int, stream: str) -> tuple[int, int]:
    """The key of the deals, and the key of the agents' random numbers."""
    if one_of("stream", stream, ("match", "validation")) == "validation":
        deals, agents = seeds.keys(seed, "validation", 2).tolist()
        return deals, agents
    return seeds.key(seed, "match deals"), seeds.key(seed, "match agents")
