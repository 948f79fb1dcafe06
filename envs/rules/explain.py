"""The rules in force, in plain words. It speaks only of cards that the deck has."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from ..engine.state import CALL_FINE, CHALLENGE_FINE
from .cards import JOKER, UNO, Card
from .house_rules import Rules

Fact = TypeVar("Fact")

_RANK_WORDS = {"A": "Ace", "J": "Jack", "Q": "Queen", "K": "King"}


def explain_rules(rules: Rules) -> list[tuple[str, str]]:
    """A heading and a paragraph for each topic that these rules have something to say on."""
    topics = {
        "The deal": _deal,
        "Playing a card": _playing,
        "Drawing": _drawing,
        "Special cards": _special_cards,
        "Penalties": _penalties,
        "Sets": _sets,
        "Jumping in": _jumping_in,
        "The call": _call,
        "Winning": _winning,
        "Points": _points,
        "Matches": _matches,
    }
    paragraphs = [
        (heading, " ".join(each[0].upper() + each[1:] for each in tell(rules)))
        for heading, tell in topics.items()
    ]
    return [(heading, text) for heading, text in paragraphs if text]


def _deal(rules: Rules) -> Iterable[str]:
    decks = "a deck" if rules.decks == 1 else "two decks"
    yield (
        f"{rules.players} players get {_counted(rules.hand_size)} each from {decks} "
        f"({len(rules.all_cards())} cards)."
    )
    yield from _deck(rules)
    if rules.teams:
        yield f"They play in {rules.sides} teams of two, and partners sit opposite."
    yield from _start_card(rules)


def _deck(rules: Rules) -> Iterable[str]:
    deck = rules.deck
    every = [rank for rank in deck.ranks if rank != JOKER]
    ranks = [_spoken(rules, rank) for rank in every if deck.has(rank)]
    lacking = [_spoken(rules, rank) for rank in every if not deck.has(rank)]
    if len(lacking) > len(ranks):
        yield f"The only cards are {_listed(ranks, 'and')}."
    elif lacking:
        yield f"There is no {_listed(lacking, 'or')}."
    if deck.suits_in_play != deck.suits:
        suits = [deck.suit_names[suit] for suit in deck.suits_in_play]
        yield f"The only {deck.suit_word}s are {_listed(suits, 'and')}."
    if rules.jokers:
        yield f"{'The' if rules.decks == 1 else 'Each'} deck has {_counted(rules.jokers, JOKER)}."


def _start_card(rules: Rules) -> Iterable[str]:
    barred = _any_of(rules, [card for card in _in_play(rules) if not rules.may_start(card)])
    start = f"any card but {barred}" if barred else "any card"
    if rules.start_card == "plain":
        start = "a number card" if rules.deck.name == UNO.name else start
        yield f"The discard pile starts with {start}, which has no effect."
        return
    yield f"The discard pile starts with {start}."
    starters = [card for card in _in_play(rules) if rules.may_start(card)]
    effects = _effects_of(rules, starters)
    if hits := [f"a {effect}" for effect in ("skip", "penalty") if effect in effects]:
        yield f"If it is {_listed(hits, 'or')}, it hits the first player."
    if "reverse" in effects:
        yield "If it reverses, the dealer moves first and play goes the other way."
    if any(card.wild for card in starters):
        but = "" if rules.wild_on_wild else " but a wild"
        yield f"If it is wild, any card{but} may be laid on it."
    if effects - {"skip", "penalty", "reverse"}:
        yield "It never moves hands or gives another turn."


def _playing(rules: Rules) -> Iterable[str]:
    word, cards = rules.deck.suit_word, _in_play(rules)
    if rules.deck.name == UNO.name:
        yield "Play a card of the colour in force, or with the top card's number or symbol."
    else:
        yield "Play a card of the suit in force, or of the top card's rank."
    if wilds := _any_of(rules, [card for card in cards if card.wild]):
        is_wild = "" if rules.deck.name == UNO.name else "is wild: it "
        but = "" if rules.wild_on_wild else " but another wild"
        yield f"{wilds} {is_wild}goes on any card{but}, and names the next {word}."
    if rules.draw4 == "no-suit":
        yield "But you may only play a draw 4 while you hold no card of the colour in force."
    if rules.skip_names_suit:
        yield "A skip names the next colour too, though it has to match."
    barred = [wilds] if wilds and rules.last_card != "any" else []
    if rules.last_card == "plain" and _effects(rules):
        barred.append("a special card")
    if barred:
        yield f"Your last card cannot be {', nor '.join(barred)}: it does not count as playable."


def _drawing(rules: Rules) -> Iterable[str]:
    if rules.draw_freely:
        yield "You may draw even when you could play."
    else:
        yield "You draw only when you cannot play."
    yield from _after_drawing(rules)
    if rules.reshuffle:
        yield "When the stock runs out, the discards under the top card become a new one."
    else:
        yield "The stock is never refilled."
    yield "With nothing left to draw, you pass instead."


def _after_drawing(rules: Rules) -> Iterable[str]:
    limit = f"up to {rules.draw_limit} cards in a turn" if rules.draw_limit else "without limit"
    if rules.play_drawn == "never":
        yield "You take one card, and that ends your turn."
    elif rules.play_drawn == "any" and rules.draw_limit == 1:
        yield "You take one card, and may then still play from your whole hand, or else pass."
    elif rules.play_drawn == "any":
        yield f"You take one card at a time, {limit}, and may play from your whole hand after each."
        if rules.draw_limit:
            yield "At the limit, you pass in place of drawing."
    else:
        choice = "play it or pass" if rules.play_drawn == "may" else "you must play it"
        yield f"You take one card. If it matches, {choice}."
        yield "If not, pass." if rules.draw_limit == 1 else f"If not, draw again, {limit}."


def _special_cards(rules: Rules) -> Iterable[str]:
    effects = {card: rules.effect_of(card) or "none" for card in _in_play(rules)}
    for target, effect in _by_rank(effects, usual=lambda _: "none").items():
        yield f"{_spoken(rules, target)}: {_effect(rules, effect)}."
    if _effects(rules) & {"swap", "rotate"}:
        yield "A player's last card moves no hands."


def _effect(rules: Rules, effect: str) -> str:
    if effect.startswith("draw"):
        return f"the next player takes {_counted(int(effect.removeprefix('draw')))}"
    words = {
        "skip": "the next player loses their turn",
        "reverse": "play changes direction",
        "again": "you move again",
        "swap": "you change hands with a player of your choice",
        "rotate": "every hand passes to the next player",
        "none": "no effect",
    }
    if rules.players == 2:
        words["reverse"] = "with two players, it is a skip"
        words["swap"] = words["rotate"] = "you change hands with the other player"
    return words[effect]


def _penalties(rules: Rules) -> Iterable[str]:
    if "penalty" not in _effects(rules):
        return
    turn = "loses their turn as well" if rules.penalty_skips else "still has their turn"
    yield f"Whoever takes a penalty {turn}."
    if rules.stacking:
        answer = {
            True: "a penalty card of the same rank",
            "any": "any penalty card",
            "higher": "any penalty card that deals at least as many as the top card",
        }[rules.stacking]
        yield f"You may answer one with {answer}, which passes on the sum."
        wild_effects = _effects_of(rules, [card for card in _in_play(rules) if card.wild])
        if not rules.wild_on_wild and "penalty" in wild_effects:
            yield "A wild cannot answer a wild."
        yield "Otherwise draw, to take it all."
    if rules.draw4 == "challenge" and rules.stacking:
        yield "You may also challenge a draw 4 that lies on top."
        yield "If its player held the colour in force, they take the whole sum and you move."
        yield f"If not, you take it, and {CHALLENGE_FINE} more."
    elif rules.draw4 == "challenge":
        yield "You answer a draw 4 with draw or challenge."
        yield "If its player held the colour in force, a challenge hands them the 4 and you move."
        yield f"If not, you take {4 + CHALLENGE_FINE}."
    if rules.draw4 == "challenge":
        yield "Either way, you alone are first shown their hand."
    if rules.last_card != "plain":
        yield "A penalty on a player's last card is dealt at once, and those cards count."


def _sets(rules: Rules) -> Iterable[str]:
    if not rules.sets:
        return
    yield "After a card that is not wild, you may lay more of its rank, one at a time, or pass."
    effects = _effects_of(rules, [card for card in _in_play(rules) if not card.wild])
    if effects:
        yield "Their effects wait until you stop."
    if "penalty" in effects:
        yield "Penalties add up."
    if rules.players == 2 and effects & {"skip", "reverse"}:
        yield "Any number of skips keeps you the turn."
    if rules.players > 2 and "skip" in effects:
        yield "Each skip skips one more player."
    if rules.players > 2 and "reverse" in effects:
        yield "Each reverse turns the direction."
    if effects & {"again", "swap", "rotate"}:
        yield "Changing hands, or moving again, happens only once."


def _jumping_in(rules: Rules) -> Iterable[str]:
    if not rules.jump_in:
        return
    if not any(card.copies * rules.decks > 1 and not card.wild for card in _in_play(rules)):
        yield "It is allowed, but takes two of the very same card, so it needs a second deck."
        return
    yield "When a card that is not wild is laid, whoever holds the very same may lay it at once."
    yield "Each holder is asked in secret, in order of play, and may pass."
    yield "Only the jumper's card acts, and play goes on from the jumper."
    if rules.stacking and "penalty" in _effects(rules):
        yield "A stacked sum stays as it is, and passes on."


def _call(rules: Rules) -> Iterable[str]:
    if rules.uno_call:
        yield 'Say "UNO" as you play your second-to-last card.'
    if rules.uno_call == "caught":
        yield "If you forget, the next player to move may begin with catch, unless that is you."
        yield f"You then take {CALL_FINE} cards, and they still have their turn."
        if _effects(rules) & {"swap", "rotate"}:
            yield "Once hands have changed, it is too late."
        yield "A false call costs nothing."
    elif rules.uno_call:
        yield f"Forgetting it, or saying it with any other move, costs you {CALL_FINE} cards."
        if _effects(rules) & {"swap", "rotate"}:
            yield "There is no fine when hands are about to move."


def _winning(rules: Rules) -> Iterable[str]:
    yield "The first player with no cards left wins."
    tie = "If that is tied between teams" if rules.teams else "If that is tied"
    yield (
        f"If everyone in a row passes without drawing, or the game reaches move "
        f"{rules.max_moves:,}, the lowest hand wins. {tie}, nobody does."
    )
    if rules.teams:
        yield "The winner's partner wins too."


def _points(rules: Rules) -> Iterable[str]:
    payer = "Each player of another team" if rules.teams else "Each other player"
    yield f"{payer} pays the winner what their hand is worth, less the winner's own."
    values = {card: card.value for card in _in_play(rules)}
    told = _by_rank(values, usual=lambda rank: int(rank) if rank.isdigit() else None)
    # A single card comes first, as it is an exception to its rank.
    alike = defaultdict[tuple[bool, int], list[str]](list)
    for target, value in told.items():
        alike[target in rules.deck.ranks, -value].append(_with_article(rules, target))
    for (_, value), names in sorted(alike.items()):
        yield f"{_listed(names, 'or')} is worth {-value}."
    if any(card.rank not in told and card.name not in told for card in values):
        yield f"Any {'other ' * bool(told)}card is worth its number."


def _matches(rules: Rules) -> Iterable[str]:
    side = "a team's" if rules.teams else "a player's"
    yield f"A match goes on until {side} winnings reach the target."
    yield {
        "first": "The same player leads every game.",
        "rotate": "The lead passes to the next seat with each game.",
        "winner": "The winner of a game leads the next.",
    }[rules.lead]


def _in_play(rules: Rules) -> list[Card]:
    """The deck's cards, by rank."""
    deck = rules.deck
    cards = (card for card in deck.cards if card.copies)
    return sorted(cards, key=lambda card: deck.ranks.index(card.rank))


def _effects(rules: Rules) -> set[str]:
    return _effects_of(rules, _in_play(rules))


def _effects_of(rules: Rules, cards: list[Card]) -> set[str]:
    effects = filter(None, map(rules.effect_of, cards))
    return {"penalty" if effect.startswith("draw") else effect for effect in effects}


def _by_rank(facts: dict[Card, Fact], usual: Callable[[str], object]) -> dict[str, Fact]:
    """What holds for most cards of each rank, unless it is usual, and then for each exception."""
    told = {}
    for rank in dict.fromkeys(card.rank for card in facts):
        own = {card.name: fact for card, fact in facts.items() if card.rank == rank}
        counts = Counter(own.values())
        common = max(counts, key=lambda fact: (counts[fact], fact == usual(rank)))
        if common != usual(rank):
            told[rank] = common
        told |= {name: fact for name, fact in own.items() if fact != common}
    return told


def _any_of(rules: Rules, cards: list[Card]) -> str:
    """The cards' ranks, as in "an 8 or a joker"."""
    ranks = dict.fromkeys(card.rank for card in cards)
    return _listed([_with_article(rules, rank) for rank in ranks], "or")


def _with_article(rules: Rules, target: str) -> str:
    name = _spoken(rules, target)
    return f"{'an' if name[0] in 'A8' else 'a'} {name}"


def _spoken(rules: Rules, target: str) -> str:
    deck = rules.deck
    if deck.name == UNO.name:
        return target.replace("-", " ").replace("draw", "draw ")
    if target in deck.ranks:
        return _RANK_WORDS.get(target, target)
    card = deck.card(target)
    return f"{_spoken(rules, card.rank)} of {deck.suit_names[card.suit or '']}"


def _listed(words: Sequence[str], joint: str) -> str:
    return f" {joint} ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def _counted(count: int, thing: str = "card") -> str:
    return f"{count} {thing}" + "s" * (count != 1)
