"""`tournament`: a round robin, and the ratings that it gives."""

import dataclasses
import itertools
import os
from collections.abc import Iterable, Mapping
from typing import Any

from wildsuit.envs.agent_api.failure import AgentFailure
from wildsuit.envs.batches.batch import Entrant
from wildsuit.envs.rules import Rules, make_rules
from wildsuit.envs.utils.checks import quoted, whole_number

from ..loader import AgentSpec
from .evaluate import deals_for, enter, seed_or_new, terms_for, workers_from
from .pairing import Pairing
from .ratings import all_connected
from .result import with_results
from .schedule import OnProgress, ScheduledMatch, play_matches
from .standings import TournamentResult
from .workers import Workers

MAX_AGENTS = 32


def tournament(
    agents: Iterable[AgentSpec] | Mapping[str, AgentSpec],
    game: str | Rules = "crazy-eights",
    *,
    games: int = 10_000,
    seed: int | None = None,
    workers: int | Workers = 1,
    target: int | None = None,
    adjust: bool = False,
    keep_games: bool = False,
    on_progress: OnProgress | None = None,
    **house_rules: Any,
) -> TournamentResult:
    """Play a match of `games` between each two agents. A mapping gives them names of your own.

    Above two sides each pair has two matches: either agent alone against a table of the other.
    With `adjust`, the ratings and the matrices have the luck of the cards taken out.
    The other arguments, failures and Ctrl-C are as in `evaluate`.
    """
    rules = make_rules(game, **house_rules)
    deals, seed, workers = deals_for(games, rules), seed_or_new(seed), workers_from(workers)
    entrants = _entrants(agents, rules)
    pairs_of = itertools.combinations if rules.sides == 2 else itertools.permutations
    pairs = list(pairs_of(range(len(entrants)), 2))
    terms = terms_for(rules, seed, deals * len(pairs), target, adjust, keep_games)
    pairings = [Pairing(entrants[one], (entrants[other],), terms) for one, other in pairs]
    # Each match has deals of its own: the ratings' intervals take matches to be independent.
    # Those with a deal for each game number theirs faster, so they start beyond the others.
    beyond = len(pairs) if any(pairing.mirrored for pairing in pairings) else 0
    matches = {}
    for number, (pair, pairing) in enumerate(zip(pairs, pairings, strict=True)):
        first = deals * (number if pairing.mirrored else beyond + number)
        matches[pair] = ScheduledMatch(pairing, range(first, first + deals))
    names = [entrant.name for entrant in entrants]
    try:
        play_matches(list(matches.values()), workers, on_progress)
    except (KeyboardInterrupt, AgentFailure) as stop:
        begun = [pair for pair, match in matches.items() if match.tally.deals]
        rated = all_connected(len(names), begun)
        so_far = TournamentResult.of(names, matches, seed) if rated else None
        raise with_results(stop, so_far) from stop.__cause__
    return TournamentResult.of(names, matches, seed)


def _entrants(agents: Iterable[AgentSpec] | Mapping[str, AgentSpec], rules: Rules) -> list[Entrant]:
    if isinstance(agents, str | os.PathLike) or not isinstance(agents, Iterable):
        raise ValueError(f"agents must be a list or a mapping of agents, not {quoted(agents)}")
    given = list(agents.items() if isinstance(agents, Mapping) else ((None, a) for a in agents))
    whole_number("the number of agents", len(given), 2, MAX_AGENTS)
    entrants: dict[str, Entrant] = {}
    for label, agent in given:
        entrant = enter(agent, rules)
        stem = entrant.name if label is None else str(label)
        numbered = itertools.chain([stem], (f"{stem} ({n})" for n in itertools.count(2)))
        name = next(name for name in numbered if name not in entrants)
        entrants[name] = dataclasses.replace(entrant, name=name)
    return list(entrants.values())
