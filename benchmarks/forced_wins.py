"""Does the coach find forced wins? Prints how many of each kind it got right.

    python benchmarks/forced_wins.py --count 1000

Half are endgames with an empty stock, and half are runs that keep the turn. The winning moves come
from plain searches that share no code with the solver. In each position some move does not win.
"""

import argparse
import itertools
import random
import time
from collections.abc import Iterator

import wildsuit
from wildsuit import Game, View

Case = tuple[View, set[str]]  # A position, and the moves that win by force.

ENDGAME_RULES = [
    {},
    {},
    {"sets": True},
    {"stacking": True, "penalty_skips": True},
    {"draw_freely": True},
    {"seven_zero": True},
    {"last_card": "no-wild", "uno_call": "caught"},
    {"game": "uno", "reshuffle": False, "jump_in": True, "draw4": "challenge"},
]
RUN_RULES = [
    {"game": "uno"},
    {"game": "uno", "seven_zero": True},
    {"game": "uno", "sets": True},
    {"game": "uno", "jump_in": True},
    {"game": "uno", "stacking": True},
    {"game": "uno-official"},
    {"game": "uno-party"},
    {"game": "crazy-eights"},
    {"game": "crazy-eights", "players": 4, "teams": True},
    {"game": "pesten", "players": 3},
    {"game": "mau-mau", "sets": True},
]


def endgames(rng: random.Random, most_cards: int = 7) -> Iterator[Case]:
    while True:
        rules = wildsuit.make_rules(**rng.choice(ENDGAME_RULES))
        top, *cards = rng.sample(rules.all_cards(), len(rules.all_cards()))
        mine = rng.randint(2, 4)
        theirs = rng.randint(1, most_cards - mine)
        if rules.deck.card(top).wild:
            continue
        played = cards[mine + theirs :]
        view = wildsuit.position(rules, hand=cards[:mine], top=top, opponents=theirs, played=played)
        if len(view.legal_moves()) > 1:
            game = view.sample_game(seed=0)  # There is only one.
            winning = {move for move in view.legal_moves() if _wins(_after(game, move))}
            if 0 < len(winning) < len(view.legal_moves()):
                yield view, winning


def _wins(game: Game) -> bool:
    """Whether seat 0 wins against best play, with the cards open."""
    if game.over:
        return game.winner == 0
    needed = any if game.to_move == 0 else all
    return needed(_wins(_after(game, move)) for move in game.legal_moves())


def runs(rng: random.Random) -> Iterator[Case]:
    while True:
        rules = wildsuit.make_rules(**rng.choice(RUN_RULES))
        deck, cards = rules.deck, rng.sample(rules.all_cards(), len(rules.all_cards()))
        special = [card for card in cards if rules.effect_of(deck.card(card))]
        plain = [card for card in cards if card not in special and not deck.card(card).wild]
        hand = [*special[: rng.randint(1, 5)], *plain[1 : rng.randint(2, 3)]]
        sizes = [rng.randint(1, 7) for _ in range(rules.players - 1)]
        view = wildsuit.position(rules, hand=hand, top=plain[0], opponents=sizes)
        if len(view.legal_moves()) > 1:
            game = view.sample_game(seed=0)
            winning = {move for move in view.legal_moves() if _runs_out(game, move)}
            if 0 < len(winning) < len(view.legal_moves()):
                yield view, winning


def _runs_out(game: Game, move: str) -> bool:
    """Whether seat 0 goes out from this move on, while nobody else could have a card to lay."""
    rules, hand, seat = game.rules, game.hand(0), game.to_move
    later = _after(game, move)
    turn, top = later.history[-1], rules.deck.card(later.top)
    if later.over:
        return later.phase == "went-out" and later.winner == 0
    if turn.swapped or turn.rotated or any(taker == 0 for taker, _ in turn.taken):
        return False
    seen = hand + game.discards
    unseen = [rules.deck.card(c) for c in rules.all_cards() if seen.count(c) < _copies(game, c)]
    if seat == 0 and rules.jump_in and later.phase != "set" and not top.wild and top in unseen:
        return False
    if later.to_move == 0:
        return any(_runs_out(later, each) for each in later.legal_moves())
    if later.phase not in ("stack", "challenge"):
        return False
    penalties = [card for card in unseen if (rules.effect_of(card) or "").startswith("draw")]
    if rules.stacking and any(rules.stacking == "any" or c.rank == top.rank for c in penalties):
        return False
    return all(_runs_out(later, each) for each in later.legal_moves())


def _copies(game: Game, card: str) -> int:
    return game.rules.deck.card(card).copies * game.rules.decks


def _after(game: Game, move: str) -> Game:
    twin = game.copy()
    twin.play(game.view(game.to_move).with_call(move))
    return twin


def is_right(view: View, winning: set[str], worlds: int = 20) -> bool:
    """The first move wins and shows 100%, and just the winning moves are proved to."""
    ranked = wildsuit.advise(view, worlds=worlds)
    certain = [each for each in ranked if each.win_chance == 1]
    return (
        ranked[0] in certain
        and all(each.proved and each.win_margin == 0 for each in certain)
        and {each.move for each in certain} == {view.with_call(move) for move in winning}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    for kind in (endgames, runs):
        began, right, played = time.process_time(), 0, 0
        for view, winning in itertools.islice(kind(random.Random(args.seed)), args.count // 2):
            right += (found := is_right(view, winning))
            choice = wildsuit.load_agent("expert", view.rules, seed=0).choose(view)
            played += choice in map(view.with_call, winning)
            if not found:
                print(f"wrong: {view} under {view.rules.changes()}, where {winning} win")
        print(
            f"{kind.__name__}: advise was right in {right} of {args.count // 2}, and expert played "
            f"a winning move in {played} ({time.process_time() - began:.0f} s)"
        )


if __name__ == "__main__":
    main()
