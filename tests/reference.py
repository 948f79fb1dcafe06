"""The rules once more, in plain Python and with none of the engine's code or card tables."""

from collections import Counter
from types import SimpleNamespace

OFFERS = ("set", "jump-in")
ENDINGS = ("went-out", "blocked", "out-of-moves")


class Cards:
    """What the rules say about each card."""

    def __init__(self, rules: dict):
        self.rules = SimpleNamespace(**rules)
        self.uno = rules["game"].startswith("uno")
        self.suits = rules["suits"].split()

    def whole_deck(self):
        cards = ["joker"] * self.rules.jokers
        for rank in self.rules.ranks.split():
            if not self.uno:
                cards += [rank + suit for suit in self.suits]
            elif rank in ("wild", "draw4"):
                cards += [rank] * 4
            else:
                cards += [f"{suit}-{rank}" for suit in self.suits] * (1 if rank == "0" else 2)
        return cards * self.rules.decks

    def rank_of(self, card):
        return card.split("-")[-1] if self.uno or card == "joker" else card[:-1]

    def suit_of(self, card):
        return card.rpartition("-")[0] if self.uno or card == "joker" else card[-1]

    def is_wild(self, card):
        return self.rank_of(card) in ("wild", "draw4", "joker", self.rules.wild)

    def value_of(self, card):
        rank, changed = self.rank_of(card), self.rules.values
        if card in changed or rank in changed:
            return changed.get(card, changed.get(rank))
        if self.is_wild(card):
            return 50
        return int(rank) if rank.isdigit() else 20 if self.uno else 1 if rank == "A" else 10

    def effect_of(self, card):
        added = {"7": "swap", "0": "rotate"} if self.rules.seven_zero else {}
        effects = self.rules.effects | added
        return effects.get(card) or effects.get(self.rank_of(card), "none")

    def penalty_of(self, card):
        effect = self.effect_of(card)
        return int(effect.removeprefix("draw")) if effect.startswith("draw") else 0

    def may_start(self, card):
        if self.rules.start_card == "acts":
            return card not in ("draw4", "joker")
        return self.rank_of(card).isdigit() if self.uno else not self.is_wild(card)

    def may_be_last(self, card):
        if self.is_wild(card):
            return self.rules.last_card == "any"
        return self.rules.last_card != "plain" or self.effect_of(card) == "none"

    def moves_of(self, card):
        if self.is_wild(card) or (self.rules.skip_names_suit and self.rank_of(card) == "skip"):
            return {f"{card}:{suit}" for suit in self.suits}
        return {card}


class Reference(Cards):
    """One game."""

    def __init__(self, rules: dict, cards: list[str], leader: int = 0):
        """`cards` is the whole deck from the top, with a start card that is allowed."""
        super().__init__(rules)
        assert sorted(cards) == sorted(self.whole_deck())
        self.stock, self.seats = list(cards), range(self.rules.players)
        self.hands = [[self.stock.pop(0) for _ in range(self.rules.hand_size)] for _ in self.seats]
        self.pile = [self.stock.pop(0)]
        assert self.may_start(self.top)
        self.suit = None if self.is_wild(self.top) else self.suit_of(self.top)
        self.covered_suit = None
        self.phase, self.mover, self.direction = "turn", leader, 1
        self.drawn = []  # In this turn.
        self.gathered = []  # The effects that have yet to act, besides the penalty that is owed.
        self.player = None  # Who laid the top card.
        self.to_offer = []  # The offers still to be made on it, each a phase and a seat.
        self.exposed = set()
        self.known = [[Counter() for _ in self.seats] for _ in self.seats]  # By hand, then viewer.
        self.owed = self.passes = self.moves = 0
        self.bluffed = False
        self.winner, self.points = None, [0 for _ in self.seats]
        self.next_shuffle = None  # The test says what order a reshuffle gives.
        if self.rules.start_card == "acts":
            self.let_the_start_card_act()

    @property
    def top(self):
        return self.pile[-1]

    @property
    def over(self):
        return self.phase in ENDINGS

    def after(self, seat, places=1):
        return (seat + places * self.direction) % len(self.seats)

    def side_of(self, seat):
        opposite = (seat + len(self.seats) // 2) % len(self.seats)
        return {seat, opposite} if self.rules.teams else {seat}

    # What may be played.

    def legal_moves(self):
        if self.over:
            return set()
        if self.phase in OFFERS:
            return self.offered(self.phase, self.mover) | {"pass"}
        catch = {"catch"} if self.exposed - {self.mover} else set()
        if self.phase == "swap":
            return catch | {f"swap:{seat}" for seat in self.seats if seat != self.mover}
        return catch | (self.answers() if self.owed else self.moves_in_a_turn())

    def moves_in_a_turn(self):
        rules = self.rules
        at_limit = rules.draw_limit and len(self.drawn) == rules.draw_limit
        otherwise = {"draw" if self.cards_remain() and not at_limit else "pass"}
        if self.drawn and rules.play_drawn != "any":
            if plays := self.plays(self.mover, filter(self.matches, self.drawn[-1:])):
                return plays | {"pass"} if rules.play_drawn == "may" else plays
            return otherwise
        plays = self.plays(self.mover, filter(self.matches, self.hands[self.mover]))
        return plays if plays and not rules.draw_freely else plays | otherwise

    def answers(self):
        plays = self.plays(self.mover, filter(self.stacks, self.hands[self.mover]))
        return plays | ({"draw", "challenge"} if self.can_be_challenged() else {"draw"})

    def offered(self, phase, seat):
        alike = self.rank_of if phase == "set" else str
        return self.plays(seat, [c for c in self.hands[seat] if alike(c) == alike(self.top)])

    def plays(self, seat, cards):
        moves = set()
        for card in cards:
            barred = card == "draw4" and self.rules.draw4 == "no-suit" and self.holds_suit(seat)
            barred |= self.is_wild(card) and self.is_wild(self.top) and not self.rules.wild_on_wild
            if not barred and (len(self.hands[seat]) > 1 or self.may_be_last(card)):
                moves |= self.moves_of(card)
        return moves

    def matches(self, card):
        same_rank = self.rank_of(card) == self.rank_of(self.top)
        return self.is_wild(card) or self.suit in (None, self.suit_of(card)) or same_rank

    def stacks(self, card):
        fits = {
            False: False,
            True: self.rank_of(card) == self.rank_of(self.top),
            "any": True,
            "higher": self.penalty_of(card) >= self.penalty_of(self.top),
        }
        return self.penalty_of(card) > 0 and fits[self.rules.stacking]

    def holds_suit(self, seat):
        return any(self.suit_of(card) == self.suit for card in self.hands[seat])

    def can_be_challenged(self):
        return self.top == "draw4" and self.rules.draw4 == "challenge"

    # What a move does.

    def play(self, text):
        move, _, call = text.partition(" ")
        if self.phase in OFFERS and move == "pass":
            self.make_the_next_offer()
            return

        seat, exposed = self.mover, self.exposed
        lays = move.partition(":")[0] in self.hands[seat]
        due = bool(self.rules.uno_call) and lays and len(self.hands[seat]) == 2
        fine = 2 if self.rules.uno_call is True and bool(call) != due else 0
        if self.phase not in OFFERS:
            self.exposed = set()
        if self.rules.uno_call == "caught" and due and not call:
            self.exposed.add(seat)
        self.passes = self.passes + 1 if move == "pass" and not self.drawn else 0
        self.moves += 1
        if move == "challenge":
            self.known[self.player][seat] = Counter(self.hands[self.player])

        if lays:
            self.lay(move, fine)
        elif move == "catch":
            for other in sorted(exposed - {seat}):
                self.take(other, 2)
        elif move.startswith("swap"):
            self.swap(int(move.removeprefix("swap:")))
            self.act_after_the_swap()
        elif move == "challenge" and self.bluffed:
            self.take(seat, fine)
            self.take(self.player, self.owed)
            self.owed = 0
            self.give_turn(seat)
        elif self.owed:
            self.take(seat, self.owed + 2 * (move == "challenge"))
            self.take(seat, fine)
            self.owed = 0
            self.give_turn(self.after(seat) if self.rules.penalty_skips else seat)
        else:
            self.drawn += self.take(seat, 1 if move == "draw" else 0)
            self.take(seat, fine)
            if move == "pass" or self.rules.play_drawn == "never":
                self.give_turn(self.after(seat))
            elif self.rules.play_drawn != "any":
                self.phase = "drew"

        if not self.hands[seat]:
            self.finish("went-out", seat)
        elif self.passes == len(self.seats):
            self.finish("blocked", self.lowest_hand())
        elif self.moves == self.rules.max_moves:
            self.finish("out-of-moves", self.lowest_hand())

    def lay(self, move, fine):
        card, _, named = move.partition(":")
        seat = self.player = self.mover
        self.bluffed = self.holds_suit(seat)
        self.hands[seat].remove(card)
        self.pile.append(card)
        self.covered_suit, self.suit, self.drawn = self.suit, named or self.suit_of(card), []
        self.known[seat] = [cards - Counter([card]) for cards in self.known[seat]]
        if self.phase != "jump-in":  # A twin's effect takes the place of the one that it cancels.
            self.owed += self.penalty_of(card)
            self.gathered.append(self.effect_of(card))
        if not {"swap", "rotate"} & {*self.gathered}:
            self.take(seat, fine)

        self.to_offer = []
        if self.hands[seat] and not self.is_wild(card) and self.moves < self.rules.max_moves:
            if self.rules.sets:
                self.to_offer += [("set", seat)]
            if self.rules.jump_in:
                self.to_offer += [("jump-in", self.after(seat, n + 1)) for n in self.seats]
        self.make_the_next_offer()

    def make_the_next_offer(self):
        while self.to_offer:
            self.phase, self.mover = self.to_offer.pop(0)
            if self.offered(self.phase, self.mover):
                return
        self.act()

    def act(self):
        if len(self.seats) > 2:
            self.direction *= (-1) ** self.gathered.count("reverse")
        if "swap" in self.gathered and self.hands[self.player]:
            if len(self.seats) > 2:
                self.phase, self.mover = "swap", self.player
                return
            self.swap(self.after(self.player))
        self.act_after_the_swap()

    def act_after_the_swap(self):
        effects, self.gathered = self.gathered, []
        victim, goes_on = self.after(self.player), bool(self.hands[self.player])
        if "rotate" in effects and goes_on:
            self.move_hands({seat: self.after(seat) for seat in self.seats})
        if self.owed and goes_on and (self.rules.stacking or self.can_be_challenged()):
            self.phase, self.mover = "stack" if self.rules.stacking else "challenge", victim
            return
        skips = effects.count("skip") + (self.owed > 0 and self.rules.penalty_skips)
        if len(self.seats) == 2:
            skips = min(skips + effects.count("reverse"), 1)
        self.take(victim, self.owed)
        self.owed = 0
        self.give_turn(self.player if "again" in effects else self.after(victim, skips))

    def let_the_start_card_act(self):
        dealer, effect = self.after(self.mover, -1), self.effect_of(self.top)
        if effect == "reverse":
            self.direction, self.mover = -1, dealer
        elif effect == "skip" or self.penalty_of(self.top):
            self.player, self.gathered, self.owed = dealer, [effect], self.penalty_of(self.top)
            self.act()

    def swap(self, other):
        self.move_hands({self.player: other, other: self.player})

    def move_hands(self, goes_to):
        hands, known = list(self.hands), list(self.known)
        for giver, taker in goes_to.items():
            known[giver][giver], known[giver][taker] = Counter(hands[giver]), Counter()
            self.hands[taker], self.known[taker] = hands[giver], known[giver]
        self.exposed = set()

    def give_turn(self, seat):
        self.phase, self.mover, self.drawn = "turn", seat, []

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

    # Who wins, and what.

    def worth(self, seat):
        return sum(map(self.value_of, self.hands[seat]))

    def lowest_hand(self):
        least = min(map(self.worth, self.seats))
        tied = {seat for seat in self.seats if self.worth(seat) == least}
        return min(tied) if tied <= self.side_of(min(tied)) else None

    def finish(self, ending, winner):
        self.phase, self.winner = ending, winner
        if winner is not None:
            for seat in set(self.seats) - self.side_of(winner):
                self.points[seat] = self.worth(winner) - self.worth(seat)
            self.points[winner] = -sum(self.points)

    def rewards_for_wins(self):
        if self.winner is None:
            return [0 for _ in self.seats]
        winners = self.side_of(self.winner)
        loss = -len(winners) / (len(self.seats) - len(winners))
        return [1 if seat in winners else loss for seat in self.seats]


class ReferenceMatch:
    """The score between games."""

    def __init__(self, players: int, target: int):
        self.tally, self.target = [0] * players, target
        self.leader = self.unpaid_games = 0
        self.over, self.winners = False, set()

    def add(self, game: Reference):
        self.tally = [had + max(won, 0) for had, won in zip(self.tally, game.points, strict=True)]
        self.unpaid_games = 0 if any(game.points) else self.unpaid_games + 1
        if game.rules.lead == "rotate":
            self.leader = (self.leader + 1) % len(game.seats)
        elif game.rules.lead == "winner" and game.winner is not None:
            self.leader = game.winner

        sums = [sum(self.tally[each] for each in game.side_of(seat)) for seat in game.seats]
        highest = {seat for seat in game.seats if sums[seat] == max(sums)}
        self.over = max(sums) >= self.target or self.unpaid_games == 100
        if self.over and highest == game.side_of(min(highest)):
            self.winners = highest
