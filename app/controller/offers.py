"""Offers to add to a set or to jump in, as a table of several people may know of them.

The engine makes an offer only to a seat that holds a card for it, and otherwise plays the effects
at once. So whom the table asks, and what it shows meanwhile, must never go by the engine's phase.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from wildsuit.envs.game_state.history import OFFERS, PlayedMove
from wildsuit.envs.game_state.view import View
from wildsuit.envs.games.game import Game
from wildsuit.envs.narration.events import Event
from wildsuit.envs.narration.sentences import card_of, cards_phrase
from wildsuit.envs.narration.words import Phrase


def could_be_offered(game: Game, last: PlayedMove, phase: str) -> list[int]:
    """The seats that might have this offer after the last move, by what everybody has seen."""
    rules, deck = game.rules, game.rules.deck
    if game.over or card_of(last.move) != game.top or deck.card(game.top).wild:
        return []
    unseen = Counter(rules.all_cards()) - Counter(game.discards)
    if phase == "set":
        rank = deck.card(game.top).rank
        return [last.seat] * (rules.sets and any(deck.card(card).rank == rank for card in unseen))
    return list(range(game.players)) if rules.jump_in and game.top in unseen else []


def offer_to(game: Game, seat: int, phase: str) -> View | None:
    """The offer that this seat gets if those before it pass, or `None` if it gets none."""
    trial = game.copy()
    while trial.phase in OFFERS:
        if (trial.to_move, trial.phase) == (seat, phase):
            return trial.view(seat)
        trial.play("pass")
    return None


def before_effects(event: Event) -> Event:
    """A card as it is told while offers may still follow it."""
    laid = event.turn
    bare = PlayedMove(
        laid.seat, laid.move, laid.called, laid.miscalled, laid.fined, phase=laid.phase
    )
    return Event(bare, OFFERS[0])


def hand_before_effects(game: Game, seat: int) -> list[str]:
    """What the seat held as the top card was laid."""
    place = max(number for number, turn in enumerate(game.history) if not turn.declined)
    hand = next(islice(game.replay(), place, None)).hand(seat)
    if game.history[place].seat == seat:
        hand.remove(game.top)
    return hand


def question(game: Game, phase: str) -> Phrase:
    """What all the people are asked."""
    verb = "add to" if phase == "set" else "jump in on"
    return [f"Does anybody {verb} ", game.rules.deck.card(game.top), "?"]


def nothing_to_lay(game: Game, hand: Sequence[str]) -> list[Phrase]:
    deck = game.rules.deck
    return [
        ["Your hand: ", *cards_phrase(deck, hand)],
        ["You have nothing to lay on ", deck.card(game.top), " now."],
    ]
