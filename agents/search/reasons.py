"""A sentence for a move: what it does, keeps and gives up, and how the next player stands.

Each clause is a fact that the mover's view makes certain, or a count over the worlds tried. Other
players get only verbs that read the same after "you" as after a name.
"""

from collections.abc import Iterator, Sequence

from wildsuit.envs.engine.state import CHALLENGE_FINE
from wildsuit.envs.game_state.history import OFFERS, PlayedMove
from wildsuit.envs.game_state.view import View
from wildsuit.envs.games.game import Game
from wildsuit.envs.narration.knowledge import most_held, of_suit, unseen_cards
from wildsuit.envs.narration.words import counted, listed, mid_sentence
from wildsuit.envs.rules.cards import CATCH
from wildsuit.envs.utils.checks import quoted

from .analysis import Analysis

_KNOWN = "as the empty stock gives the other hand away"
_VERDICTS = {1.0: "Wins against any defence", 0.5: "Ties with best play", 0.0: "Loses to best play"}
_TELLING = 2  # A bound on a hand's cards of a suit is worth saying up to here.


def seat_names(players: int, names: Sequence[str] | None) -> list[str]:
    """What reasons call the seats: these names, or else their numbers."""
    if names is None:
        return [f"seat {seat}" for seat in range(players)]
    if isinstance(names, str) or len(names) != players:
        raise ValueError(f"names needs one for each of {players} seats, not {quoted(names)}")
    return [mid_sentence(name) for name in names]


def reason(analysis: Analysis, action: int, names: Sequence[str]) -> str:
    """Why the move is worth what it is."""
    view, tried = analysis.view, analysis.first_like[action]
    move = view.rules.deck.moves[action]
    if move.card and len(view.hand) == 1:
        return "Goes out, and wins."
    if run := analysis.run(tried):
        return f"Wins by force: nobody can stop {', then '.join(_rest(analysis, action, run))}."

    if move.name == "challenge":
        bluffs, sum_ = analysis.share_of_worlds(tried, "bluffed"), view.pending_penalty
        risk = f"risks a penalty of {sum_ + CHALLENGE_FINE} in place of {sum_}"
        own, theirs = [risk], [f"it was a bluff {_how_often(bluffs)}"]
    elif move.name == "draw":
        own, theirs = list(_of_a_draw(view)), []
    else:
        own, theirs = _of_a_played_move(analysis, action, names)
    if analysis.proved(tried):
        return f"{_VERDICTS[analysis.win_chance(tried).mean]}, {_KNOWN}; it {listed(own)}."
    sentence = "; ".join([listed(own), *theirs])
    return f"{sentence[0].upper()}{sentence[1:]}."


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


def _of_a_draw(view: View) -> Iterator[str]:
    held_back = _playable(view)
    if view.pending_penalty:
        yield f"accepts the penalty of {view.pending_penalty}"
    else:
        yield "draws a card" if held_back else "draws, having nothing to play"
    if held_back:
        yield f"holds back {listed(held_back)}"


def _of_a_played_move(
    analysis: Analysis, action: int, names: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Clauses about the mover, and about the next player, from making the move in one world."""
    view, game = analysis.view, analysis.imagined_game()
    move = view.rules.deck.moves[action]
    turn = game.play(action)
    if game.phase == "set":
        return [f"lets {listed(_playable(game.view(view.seat)))} be added to the set"], []
    offered = view.phase in OFFERS or move.card is not None
    while game.phase in OFFERS:
        turn = game.play("pass")

    own = list(_effects(view, game, turn, len(view.hand) - bool(move.card), names))
    if own and offered and _twin_is_out(view, game.top, laid=move.card is not None):
        own[-1] += " (unless someone jumps in)"
    hands_move = bool(turn.swapped or turn.rotated) or game.phase == "swap"
    if move.card and not hands_move:
        own += _what_is_left(view, game, analysis.for_wins)
    elif move.name == "pass":
        held_back = _playable(view)
        own += [
            f"holds back {listed(held_back)}" if held_back else "passes, having nothing to play"
        ]

    other, theirs = game.to_move, []
    if other is not None and other != view.seat and game.phase != "swap":
        unchanged = not hands_move and game.hand_sizes[other] == view.hand_sizes[other]
        if unchanged and game.suit and not game.pending_penalty:
            theirs += _lack(view, other, game.suit, names[other])
        if game.phase != "challenge":
            share = analysis.share_of_worlds(analysis.first_like[action], "answered")
            verb = "pass it on" if game.pending_penalty else "follow"
            verb = "go out" if game.hand_sizes[other] == 1 else verb
            theirs.append(f"{names[other]} could {verb} {_how_often(share)}")
    return own, theirs


def _effects(
    view: View, game: Game, turn: PlayedMove, kept: int, names: Sequence[str]
) -> Iterator[str]:
    """What the move did in public, which is the same in every world. It left `kept` cards."""
    seat, after = view.seat, game.to_move
    if turn.move == CATCH:
        yield f"catches {listed(names[victim] for victim in turn.victims)} without the call"
    elif turn.victim is not None and turn.dealt and turn.victim != seat:
        yield f"makes {names[turn.victim]} take {counted(turn.dealt, 'card')}"
    if (turn.swapped and seat in turn.swapped or turn.rotated) and turn.victim != seat:
        yield f"trades a hand of {kept} for one of {game.hand_sizes[seat]}"
    if after is None:
        return
    if game.phase == "swap":
        yield from ["leaves a choice of hands to take"] * (after == seat)
    elif after == seat:
        yield "keeps the turn" if view.phase != "jump-in" else "moves next"
    elif turn.pending:
        yield f"leaves {names[after]} a penalty of {turn.pending} to answer"
    elif skipped := [names[each] for each in dict.fromkeys(turn.skips) if each != seat]:
        yield f"skips {listed(skipped)}"
    elif turn.reversed:
        yield f"turns play towards {names[after]}"


def _what_is_left(view: View, game: Game, for_wins: bool) -> Iterator[str]:
    deck, laid = view.rules.deck, view.rules.deck.card(game.top)
    kept = [deck.card(card) for card in view.hand]
    kept.remove(laid)
    verb = "stays in" if game.suit == view.suit else "switches to"
    more = sum(of_suit(card, game.suit) for card in kept) or "none"
    yield f"{verb} {deck.suit_names[game.suit or '']} with {more} left to follow"
    wilds = sum(card.wild for card in kept)
    if laid.wild:
        yield f"spends one of {wilds + 1} wilds" if wilds else "spends the only wild"
    elif wilds:
        yield f"saves {counted(wilds, 'wild')}"
    if not for_wins:
        yield f"sheds {counted(laid.value, 'point')}"


def _lack(view: View, seat: int, suit: str, name: str) -> list[str]:
    most, suit_name = most_held(view, seat, suit), view.rules.deck.suit_names[suit]
    if most == 0:
        return [f"{name} can hold nothing in {suit_name}"]
    telling = most <= _TELLING and most < view.hand_sizes[seat]
    return [f"{name} can hold at most {most} in {suit_name}"] * telling


def _twin_is_out(view: View, top: str, laid: bool) -> bool:
    twins = view.hand.count(top) - laid + unseen_cards(view).count(top)
    return view.rules.jump_in and not view.rules.deck.card(top).wild and twins > 0


def _playable(view: View) -> list[str]:
    moves = (view.rules.deck.moves[action] for action in view.legal_actions())
    return list(dict.fromkeys(move.card.name for move in moves if move.card))


def _how_often(share: float) -> str:
    return f"in {share:.0%} of the deals tried"
