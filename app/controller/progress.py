"""The page of results: the scores, the kind of decision that costs a person most, and its trend.

Games are the independent units, and a claim is made only if its 95% interval bears it out.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from wildsuit.agents.arena.text import percent
from wildsuit.agents.diagnosis.estimates import COST_DOUBT, estimate
from wildsuit.agents.diagnosis.kinds import DECISIONS
from wildsuit.envs.engine.state import Array
from wildsuit.envs.narration.words import counted
from wildsuit.envs.utils.messages import printable

from . import results, reviews, your_games

LEAST_GAMES = 10  # Costs are so skewed that the interval of fewer would mislead.
LATEST = 200


def report(complain: Callable[[str], object]) -> list[str]:
    reviewed = reviews.counted_games(complain)
    lines = results.result_lines(results.lifetime(complain, reviewed))
    # A mistake costs more at some tables than at others, so each has figures of its own.
    tables: dict[tuple[str, str], list[tuple[reviews.GameReview, int]]] = defaultdict(list)
    for review in reviewed:
        table = results.table_name(review.game, len(review.seats), review.teams)
        for number, seat in enumerate(review.seats):
            if not seat.bot:
                tables[seat.name, table].append((review, number))
    for (person, table), games in sorted(tables.items()):
        lines += ["", *_by_kind(printable(f"{person}, {table}"), games[-LATEST:])]
    if waiting := len(your_games.unreviewed()):
        lines += ["", f"Not reviewed yet: {counted(waiting, 'game')}. Practice catches up on them."]
    return lines


def _by_kind(whose: str, games: Sequence[tuple[reviews.GameReview, int]]) -> Iterator[str]:
    counts = Counter(m.kind for review, seat in games for m in review.mistakes if m.seat == seat)
    if not counts:
        yield f"{whose}: no clear mistake in {counted(len(games), 'game')}."
        return
    costs = {kind: np.array([r.cost(seat, kind) for r, seat in games]) for kind in counts}
    dearest, *others = ranked = sorted(costs, key=lambda kind: -costs[kind].sum())
    yield f"{whose}: win chance lost a game, in {counted(len(games), 'game')}"
    for kind in ranked:
        mean, interval = estimate(costs[kind], COST_DOUBT, (0, math.inf))
        lost = percent(mean, interval if len(games) >= LEAST_GAMES else None)
        yield f"  {DECISIONS[kind]:33}{counted(counts[kind], 'mistake'):>12}  {lost}"
    rivals = [costs[kind] for kind in others] or [np.zeros(len(games))]
    if all(_is_positive(costs[dearest] - rival) for rival in rivals):
        yield f"  What costs most: {DECISIONS[dearest]}."
    else:
        yield f"  Dearest so far: {DECISIONS[dearest]}, but too few games to be sure."
    yield from _trend(costs[dearest])


def _trend(costs: Array) -> Iterator[str]:
    half = len(costs) // 2
    earlier, later = costs[:half], costs[len(costs) - half :]
    if half >= LEAST_GAMES:
        then, now = earlier.mean(), later.mean()
        yield f"  It cost {then:.1%} in the first {half} games, and {now:.1%} in the last {half}."
    if _is_positive(earlier - later):
        yield "  That is improving."
    elif _is_positive(later - earlier):
        yield "  That is getting worse."
    else:
        yield "  Too few games to tell whether that is improving."


def _is_positive(gaps: Array) -> bool:
    return len(gaps) >= LEAST_GAMES and estimate(gaps, COST_DOUBT, (-math.inf, math.inf))[1][0] > 0
