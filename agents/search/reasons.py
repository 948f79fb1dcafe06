"""A sentence for a move: the differences from its rival that favour whichever is ahead."""

from collections.abc import Iterator, Sequence

from wildsuit.envs.narration.words import listed, mid_sentence
from wildsuit.envs.utils.checks import quoted

from .analysis import Analysis
from .differences import differences

_KNOWN = "as the empty stock gives the other hand away"
_VERDICTS = {1.0: "Wins against any defence", 0.5: "Ties with best play", 0.0: "Loses to best play"}
_SECOND = 0.4  # A second difference is told if it weighs this share of the first.


def seat_names(players: int, names: Sequence[str] | None) -> list[str]:
    """What reasons call the seats: these names, or else their numbers."""
    if names is None:
        return [f"seat {seat}" for seat in range(players)]
    if isinstance(names, str) or len(names) != players:
        raise ValueError(f"names needs one for each of {players} seats, not {quoted(names)}")
    return [mid_sentence(name) for name in names]


def reason(
    analysis: Analysis, action: int, rival: int | None, names: Sequence[str], is_clear: bool
) -> str:
    """Why the move is ahead of its rival, or behind. If that is not clear, what speaks for it."""
    view, tried = analysis.view, analysis.first_like[action]
    if view.rules.deck.moves[action].card and len(view.hand) == 1:
        return "Goes out, and wins."
    if run := analysis.run(tried):
        return f"Wins by force: nobody can stop {', then '.join(_rest(analysis, action, run))}."
    if rival is None:
        return "The only move."
    chance = analysis.win_chance(tried).mean
    if analysis.proved(tried) and analysis.win_chance(rival).mean != chance:
        return f"{_VERDICTS[chance]}, {_KNOWN}."
    other = view.with_call(rival)
    if analysis.run(rival) and analysis.lead(rival, tried).mean > 0:
        return f"Misses the forced win with {other}."

    sign = -1 if is_clear and analysis.lead(tried, rival).mean < 0 else 1
    found = [(sign * weight, text) for weight, text in differences(analysis, action, rival, names)]
    found.sort(key=lambda each: -each[0])
    if found and found[0][0] > 0:
        told = [text for weight, text in found[:2] if weight >= _SECOND * found[0][0]]
        sentence = ", and ".join(told) if "," in told[0] else listed(told)
        return f"{sentence[0].upper()}{sentence[1:]}."
    if not is_clear:
        return f"About as good as {other}" + (f", though it {found[-1][1]}." if found else ".")
    how = "better" if sign > 0 else "worse"
    though = f"though it {found[-1][1]}" if found else "for no reason that shows on the table"
    return f"Plays out {how} than {other}, {though}."


def _rest(analysis: Analysis, action: int, run: list[int]) -> Iterator[str]:
    """The mover's later moves in a run. Where it begins with a like card, the two change places."""
    game, deck = analysis.imagined_game(), analysis.view.rules.deck
    laid, tried = deck.moves[action].card, deck.moves[run[0]].card
    game.play(run[0])
    for move in run[1:]:
        turn = game.play(move)
        if turn.seat == analysis.view.seat:
            card, colon, suit = turn.move.partition(":")
            if laid and tried and card == laid.name:
                card, laid = tried.name, None
            yield card + colon + suit
