"""Fit the weights with which `adjust=True` judges a card, or measure what they remove.

python -m benchmarks.fit_luck fit
python -m benchmarks.fit_luck measure

The fit lowers the variance of each game's result less its luck, on ever new deals that no match
is dealt. It takes a few minutes.
"""

import argparse
import time
from collections.abc import Iterator

import numpy as np
import safetensors.numpy

import wildsuit
from wildsuit.agents.arena.evaluate import enter
from wildsuit.agents.arena.luck import ledger
from wildsuit.agents.arena.luck.features import FEATURES, TRAITS, write_features, write_surprise
from wildsuit.agents.arena.luck.replay import REPLAY, begin, card_taken, follow
from wildsuit.agents.arena.pairing import Pairing, Terms
from wildsuit.agents.arena.tally import win_shares
from wildsuit.envs.compiler.intrinsics import array_at, scratch
from wildsuit.envs.compiler.jit import c_function
from wildsuit.envs.engine.log import Cause
from wildsuit.envs.engine.state import Array, Rulebook, Struct, record
from wildsuit.envs.utils import seeds

ROUNDS, UPDATES_A_ROUND = 64, 64
LEARNING_RATE = 6e-3
POINTS = 50  # The network learns points in these.
# The rules to learn from, each with the deals that it adds to every update.
MIX = [
    (wildsuit.make_rules("crazy-eights"), 60),
    (wildsuit.make_rules("uno"), 30),
    (wildsuit.make_rules("crazy-eights", players=4), 3),
    (wildsuit.make_rules("crazy-eights", players=4, teams=True), 2),
    (wildsuit.make_rules("uno", players=3), 3),
    (wildsuit.make_rules("uno", players=6), 1),
    (wildsuit.make_rules("crazy-eights-classic"), 2),
    (wildsuit.make_rules("crazy-eights-tiny"), 4),
    (wildsuit.make_rules("uno-official"), 2),
    (wildsuit.make_rules("uno-party", players=3), 1),
    (wildsuit.make_rules("mau-mau"), 3),
    (wildsuit.make_rules("pesten"), 2),
]
AGENTS = [("heuristic", "simple"), ("heuristic", "heuristic"), ("simple", "random")]

# A card taken. `sign` is the part of its luck that falls to the game's challenger.
CARD = record(features=("f4", FEATURES), surprise=("f4", TRAITS), sign="f4", game="i4")
NOTES = record(cards="i8", capacity="i8", size="i8")
MAX_CARDS_A_GAME = 400  # On average.


def note_cards(rules: Rulebook, episode: Struct, address: int) -> int:
    notes, log, replay = array_at(address, 1, NOTES)[0], episode.table.log, scratch(1, REPLAY)[0]
    begin(rules, replay)
    for event in array_at(log.events, log.size, np.int64):
        seat, card, cause = card_taken(event)
        if cause != Cause.DEAL and notes.size < notes.capacity:
            row = array_at(notes.cards, notes.capacity, CARD)[notes.size]
            write_features(rules, replay, seat, cause, row.features)
            write_surprise(rules, replay, seat, cause, card, row.features, row.surprise)
            row.sign = 1 if seat % rules.sides == episode.seat else -1 / (rules.sides - 1)
            row.game = episode.number * rules.sides + episode.seat
            notes.size += 1
        follow(rules, replay, event)
    return 0


class Notebook:
    """The engine's listener, which keeps every card taken."""

    def __init__(self, games: int) -> None:
        self.cards = np.empty(games * MAX_CARDS_A_GAME, CARD)
        self.address = c_function(note_cards, ledger.LISTENER).address
        self.notes = np.array([(self.cards.ctypes.data, len(self.cards), 0)], NOTES)


def samples(round_: int, place: int) -> Iterator[tuple[Array, Array]]:
    """For each update of a round: the cards taken, and each game's result less the mean."""
    (rules, deals), keys = MIX[place], seeds.keys(round_ * len(MIX) + place, "training", 2)
    agent, opponent = (enter(name, rules) for name in AGENTS[(round_ + place) % len(AGENTS)])
    pairing = Pairing(agent, (opponent,), Terms(rules, *keys.tolist()))
    games = deals * rules.sides
    notebook = Notebook(games * UPDATES_A_ROUND)
    results = pairing.play(range(deals * UPDATES_A_ROUND), listener=notebook)
    points = results["points"] / len(rules.side_of(0)) / POINTS
    outcomes = np.stack([win_shares(results) / rules.sides, points], -1).reshape(-1, 2)
    outcomes = (outcomes - outcomes.mean(axis=0)).astype(np.float32)
    cards = notebook.cards[: notebook.notes["size"][0]]
    ends = np.searchsorted(cards["game"], games * np.arange(1, UPDATES_A_ROUND))
    cards["game"] %= games
    return zip(np.split(cards, ends), np.split(outcomes, UPDATES_A_ROUND), strict=True)


def fit() -> dict[str, Array]:
    import torch

    torch.manual_seed(0)
    shapes = {name: ledger.WEIGHTS[name].shape for name in ("first", "second", "last")}
    weights = {name: torch.randn(shape) / shape[0] ** 0.5 for name, shape in shapes.items()}
    weights["last"] *= 0.01
    first, second, last = (each.requires_grad_() for each in weights.values())
    optimiser = torch.optim.Adam([first, second, last])
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, ROUNDS * UPDATES_A_ROUND, pct_start=0.05, cycle_momentum=False
    )
    for round_ in range(ROUNDS):
        left, whole = torch.zeros(2), torch.zeros(2)
        played = [samples(round_, place) for place in range(len(MIX))]
        for parts in zip(*played, strict=True):
            starts = np.cumsum([0, *(len(outcomes) for _, outcomes in parts)])
            games = np.concatenate(
                [c["game"] + n for (c, _), n in zip(parts, starts, strict=False)]
            )
            features, surprise, sign = (
                torch.from_numpy(np.concatenate([cards[name] for cards, _ in parts]))
                for name in ("features", "surprise", "sign")
            )
            outcomes = torch.from_numpy(np.concatenate([outcomes for _, outcomes in parts]))
            worth = ((features @ first).relu() @ second).relu() @ last
            luck = (worth.view(-1, 2, TRAITS) * surprise[:, None]).sum(-1) * sign[:, None]
            adjusted = outcomes.index_add(0, torch.from_numpy(games), -luck).square().mean(0)
            optimiser.zero_grad()
            (adjusted @ torch.tensor([1, 0.1])).backward()
            torch.nn.utils.clip_grad_norm_([first, second, last], 1)
            optimiser.step()
            schedule.step()
            left, whole = left + adjusted.detach(), whole + outcomes.square().mean(0)
        print(f"round {round_}: variance left {(left / whole).numpy().round(3)}", flush=True)
    fitted = {name: each.detach().numpy() for name, each in weights.items()}
    fitted["last"][:, TRAITS:] *= POINTS
    return fitted


def measure(agent: str, opponent: str, game: str, games: int = 10_000, **terms: object) -> None:
    """Print the share of the paired deals' variance that is left, and the time that it costs."""
    seconds = []
    for adjust, size in ((True, 1), (False, games), (True, games)):  # The first one compiles.
        started = time.process_time()
        result = wildsuit.evaluate(
            agent, opponent, game, games=size, seed=0, adjust=adjust, keep_games=True, **terms
        )
        seconds.append(time.process_time() - started)

    def variance(name: str) -> float:
        return result.each_game[name].reshape(-1, result.rules.sides).sum(axis=1).var()

    wins, points = (variance(f"adjusted_{name}") / variance(name) for name in ("win", "points"))
    print(
        f"{agent} v {opponent}, {game} {terms or ''}: wins {wins:.2f}, points {points:.2f}, "
        f"time x{seconds[2] / seconds[1]:.1f}",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["fit", "measure"])
    if parser.parse_args().task == "fit":
        safetensors.numpy.save_file(fit(), ledger.WEIGHTS_FILE)
    else:
        for game in ("crazy-eights", "uno"):
            for pair in (("trained", "heuristic"), ("heuristic", "simple"), ("simple", "random")):
                measure(*pair, game)
            measure("heuristic", "simple", game, players=4)
            measure("heuristic", "simple", game, games=1000, target=200)
