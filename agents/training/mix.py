"""Random house rules, and the mix of them that a generalist trains on."""

import random
from collections.abc import Callable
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
_HARSH_EFFECTS = "draw1", "draw2", "draw2", "draw3", "draw4", "draw5", "skip", "again"
_MOVES_A_SEAT = 150  # Longer games are cut, or a few stalled ones would fill the tables.
Twist = Callable[[random.Random, Rules], Rules]


class Task(NamedTuple):
    """What some of the learner's tables play."""

    rules: list[Rules]  # For one deck. Each episode draws one.
    objective: Objective
    target: int | None
    tables: int


def random_rules(rng: random.Random, game: str, players: int) -> Rules:
    """A preset for this game's deck, with some rules changed as a family might."""
    rules = _preset(rng, game, players)
    changes = _changes(rng, rules)
    for name in rng.sample(sorted(changes), rng.randint(1, 8)):
        with suppress(ValueError):  # Not every pair of rules goes together.
            rules = make_rules(rules, **{name: rng.choice(changes[name])})
    if rng.random() < 0.3:
        with suppress(ValueError):
            rules = make_rules(rules, teams=True)
    return rules


def with_free_drawing(rng: random.Random, rules: Rules) -> Rules:
    return make_rules(rules, draw_freely=True, reshuffle=rng.random() < 0.6)


def with_more_penalties(rng: random.Random, rules: Rules) -> Rules:
    """Up to four more ranks make the next player draw, or lose a turn. Often penalties stack."""
    ranks = _plain_ranks(rules)
    added = {rank: rng.choice(_HARSH_EFFECTS) for rank in rng.sample(ranks, rng.randint(1, 4))}
    stacking = rng.choice([rules.stacking, rules.stacking, rules.stacking, True, "any", "higher"])
    for change in ({"effects": dict(rules.effects) | added}, {"stacking": stacking}):
        with suppress(ValueError):
            rules = make_rules(rules, **change)
    return rules


def generalist_tasks(tables: int, seed: int) -> list[Task]:
    """Both decks and every objective, over about so many tables in all."""
    rng, tasks = random.Random(seed), []

    def add(
        game: str, objective: Objective, share: float, usual: float, pairs: float, *twists: Twist
    ) -> None:
        """`usual` and `pairs` are the chances of an unchanged preset, and of two players."""
        size, rules = max(round(share * tables / len(GAMES)), 1), []
        for _ in range(2 * size):
            players = 2 if rng.random() < pairs else rng.choice(_TABLE_SIZES)
            is_usual = rng.random() < usual
            own = _preset(rng, game, players) if is_usual else random_rules(rng, game, players)
            for twist in twists:
                own = twist(rng, own)
            rules.append(make_rules(own, max_moves=min(own.max_moves, _MOVES_A_SEAT * players)))
        tasks.append(Task(rules, objective, 500 if objective == Objective.MATCH else None, size))

    for game in GAMES:
        add(game, Objective.GAME, 0.15, 1, 1)
        add(game, Objective.GAME, 0.18, 0, 1)
        # A short fine-tune gains most where a player can draw until it holds a run that nothing
        # stops, or where penalties pile up. So such rules get far more than their share.
        add(game, Objective.GAME, 0.15, 0.15, 0.9, with_free_drawing)
        add(game, Objective.GAME, 0.14, 0.15, 0.85, with_free_drawing, with_more_penalties)
        add(game, Objective.GAME, 0.13, 0.15, 0.85, with_more_penalties)
        add(game, Objective.GAME, 0.11, 0.3, 0)
        add(game, Objective.POINTS, 0.07, 0.6, 0.6)
        add(game, Objective.MATCH, 0.07, 0.7, 0.7)
    return tasks


def _preset(rng: random.Random, game: str, players: int) -> Rules:
    """One for this game's deck. The game itself is the likeliest."""
    presets = [name for name in PRESETS if whole_deck(name).name == whole_deck(game).name]
    usual = [name for name in presets if not name.endswith("-tiny")]
    return _seated(rng.choice([game, game, *usual]), players)


def _plain_ranks(rules: Rules) -> list[str]:
    return sorted({card.rank for card in rules.deck.cards if card.copies and not card.wild})


def _seated(game: str, players: int) -> Rules:
    try:
        return make_rules(game, players=players)
    except ValueError:
        return make_rules(game, players=players, decks=2)


def _changes(rng: random.Random, rules: Rules) -> dict[str, list[Any]]:
    """The values that each rule may be given."""
    deck, ranks = rules.deck, _plain_ranks(rules)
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
