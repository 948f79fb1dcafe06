"""The rules once more, in plain Python and with none of the engine's code or card tables."""

from types import SimpleNamespace

COLOURS = ["red", "yellow", "green", "blue"]


class Reference:
    def __init__(self, rules: dict, cards: list[str]):
        """`cards` is the whole deck from the top, with a start card that is allowed."""
        self.rules = SimpleNamespace(**rules)
        self.uno = rules["game"].startswith("uno")
        self.stock = list(cards)
        size, seats = self.rules.hand_size, range(self.rules.players)
        self.hands = [[self.stock.pop(0) for _ in range(size)] for _ in seats]
        self.pile = [self.stock.pop(0)]
        self.suit = self.suit_of(self.pile[0])
        self.mover, self.direction = 0, 1
        self.drawn = []  # In this turn.
        self.owed = self.passes = self.moves = 0
        self.bluffed = self.over = False
        self.winner, self.points = None, [0 for _ in seats]
        self.next_shuffle = None  # The test says what order a reshuffle gives.

    def rank_of(self, card):
        return card.split("-")[-1] if self.uno else card[:-1]

    def suit_of(self, card):
        return card.rpartition("-")[0] if self.uno else card[-1]

    def is_wild(self, card):
        return card in ("wild", "draw4") if self.uno else self.rank_of(card) == "8"

    def value_of(self, card):
        rank = self.rank_of(card)
        if self.is_wild(card):
            return 50
        return int(rank) if rank.isdigit() else 20 if self.uno else 1 if rank == "A" else 10

    def effect_of(self, card):
        return self.rules.effects.get(card) or self.rules.effects.get(self.rank_of(card), "none")

    def holds_suit(self):
        return any(self.suit_of(card) == self.suit for card in self.hands[self.mover])

    def matches(self, card):
        if card == "draw4" and self.rules.draw4 == "no-suit":
            return not self.holds_suit()
        same_rank = self.rank_of(card) == self.rank_of(self.pile[-1])
        return self.is_wild(card) or self.suit_of(card) == self.suit or same_rank

    def plays(self, cards):
        moves = set()
        for card in filter(self.matches, cards):
            if self.is_wild(card) or (self.rules.skip_names_suit and self.rank_of(card) == "skip"):
                moves |= {f"{card}:{suit}" for suit in (COLOURS if self.uno else "CDHS")}
            else:
                moves.add(card)
        return moves

    def legal_moves(self):
        rules, hand = self.rules, self.hands[self.mover]
        if self.over:
            return set()
        if self.owed and rules.stacking:
            alike = [card for card in hand if self.rank_of(card) == self.rank_of(self.pile[-1])]
            return self.plays(c for c in alike if self.effect_of(c).startswith("draw")) | {"draw"}
        if self.owed:
            return {"draw", "challenge"}
        at_limit = rules.draw_limit and len(self.drawn) == rules.draw_limit
        otherwise = {"draw" if self.cards_remain() and not at_limit else "pass"}
        if self.drawn and rules.play_drawn != "any":
            if plays := self.plays(self.drawn[-1:]):
                return plays | {"pass"} if rules.play_drawn == "may" else plays
            return otherwise
        plays = self.plays(hand)
        return plays if plays and not rules.draw_freely else plays | otherwise

    def play(self, text):
        move, _, call = text.partition(" ")
        seat, hand = self.mover, self.hands[self.mover]
        lays = move not in ("draw", "pass", "challenge")
        due = self.rules.uno_call and lays and len(hand) == 2
        fine = 2 if bool(call) != due else 0
        self.passes = self.passes + 1 if move == "pass" and not self.drawn else 0
        self.moves += 1

        if lays:
            self.lay(move, fine)
        elif move == "challenge" and self.bluffed:
            self.take(seat, fine)
            self.take((seat - self.direction) % len(self.hands), 4)
            self.owed = 0
        elif self.owed:
            self.owed = 6 if move == "challenge" else self.owed
            self.suffer()
            self.take(seat, fine)
        else:
            self.drawn += self.take(seat, 1 if move == "draw" else 0)
            self.take(seat, fine)
            if move == "pass" or self.rules.play_drawn == "never":
                self.advance()

        if not hand or self.passes == len(self.hands) or self.moves == self.rules.max_moves:
            self.finish(None if hand else seat)

    def lay(self, move, fine):
        card, _, named = move.partition(":")
        hand, effect = self.hands[self.mover], self.effect_of(card)
        self.bluffed = self.holds_suit()
        hand.remove(card)
        self.pile.append(card)
        self.suit, self.drawn = named or self.suit_of(card), []
        self.take(self.mover, fine)
        if effect == "reverse":
            self.direction *= -1
        if effect != "again":
            self.advance()
        if effect == "skip" or (effect == "reverse" and len(self.hands) == 2):
            self.advance()
        if effect.startswith("draw"):
            self.owed += int(effect[4:])
            waits = self.rules.stacking or (card == "draw4" and self.rules.draw4 == "challenge")
            if not (waits and hand):
                self.suffer()

    def suffer(self):
        self.take(self.mover, self.owed)
        self.owed = 0
        if self.rules.penalty_skips:
            self.advance()

    def advance(self):
        self.mover, self.drawn = (self.mover + self.direction) % len(self.hands), []

    def cards_remain(self):
        return bool(self.stock or (self.rules.reshuffle and self.pile[:-1]))

    def take(self, seat, count):
        taken = []
        while len(taken) < count and self.cards_remain():
            if not self.stock:
                assert sorted(self.next_shuffle) == sorted(self.pile[:-1])
                self.stock, self.pile = list(self.next_shuffle), self.pile[-1:]
            taken.append(self.stock.pop(0))
        self.hands[seat] += taken
        return taken

    def finish(self, went_out):
        worth = [sum(map(self.value_of, hand)) for hand in self.hands]
        self.over, self.winner = True, went_out
        if went_out is None and worth.count(min(worth)) == 1:
            self.winner = worth.index(min(worth))
        if self.winner is not None:
            self.points = [worth[self.winner] - each for each in worth]
            self.points[self.winner] = -sum(self.points)
