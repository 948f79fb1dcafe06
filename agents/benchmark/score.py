"""`score`: play an agent through the benchmark's tasks."""

import os
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from wildsuit.envs.agent_api.agent import name_of
from wildsuit.envs.agent_api.failure import AgentFailure
from wildsuit.envs.agent_api.random_moves import MoveCounts, random_moves
from wildsuit.envs.agent_api.text_agent import TextAgent
from wildsuit.envs.batches.batch import Entrant
from wildsuit.envs.utils.checks import one_of, real_number

from ..arena.evaluate import seed_or_new, workers_from
from ..arena.result import with_results
from ..arena.workers import Workers
from ..experiments.exploitability import DRAWS, best_response
from ..loader import AgentSpec, RulesWarning, load_for_mix
from ..spec import parse_spec
from ..suite.tasks import EXPLOITABILITY, POINTS, TASKS, BenchmarkTask, benchmark_task
from ..suite.trial import Trial
from .card import Scorecard, TaskScore

OnProgress = Callable[[float, str], object]  # The share that is done, and the task in hand.

LEAST_EFFORT, MOST_EFFORT = 0.0001, 1000
_CHOOSE_THEIR_AIM = ("trained", "reference", "expert")
_EXACT_SEED = 0  # The same on every card, so that an exact figure needs no interval.


def score(
    agent: AgentSpec,
    tasks: str | Iterable[str] | None = None,
    *,
    seed: int | None = None,
    effort: float = 1,
    workers: int | Workers = 1,
    on_progress: OnProgress | None = None,
) -> Scorecard:
    """The agent's scorecard at these tasks, or at all. `{task}` in a path is each task's name.

    `effort` multiplies the number of games. Without a seed one is drawn, and the card names it.
    A task that the agent cannot play goes into the card's `unplayed`, and if it can play none,
    `ValueError` says why. Ctrl-C raises `Interrupted`, whose `result` is the card so far.
    So is that of the `AgentFailure` that an error from a `TextAgent`'s `ask` raises.
    """
    names, seed = _task_names(tasks), seed_or_new(seed)
    effort = real_number("effort", effort, LEAST_EFFORT, MOST_EFFORT)
    scoring = _Scoring(agent, seed, effort, workers_from(workers))
    report, unplayed = on_progress or (lambda *_: None), {}
    try:
        for done, name in enumerate(names):

            def progress(share: float, done: int = done) -> None:
                report((done + share) / len(names), names[done])

            try:
                scoring.play(benchmark_task(name), progress)
            except ValueError as error:
                if scoring.stops_at(error):
                    raise
                unplayed[name] = error
    except (KeyboardInterrupt, AgentFailure) as stop:
        so_far = scoring.card(unplayed, complete=False) if scoring.scores else None
        raise with_results(stop, so_far) from stop.__cause__
    if not scoring.scores:
        raise _nothing_played(unplayed)
    return scoring.card(unplayed, complete=True)


def agent_at(task: BenchmarkTask, agent: AgentSpec) -> AgentSpec:
    """With `{task}` filled in. Our own agents play for the task's aim, unless given another."""
    if not isinstance(agent, str | os.PathLike):
        return agent
    if "{task}" in (text := os.fspath(agent)):
        return text.replace("{task}", task.name)
    spec = parse_spec(agent)
    chooses = spec.built_in and spec.name in _CHOOSE_THEIR_AIM
    if task.measure == POINTS and chooses and "objective" not in spec.options.casefold():
        return f"{spec.name}:objective=points,{spec.options}".removesuffix(",")
    return agent


@dataclass
class _Scoring:
    agent: AgentSpec
    seed: int
    effort: float
    workers: Workers
    scores: dict[str, TaskScore] = field(default_factory=dict)
    unfamiliar: list[str] = field(default_factory=list)  # Tasks whose rules a bot did not learn.
    text_moves: MoveCounts = field(default_factory=MoveCounts)
    in_text: bool = False

    def stops_at(self, error: BaseException) -> bool:
        """An error from `ask` is not the task's doing, so the other tasks are not tried."""
        failed = isinstance(error, AgentFailure)
        return isinstance(error, KeyboardInterrupt) or (failed and self.in_text)

    def play(self, task: BenchmarkTask, on_progress: Callable[[float], None]) -> None:
        entrant = self._entered(task)
        self.in_text = isinstance(entrant.agent, TextAgent)
        if task.measure == EXPLOITABILITY:
            self._solve(task, entrant, on_progress)
            return
        trial = Trial(task, entrant, max(round(self.effort * task.games), 1), self.seed)
        try:
            trial.play(self.workers, lambda played, games: on_progress(played / games))
        except (KeyboardInterrupt, AgentFailure) as stop:
            if self.stops_at(stop) and trial.has_results:
                self._keep(task, trial, "cut short")
            raise
        self._keep(task, trial)

    def card(self, unplayed: dict[str, ValueError], complete: bool) -> Scorecard:
        name = name_of(self.agent)
        if unfamiliar := [task for task in self.unfamiliar if task in self.scores]:
            message = f"{name} was trained under other rules than those of {', '.join(unfamiliar)}"
            warnings.warn(message, RulesWarning, stacklevel=3)
        causes = {task: str(error) for task, error in unplayed.items()}
        facts = name, self.seed, self.effort, complete, self.scores, causes
        return Scorecard(*facts, random_moves=random_moves(self.text_moves))

    def _solve(
        self, task: BenchmarkTask, entrant: Entrant, on_progress: Callable[[float], None]
    ) -> None:
        draws = max(int(self.effort * DRAWS), 1)
        found = best_response(entrant.agent, task.rules[0], "win", _EXACT_SEED, on_progress, draws)
        for moves in found.random_moves.values():
            self.text_moves[entrant.name, True] += moves.random
            self.text_moves[entrant.name, False] += moves.asked - moves.random
        value, how = found.exploitability, "estimated" if found.draws > 1 else "exact"
        note = f"{how}, from {found.basis}"
        self.scores[task.name] = TaskScore.of(task, value, (value, value), 0, note)

    def _keep(self, task: BenchmarkTask, trial: Trial, note: str = "") -> None:
        estimates = trial.estimates
        value, interval = (getattr(estimates, task.measure + end) for end in ("", "_ci"))
        self.scores[task.name] = TaskScore.of(task, value, interval, trial.games, note)
        self.text_moves += sum((match.text_moves for match in trial.matches), MoveCounts())

    def _entered(self, task: BenchmarkTask) -> Entrant:
        """Warnings about rules are held back, so that a card has one for all its tasks."""
        spec = agent_at(task, self.agent)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", RulesWarning)
            agent = load_for_mix(spec, task.rules, one_seat=True)
        self.unfamiliar += [task.name] * any(each.category is RulesWarning for each in caught)
        for each in (each for each in caught if each.category is not RulesWarning):
            warnings.warn_explicit(each.message, each.category, each.filename, each.lineno)
        return Entrant(name_of(spec), agent)


def _task_names(tasks: str | Iterable[str] | None) -> list[str]:
    if tasks is None:
        return list(TASKS)
    several = isinstance(tasks, Iterable) and not isinstance(tasks, str)
    if not (asked := {one_of("task", name, TASKS) for name in (tasks if several else [tasks])}):
        raise ValueError("tasks is empty: name at least one, or leave it out for all")
    return [name for name in TASKS if name in asked]


def _nothing_played(unplayed: dict[str, ValueError]) -> ValueError:
    if len({str(error) for error in unplayed.values()}) == 1:
        return next(iter(unplayed.values()))
    causes = "; ".join(f"{task}: {error}" for task, error in unplayed.items())
    return ValueError(f"no task can be played. {causes}")
