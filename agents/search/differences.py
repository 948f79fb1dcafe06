"""What sets a move apart from its rival, in clauses with a rough weight.

Each clause is a fact that the mover's view makes certain, or a count over the worlds tried. Other
players get only verbs that read the same after "you" as after a name. A weight is a guess at the
points of win chance that the difference is worth. It picks the clauses, and never ranks a move.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wildsuit.envs.engine.state import CHALLENGE_FINE, Array
from wildsuit.envs.game_state.history import OFFERS
from wildsuit.envs.narration.knowledge import most_held, of_suit, unseen_cards
from wildsuit.envs.narration.words import YOU, counted, listed
from wildsuit.envs.rules.cards import CATCH, Card

from .analysis import Analysis

Clause = tuple[float, str]
_FEW = 3  # A hand of so many cards is close to going out, and so many each to an empty stock.
_LEAST_WEIGHT = 1.0  # Of a gap between two shares that is worth telling.


class Fact(NamedTuple):
    """`otherwise` is said of a rival with no fact on the topic. Without it, both must have one."""

    topic: str
    worth: float
    text: str
    otherwise: str | None = None


def differences(analysis: Analysis, action: int, rival: int, names: Sequence[str]) -> list[Clause]:
    """Clauses about the move that are not true of its rival. Those in its favour weigh above 0."""
    side = analysis.view.rules.side_of(analysis.view.seat)
    names = [
        "partner " * (n in side and name != YOU.lower()) + name for n, name in enumerate(names)
    ]
    move, other = _Move(analysis, action, names), _Move(analysis, rival, names)
    ours, theirs = ({f.topic: f for f in a.facts(b)} for a, b in ((move, other), (other, move)))
    found = list(move.shares(other))
    for topic, fact in (theirs | ours).items():
        if topic in ours and topic in theirs:
            found += [(fact.worth - theirs[topic].worth, fact.text)] * (fact != theirs[topic])
        elif fact.otherwise:
            found += [(fact.worth, fact.text) if topic in ours else (-fact.worth, fact.otherwise)]
    return [clause for clause in found if clause[0]]


class _Move:
    """A move made in one world, with the offers after it declined. Only what is public is read."""

    def __init__(self, analysis: Analysis, action: int, names: Sequence[str]) -> None:
        view, game = analysis.view, analysis.imagined_game()
        self.analysis, self.view, self.game, self.names = analysis, view, game, names
        move, self.tried = view.rules.deck.moves[action], analysis.first_like[action]
        self.name, self.card = move.name, move.card
        self.kept = [view.rules.deck.card(card) for card in view.hand]
        if move.card:
            self.kept.remove(move.card)
        turn = game.play(action)
        addable = (each.partition(":")[0] for each in game.legal_moves() if game.phase == "set")
        self.may_add = [each for each in dict.fromkeys(addable) if each not in ("pass", CATCH)]
        # What a draw or a challenge leads to differs from world to world, and a set is not over.
        self.is_settled = self.name not in ("draw", "challenge") and not self.may_add
        while self.is_settled and game.phase in OFFERS:
            turn = game.play("pass")
        self.turn, after = turn, game.to_move
        self.trades = self.is_settled and bool(turn.swapped or turn.rotated or game.phase == "swap")
        self.victim = turn.victim if self.is_settled else None
        self.lacking = None  # The next player, if proved to hold nothing of the suit in force.
        if self.card and self.is_settled and after is not None and after != view.seat:
            same_hand = not (self.trades or game.pending_penalty or after == turn.victim)
            self.lacking = after if same_hand and not most_held(view, after, game.suit) else None

    def facts(self, rival: "_Move") -> Iterator[Fact]:
        yield from self._own_cards()
        if rival.name == CATCH:  # Which leaves this move to be made next.
            return
        if self.is_settled:
            twins = [*unseen_cards(self.view), *(card.name for card in self.kept)]
            top = self.view.rules.deck.card(self.game.top)
            is_open = self.view.rules.jump_in and (self.card or self.view.phase in OFFERS)
            unless = " (unless someone jumps in)" * bool(
                is_open and not top.wild and top.name in twins
            )
            may_do_it_too = rival.may_add or rival.name == "challenge"
            for topic, worth, text, otherwise in self._effects():
                yield Fact(topic, worth, text + unless, None if may_do_it_too else otherwise)
        if self.card and not (self.trades or rival.trades):
            if self.card != rival.card and self.card.name not in rival.may_add:
                yield from self._spending(self.card, rival.card)
            if self.is_settled and not rival.may_add:
                yield from self._suit(self.card, rival)

    def _for_us(self, seat: int, harm: float) -> float:
        """The worth of a harm to this seat, which grows as another player nears going out."""
        harm *= 2 if self.view.hand_sizes[seat] <= _FEW and seat != self.view.seat else 1
        return -harm if seat in self.view.rules.side_of(self.view.seat) else harm

    def _who(self, seat: int) -> str:
        size = self.view.hand_sizes[seat]
        return self.names[seat] + f" (down to {counted(size, 'card')})" * (size <= _FEW)

    def _own_cards(self) -> Iterator[Fact]:
        """What the move does to the size of the mover's hand."""
        penalty = 0 if self.view.phase in OFFERS else self.view.pending_penalty
        if self.name == "challenge":
            bluffs = self.analysis.rounds(self.tried)["bluffed"].mean()
            often = f"in {bluffs:.0%} of the deals"
            catches = f"catches a bluff {often}, for a risk of {CHALLENGE_FINE} more cards"
            yield Fact("bluff", 20, catches, f"lets a bluff go unpunished {often}")
            risk = f"{penalty + CHALLENGE_FINE} cards in place of {penalty}"
            risk += f", when the draw 4 is honest in {1 - bluffs:.0%} of the deals"
            yield Fact("honest", -20, f"risks {risk}", f"does not risk {risk}")
        elif self.card:
            yield Fact("cards", 3, "passes the penalty on" if penalty else "gets rid of a card")
        elif self.name == "draw":
            text = f"accepts the penalty of {penalty}" if penalty else "takes a card"
            yield Fact("cards", -3 * (penalty or 1), text)
        elif self.name == "pass":
            yield Fact("cards", 0, "leaves the hand as it is")
        if self.may_add:
            cards = f"{listed(self.may_add)} be added to the set"
            yield Fact("set", 4 * len(self.may_add), f"lets {cards}", f"does not let {cards}")

    def _effects(self) -> Iterator[Fact]:
        """What the move does to the other hands and to the order of play."""
        view, game, turn = self.view, self.game, self.turn
        seat, after, victim = view.seat, game.to_move, turn.victim
        if turn.move == CATCH:
            caught = f"{listed(self.names[each] for each in turn.victims)} without the call"
            worth = sum(self._for_us(each, 10) for each in turn.victims)
            yield Fact("catch", worth, f"catches {caught}", f"does not catch {caught}")
        if turn.move == CATCH or after is None:
            return
        if victim is not None and turn.dealt and victim != seat:
            who, cards = self._who(victim), counted(turn.dealt, "card")
            worth = self._for_us(victim, 1.5 * turn.dealt)
            yield Fact(
                "penalty", worth, f"makes {who} take {cards}", f"does not make {who} take {cards}"
            )
        elif game.pending_penalty and after != seat and not self.trades:
            who, cards = self._who(after), f"a penalty of {game.pending_penalty}"
            worth = self._for_us(after, 1.5 * game.pending_penalty)
            yield Fact(
                "penalty", worth, f"hits {who} with {cards}", f"does not hit {who} with {cards}"
            )
            holds_suit = view.suit and any(of_suit(card, view.suit) for card in self.kept)
            if self.card and holds_suit and "challenge" in game.legal_moves():
                yield Fact(
                    "exposed", -8, "is a bluff that a challenge would expose", "needs no bluff"
                )
        if game.phase == "swap":
            least = min(size for each, size in enumerate(game.hand_sizes) if each != seat)
            swap = f"a swap of {counted(len(self.kept), 'card')} for as few as {least}"
            worth = 4 * (len(self.kept) - least) * (after == seat)
            yield Fact("swap", worth, f"brings {swap}", f"goes without {swap}")
            return
        if (turn.rotated or seat in (turn.swapped or ())) and victim != seat:
            given, got = len(self.kept), game.hand_sizes[seat]
            trade = f"a hand of {given} for one of {got}"
            yield Fact("swap", 4 * (given - got), f"trades {trade}", f"does not trade {trade}")
        due = (seat + view.direction) % view.players
        if after == seat and self.card:
            yield Fact("turn", 3, "gains an extra turn", "passes up an extra turn")
        if view.players > 2 and view.phase not in OFFERS and self.card:
            if turn.reversed:
                way = f"play away from {self._who(due)}"
                worth = self._for_us(due, 2) - self._for_us(after, 2)
                worth += (view.hand_sizes[after] - view.hand_sizes[due]) / 2
                yield Fact("reverse", worth, f"turns {way}", f"does not turn {way}")
            elif after not in (due, seat):
                who, worth = self._who(due), self._for_us(due, 2.5)
                # Where a penalty costs the turn, the penalty says it all.
                yield Fact(
                    "skip", worth, f"skips {who}", None if due == victim else f"does not skip {who}"
                )

    def _spending(self, card: Card, theirs: Card | None) -> Iterator[Fact]:
        """What the card would have been good for, had it stayed in the hand."""
        view, effect_of = self.view, self.view.rules.effect_of
        may_block = not view.rules.reshuffle and view.stock_size <= _FEW * view.players
        if may_block or not self.analysis.for_wins:
            why = ", with the stock running out" if self.analysis.for_wins else ""
            why = ", as points go on the tally" if self.analysis.for_match else why
            points = counted(card.value, "point")
            sheds = f"sheds {points}" + (f" rather than {theirs.value}" if theirs else "")
            yield Fact("points", card.value / 10, sheds + why, f"holds on to {points}{why}")
        if card.wild and not (theirs and theirs.wild):
            wilds = 1 + sum(each.wild for each in self.kept)
            spent = "the only wild" if wilds == 1 else f"one of {wilds} wilds"
            saves = f"saves {spent} for when nothing else fits"
            yield Fact("wild", -9 / wilds**0.5, f"spends {spent}", saves)
        elif effect_of(card) and not (theirs and effect_of(theirs) == effect_of(card)):
            yield Fact(card.name, -2.5, f"uses up {card.name}", f"saves {card.name} for later")
        if card.wild or not theirs or theirs.wild or view.rules.sets:
            return
        if not any(of_suit(each, card.suit) for each in self.kept):
            suit = view.rules.deck.suit_names[card.suit or ""]
            yield Fact("last", -1, f"gives up the last card in {suit}", f"keeps a card in {suit}")
        link = next((each for each in self.kept if each.rank == card.rank and not each.wild), None)
        if link and card not in self.kept and card.rank != theirs.rank:
            bridge = f"{card.name} as a bridge to {link.name}"
            yield Fact("bridge", -0.8, f"gives up {bridge}", f"keeps {bridge}")

    def _suit(self, card: Card, rival: "_Move") -> Iterator[Fact]:
        """How the suit that it leaves in force fits the mover's hand, and the next player's."""
        view, suit = self.view, self.game.suit
        name = view.rules.deck.suit_names[suit or ""]
        more = sum(of_suit(each, suit) for each in self.kept)
        if suit != rival.game.suit:
            verb = "stays in" if suit == view.suit else "switches to"
            yield Fact("suit", 3 * more**0.7, f"{verb} {name} with {more or 'none'} left to follow")
            if self.lacking is not None:
                lack = f"{name}, in which {self.names[self.lacking]} can hold nothing"
                yield Fact(
                    "lack", self._for_us(self.lacking, 6), f"picks {lack}", f"passes up {lack}"
                )
        elif not card.wild:
            unseen = map(view.rules.deck.card, unseen_cards(view))
            ways = sum(each.rank == card.rank and each.suit != suit for each in unseen)
            text = f"lays a rank on which {counted(ways, 'unseen card')} can switch from {name}"
            yield Fact("rank", -0.5 * ways if more else 0.5 * ways, text)

    def shares(self, rival: "_Move") -> Iterator[Clause]:
        """What happens in clearly more of the worlds after one move than after the other."""
        analysis, view, rules = self.analysis, self.view, self.view.rules
        both = [analysis.rounds(each.tried) for each in (self, rival)]
        for seat, name in enumerate(self.names):
            who = "is" if seat == view.seat else f"makes {name}"
            wins = [each["winner"] == seat for each in both]
            weight = 60 if seat in rules.side_of(view.seat) else -60
            yield from (out := _gap(who, "go out within a round", wins, weight))
            # A seat that loses its turn is not stuck, which would read as good for it.
            has_turn = all((each["had_turn"] >> seat & 1).mean() > 0.7 for each in both)
            is_told = out or seat in (self.lacking, rival.lacking) and self.lacking != rival.lacking
            if has_turn and not is_told and seat not in (self.victim, rival.victim):
                stuck = [each["stuck"] >> seat & 1 for each in both]
                what = "be stuck" + " next turn" * (seat == view.seat)
                yield from _gap(who, what, stuck, self._for_us(seat, 14))
        for first in range(rules.sides * analysis.for_match):
            seats = rules.side_of(first)
            need = counted((view.target or 0) - sum(view.tally[seat] for seat in seats), "point")
            who = "is" if view.seat in seats else f"makes {listed(self.names[n] for n in seats)}"
            winners = (analysis.match_winners(each.tried) for each in (self, rival))
            won = [(each >= 0) & (each % rules.sides == first) for each in winners]
            what = f"score the {need} that would end the match"
            yield from _gap(who, what, won, 100 if view.seat in seats else -100)


def _gap(who: str, what: str, worlds: list[Array], weight: float) -> list[Clause]:
    """The move's share of the worlds beside its rival's, if chance cannot explain the gap."""
    ours, theirs = (float(each.mean()) for each in worlds)
    noise = 2 * (worlds[0] != worlds[1]).sum() ** 0.5 / len(worlds[0])
    if abs(ours - theirs) < max(_LEAST_WEIGHT / abs(weight), noise, 0.02):
        return []
    likely = f"{'more' if ours > theirs else 'less'} likely to {what}"
    return [(weight * (ours - theirs), f"{who} {likely} ({ours:.0%} against {theirs:.0%})")]
