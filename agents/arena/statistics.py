"""95% intervals. The games of one deal are not independent, so the deal is the unit throughout.

Where each game has a deal of its own, a round of one game from each side stands in for the deal.
"""

import functools
import math
from collections.abc import Sequence

from .sums import Sums

Interval = tuple[float, float]

Z_95 = 1.959963984540054
_Z_POWER_80 = 0.8416212335729143
WIDEST_WIN_VARIANCE = 0.25
_DOUBTING_DEALS = 2  # Imagined deals with the widest possible spread, added to those seen.


def effective_games(wins: Sums) -> float:
    """How many independent games would measure the win rate as well as these deals do.

    A deal is worth one game at least, and more the less its results vary. A few deals that happen
    to agree prove little, so the imagined deals hold the estimate down until many have.
    """
    deals, fewest = wins.deals, wins.games**2 / wins.games_by_games
    # The scatter if each deal were all or nothing.
    widest = wins.total * (wins.games * wins.unit - wins.total) * wins.games_by_games
    if widest == 0:
        return fewest
    spread = wins.scatter / widest
    return fewest / min(1, (deals * spread + _DOUBTING_DEALS) / (deals - 1 + _DOUBTING_DEALS))


def win_rate_interval(wins: Sums) -> Interval:
    """Wilson's interval, which keeps its width when every game is won."""
    rate, games = wins.mean, effective_games(wins)
    pull = Z_95**2 / games
    centre = (rate + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return max(0.0, min(rate, centre - margin)), min(1.0, max(rate, centre + margin))


def adjusted_win_rate_interval(wins: Sums) -> Interval:
    """Less its luck, a game is no longer just won or lost, so Wilson's interval does not apply."""
    return mean_interval(wins, WIDEST_WIN_VARIANCE, (0.0, 1.0))


def points_interval(points: Sums, most: float) -> Interval:
    """Within the `most` points that a game can win or lose."""
    return mean_interval(points, points_variance(points), (-most, most))


def points_variance(points: Sums) -> float:
    """Of a single game, about zero."""
    return max(points.game_squares / (points.games * points.unit**2), 1)


def length_interval(moves: Sums, most: float) -> Interval:
    game_variance = max(moves.game_squares / moves.games - moves.mean**2, 1)
    return mean_interval(moves, game_variance, (0.0, most))


def mean_interval(sums: Sums, game_variance: float, bounds: Interval) -> Interval:
    """Student's interval, within the bounds. Over a few deals an adjusted mean can pass them."""
    bounds = min(bounds[0], sums.mean), max(bounds[1], sums.mean)
    if sums.deals < 2:
        return bounds
    margin = t_95(sums.deals - 1) * math.sqrt(variance_of_mean(sums, game_variance))
    return max(bounds[0], sums.mean - margin), min(bounds[1], sums.mean + margin)


def variance_of_mean(sums: Sums, game_variance: float) -> float:
    """One imagined deal varies as single games do, so deals that agree still leave some doubt."""
    squares = sums.scatter * sums.deals**2 / (sums.games**4 * sums.unit**2)
    return (squares + game_variance) / sums.deals / sums.deals


def mean_and_spread(values: Sequence[float]) -> tuple[float, float | None, Interval | None]:
    """The mean of independent values, their standard deviation and the mean's interval."""
    count, mean = len(values), math.fsum(values) / len(values)
    if count < 2:
        return mean, None, None
    deviation = math.sqrt(math.fsum((value - mean) ** 2 for value in values) / (count - 1))
    margin = t_95(count - 1) * deviation / math.sqrt(count)
    return mean, deviation, (mean - margin, mean + margin)


def games_to_settle(games: int, gap: float, interval: Interval) -> int:
    """The games after which a true gap of this size shows four times in five, to two digits."""
    standard_error = (interval[1] - interval[0]) / 2 / Z_95
    needed = games * ((Z_95 + _Z_POWER_80) * standard_error / gap) ** 2
    return int(float(f"{max(needed, 2 * games):.2g}"))


@functools.cache
def t_95(freedom: int) -> float:
    if freedom >= 1000:
        return Z_95  # Within 0.2%, and importing SciPy takes longer than such a match.
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 0.975))
