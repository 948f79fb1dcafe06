"""Train the expert's beliefs on the hands that the generalist really holds in self-play.

python -m benchmarks.fit_beliefs
"""

import numpy as np
import torch
from torch import Tensor, nn

from wildsuit.agents.networks.shipped import generalist
from wildsuit.agents.networks.tensor_file import write_tensors
from wildsuit.agents.search import beliefs
from wildsuit.agents.search.beliefs import ODDS, WIDTH, describe_hand
from wildsuit.agents.search.determinise import determinise
from wildsuit.agents.training.mix import generalist_tasks
from wildsuit.agents.training.playing import TrainingTables
from wildsuit.agents.training.team import Team
from wildsuit.envs.batches.kernel import opened, rules_of
from wildsuit.envs.compiler.intrinsics import scratch
from wildsuit.envs.compiler.jit import kernel
from wildsuit.envs.engine import piles
from wildsuit.envs.engine.hands import known_to
from wildsuit.envs.engine.rng import below, keyed
from wildsuit.envs.engine.seats import seat_ahead
from wildsuit.envs.engine.state import CARD_KINDS, MAX_SEATS, TABLE, Array

TABLES, UPDATES, HELD_OUT = 512, 600, 40
WORLDS = 16
MOVES_APART = 3


@kernel
def sample(setups: Array, key: int, rows: Array, held: Array, expected: Array) -> None:
    """For a hand at each table: its rows, its cards, and those that the clues alone suggest."""
    world, even = scratch(1, TABLE)[0], scratch(MAX_SEATS, ODDS)
    for seat in range(MAX_SEATS):
        for card in range(CARD_KINDS):
            even[seat].of_card[card] = 1
    for index in range(len(held)):
        episode = opened(setups[0], index)
        rules, table, own_key = rules_of(setups[0], episode), episode.table, keyed(key, index)
        public, mover = table.public, table.public.to_move
        seat = seat_ahead(rules, public, mover, 1 + below(own_key, rules.players - 1))
        describe_hand(rules, public, seat, rows[index])
        hand, known = table.hands[mover], known_to(rules, table, mover)
        for number in range(WORLDS):
            world_key = keyed(own_key, number)
            determinise(rules, public, hand, known, episode.options, even, world_key, world)
            for card in range(CARD_KINDS):
                expected[index, card] += piles.copies(world.hands[seat], card) / WORLDS
        for card in range(CARD_KINDS):
            held[index, card] = piles.copies(table.hands[seat], card)


class SelfPlay:
    """A stream of fresh hands, under the mix of rules that this seed gives."""

    def __init__(self, seed: int) -> None:
        bot = generalist("win")
        self._network, self._key = bot.packed(), seed << 32
        self._tables = TrainingTables(generalist_tasks(TABLES, seed), MOVES_APART, Team(1), seed)
        self._tables.deal()

    def surprise(self, network: nn.Module) -> tuple[Tensor, Tensor]:
        """The mean negative log-likelihood of new hands, with the network and without."""
        self._tables.play(self._network)
        rows = np.empty((self._tables.size, CARD_KINDS * WIDTH), np.float32)
        held, expected = np.zeros((2, self._tables.size, CARD_KINDS), np.float32)
        for batch, part in self._tables.batches:
            self._key += 1
            sample(batch.setups, self._key, rows[part], held[part], expected[part])
        # A few worlds miss many cards that could be there.
        by_clues, cards = torch.from_numpy(np.log(expected + 0.02)), torch.from_numpy(held)
        possible = torch.from_numpy(expected > 0)
        by_clues = by_clues.masked_fill(~possible, -1e4)
        logits = network(torch.from_numpy(rows).view(-1, CARD_KINDS, WIDTH))[..., 0]
        with_it, without = (
            -(cards * possible * each.log_softmax(1)).sum(1).mean()
            for each in (by_clues + logits, by_clues)
        )
        return with_it, without


def main() -> None:
    torch.manual_seed(0)
    layers = nn.ModuleList([nn.Linear(WIDTH, 48), nn.Linear(48, 32), nn.Linear(32, 1)])
    network = nn.Sequential(layers[0], nn.ReLU(), layers[1], nn.ReLU(), layers[2])
    optimiser, games = torch.optim.Adam(network.parameters(), 0.01), SelfPlay(seed=1)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, UPDATES)
    for _ in range(UPDATES):
        optimiser.zero_grad()
        games.surprise(network)[0].backward()
        optimiser.step()
        schedule.step()
    tensors = {f"layers.{name}": each.numpy() for name, each in layers.state_dict().items()}
    write_tensors(beliefs.FILE, tensors, {"format": beliefs.FORMAT, "version": beliefs.VERSION})

    others = SelfPlay(seed=2)
    with torch.no_grad():
        gains = [-float(torch.sub(*others.surprise(network))) for _ in range(2 * HELD_OUT)]
    print(f"Under other rules, a hand is {np.mean(gains[HELD_OUT:]):.3f} nats less surprising")


if __name__ == "__main__":
    main()
