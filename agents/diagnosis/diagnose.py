"""`diagnose`: play an agent against `trained`, and judge each move in which the two differ."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from wildsuit.envs.agent_api.failure import AgentFailure
from wildsuit.envs.agent_api.random_moves import counting
from wildsuit.envs.batches.batch import Entrant
from wildsuit.envs.games.game import Game
from wildsuit.envs.rules import Rules, make_rules
from wildsuit.envs.utils import seeds
from wildsuit.envs.utils.checks import whole_number

from ..arena.evaluate import deals_for, enter, seed_or_new, terms_for
from ..arena.pairing import Pairing
from ..arena.result import with_results
from ..arena.schedule import OnProgress
from ..loader import AgentSpec
from ..search.review import judge
from .findings import Findings, Suspect
from .kinds import kind_of
from .result import Diagnosis, Mistake

MAX_GAMES = 1_000_000
GAMES_AT_ONCE = 32  # For an agent that answers in batches. An error loses those in play.
WORST = 10


def diagnose(
    agent: AgentSpec | Entrant,
    game: str | Rules = "crazy-eights",
    *,
    games: int = 500,
    seed: int | None = None,
    on_progress: OnProgress | None = None,
    **house_rules: Any,
) -> Diagnosis:
    """How often `agent` wins against `trained`, and which decisions lose it the rest.

    It plays the games that `evaluate(agent, "trained")` would with this seed.
    `on_progress(played, total)` is called as they finish.

    Ctrl-C raises `Interrupted`, and an agent's error `AgentFailure`. The `result` of either
    covers the games so far.
    """
    rules, seed = make_rules(game, **house_rules), seed_or_new(seed)
    deals = deals_for(whole_number("games", games, 1, MAX_GAMES), rules)
    entrant = enter(agent, rules, one_seat=not rules.teams)
    pairing = Pairing(entrant, (enter("trained", rules),), terms_for(rules, seed, deals))
    findings, worst = Findings(rules, seeds.key(seed, "judge")), list[Mistake]()
    stop: AgentFailure | KeyboardInterrupt | None = None
    try:
        with counting(pairing.names) as counts:
            for played in rounds_of(pairing, deals, on_progress):
                findings.add(played)
                findings.text_moves = counts.copy()
    except (AgentFailure, KeyboardInterrupt) as error:
        stop = error
    try:
        worst.extend(_confirmed(findings.suspects))  # What it has yielded stays after Ctrl-C.
    except KeyboardInterrupt as error:
        stop = stop or error

    result = None
    if findings.rounds:
        dearest = sorted(worst, key=lambda mistake: -mistake.cost)[:WORST]
        result = Diagnosis.of(findings, dearest, pairing.challenger.name, seed, complete=not stop)
    if isinstance(stop, AgentFailure):
        stop.save_record()
    if stop or not result:
        raise with_results(stop or KeyboardInterrupt(), result)
    return result


def rounds_of(
    pairing: Pairing, count: int, on_progress: OnProgress | None = None
) -> Iterator[list[Game]]:
    """So many rounds, each with a game from every side."""
    sides, most = pairing.terms.rules.sides, 0

    def report(finished: int, before: int = 0) -> None:
        nonlocal most
        most = max(most, before + finished)
        if on_progress:
            on_progress(most, count * sides)

    done = 0
    while done < count:
        few = pairing.rounds_in_text(done)
        rounds, tables = range(count)[done:][:few], few * sides if few else GAMES_AT_ONCE
        games = pairing.games(rounds, tables, partial(report, before=done * sides))
        for number in rounds:
            yield [next(games) for _ in range(sides)]
            report((number + 1) * sides)
        done = rounds.stop


def _confirmed(suspects: list[Suspect]) -> Iterator[Mistake]:
    """The judge's worlds begin with the real hands, so the last word is the coach's."""
    # A move with a wrong call can be suspected twice.
    for verdict, game in {id(each.verdict.view): each for each in suspects}.values():
        moment = judge(verdict.view, verdict.move)
        if moment.better:
            kind = kind_of(verdict.view, verdict.move, moment.better.move)
            yield Mistake(**vars(moment), kind=kind, game=game)
