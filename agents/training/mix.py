"""Random house rules, and the mix of them that a generalist trains on."""

import random
from contextlib import suppress
from typing import Any, NamedTuple

from wildsuit.envs.rules import Rules, make_rules
from wildsuit.envs.rules.cards import UNO
from wildsuit.envs.rules.presets import PRESETS, whole_deck

from ..networks.objective import Objective

GAMES = ("crazy-eights", "uno")
_TABLE_SIZES = (3, 3, 3, 4, 4, 4, 4, 5, 6, 6, 7, 8, 9, 10)
_EFFECTS = (
    "skip",
    "reverse",
    "again",
    "draw1",
    "draw2",
    "draw2",
    "draw3",
    "draw4",
    "draw5",
    "none",
)
_FREE_DRAWING = {"draw_freely": [True], "reshuffle": [False, False, True]}
_MOVES_A_SEAT = 150  # Longer games are cut, or a few stalled ones would fill the tables.


class Task(NamedTuple):
    """What some of the learner's tables play."""

    rules: list[Rules]  # For one deck. Each episode draws one.
    objective: Objective
    target: int | None
    tables: int


def random_rules(rng: random.Random, game: str, players: int) -> Rules:
    """A preset for this game's deck, with some rules changed as a family might."""
    deck = whole_deck(game)
    presets = [name for name in PRESETS if whole_deck(name).name == deck.name]
    base = rng.choice([game, game, *(name for name in presets if not name.endswith("-tiny"))])
    rules = _seated(base, players)
    changes = _changes(rng, rules)
    for name in rng.sample(sorted(changes), rng.randint(1, 8)):
        with suppress(ValueError):  # Not every pair of rules goes together.
            rules = make_rules(rules, **{name: rng.choice(changes[name])})
    if rng.random() < 0.3:
        with suppress(ValueError):
            rules = make_rules(rules, teams=True)
    return rules


def generalist_tasks(tables: int, seed: int) -> list[Task]:
    """Both decks and every objective, over about so many tables in all."""
    rng, tasks = random.Random(seed), []

    def add(
        game: str, objective: Objective, share: float, usual: float, pairs: float, **one_of: Any
    ) -> None:
        """`usual` and `pairs` are the chances of the game's own rules, and of two players.

        Each rule in `one_of` is given one of those values.
        """
        size, rules = max(round(share * tables / len(GAMES)), 1), []
        for _ in range(1 if usual == pairs == 1 else 2 * size):
            players = 2 if rng.random() < pairs else rng.choice(_TABLE_SIZES)
            own = (
                _seated(game, players) if rng.random() < usual else random_rules(rng, game, players)
            )
            limit = {"max_moves": min(own.max_moves, _MOVES_A_SEAT * players)}
            rules.append(make_rules(own, **limit | {n: rng.choice(v) for n, v in one_of.items()}))
        tasks.append(Task(rules, objective, 500 if objective == Objective.MATCH else None, size))

    for game in GAMES:
        add(game, Objective.GAME, 0.08, usual=1, pairs=1)
        add(game, Objective.GAME, 0.34, usual=0, pairs=1)
        # Free drawing calls for a style of its own, which a few tables do not teach.
        add(game, Objective.GAME, 0.12, usual=0, pairs=0.9, **_FREE_DRAWING)
        add(game, Objective.GAME, 0.19, usual=0.2, pairs=0)
        add(game, Objective.POINTS, 0.13, usual=0.5, pairs=0.6)
        add(game, Objective.MATCH, 0.14, usual=0.6, pairs=0.7)
    return tasks


def _seated(game: str, players: int) -> Rules:
    try:
        return make_rules(game, players=players)
    except ValueError:
        return make_rules(game, players=players, decks=2)


def _changes(rng: random.Random, rules: Rules) -> dict[str, list[Any]]:
    """The values that each rule may be given."""
    deck = rules.deck
    ranks = sorted({card.rank for card in deck.cards if card.copies and not card.wild})
    effects = {rank: rng.choice(_EFFECTS) for rank in rng.sample(ranks, rng.randint(1, 3))}
    changes: dict[str, list[Any]] = {
        "hand_size": [2, 3, 4, 5, 6, 7, 8, 9, 10, 12],
        "decks": [2],
        "draw_limit": [0, 0, 1, 2, 3, 5],
        "play_drawn": ["never", "may", "must", "any"],
        "stacking": [False, True, True, "any", "higher"],
        "effects": [effects, dict(rules.effects) | effects],
        "values": [{rank: rng.choice([0, 1, 20, 40]) for rank in rng.sample(ranks, 2)}],
        "ranks": [[rank for rank in deck.ranks if rank not in ("joker", *effects)]],
        "suits": [rng.sample(deck.suits, rng.choice([2, 3, 3]))],
        "last_card": ["any", "no-wild", "plain"],
        "start_card": ["plain", "acts"],
        "max_moves": [60, 2000, 2000],
        "seven_zero": [True],
        "sets": [True],
        "jump_in": [True],
    }
    for switch in ("draw_freely", "reshuffle", "penalty_skips"):
        changes[switch] = [not getattr(rules, switch)]
    if deck.name == UNO.name:
        return changes | {"draw4": ["any", "no-suit", "challenge"], "skip_names_suit": [True]}
    return changes | {"jokers": [1, 2, 4], "wild": [rng.choice(ranks), "none"]}
