"""Behaviour cloning: record `expert`'s games, and teach a plain torch module to copy its moves.

This records a few hasty games, to show the parts.
For a real run: --steps 250 --simulations 100 --games 20000
"""

import argparse

import numpy as np
import torch
from torch import nn

import wildsuit

TABLES, HELD_OUT, EPOCHS, BATCH = 80, 8, 10, 128
RULES = wildsuit.make_rules("crazy-eights")
PARTS = wildsuit.observation_slices(2, "compact")
DECK = RULES.deck


def record(teacher, steps):
    """The dataset: observations, masks and actions, each of shape (steps, tables, ...)."""
    tables = wildsuit.make_tables(RULES, TABLES, seed=0, observation="compact", skip_forced=True)
    turns, rows = tables.reset(), []
    for _ in range(steps):
        actions = teacher.choose_batch(turns)
        rows.append((turns.observations, turns.masks.astype(bool), actions))
        turns = tables.step(actions)
    return [torch.from_numpy(np.stack(column)) for column in zip(*rows, strict=True)]


class Pupil(nn.Module):
    """From observations to logits, which is all that an agent has to be.

    A move is scored by its rank and the suit that it leaves in force. Every suit is scored with the
    same weights, which saves most of the games that a flat network needs.
    """

    observation = "compact"

    def __init__(self):
        super().__init__()
        self.suit = nn.Sequential(nn.Linear(31, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU())
        self.scores = nn.Sequential(nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, 13))
        self.places = torch.tensor([self.place(move) for move in DECK.moves])

    @staticmethod
    def place(move):
        if move.card is None or move.card.suit is None:
            return 0  # In this game a seat draws only when it has no choice.
        suit = DECK.suits.index(move.named_suit or move.card.suit)
        return 13 * suit + DECK.ranks.index(move.card.rank)

    def forward(self, observations):
        seen = {name: observations[:, part] for name, part in PARTS.items()}
        cards = [seen[name][:, :52].reshape(-1, 4, 13) for name in ("hand", "discards")]
        signs = ("suit", "hand_by_suit", "opponent1.lacks_suit", "opponent1.cards", "hand_size")
        signs = torch.stack([seen[name].expand(-1, 4) / 2 for name in signs], dim=2)
        suits = self.suit(torch.cat([*cards, signs], dim=2))
        whole = suits.mean(dim=1, keepdim=True).expand_as(suits)
        return self.scores(torch.cat([suits, whole], dim=2)).flatten(1)[:, self.places]


def legal_logits(pupil, observations, masks):
    return pupil(observations.float()).masked_fill(~masks, -torch.inf)


def fit(observations, masks, actions):
    pupil = Pupil()
    optimiser = torch.optim.Adam(pupil.parameters())
    for epoch in range(EPOCHS):
        optimiser.param_groups[0]["lr"] = 5e-3 * (1 - epoch / EPOCHS)
        for rows in torch.randperm(len(actions)).split(BATCH):
            optimiser.zero_grad()
            logits = legal_logits(pupil, observations[rows], masks[rows])
            nn.functional.cross_entropy(logits, actions[rows]).backward()
            optimiser.step()
    return pupil


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=5, help=f"at each of {TABLES} tables")
    parser.add_argument("--simulations", type=int, default=10, help="for each of expert's moves")
    parser.add_argument("--games", type=int, default=500, help="to judge the copy by")
    args = parser.parse_args()

    torch.manual_seed(0)
    dataset = record(wildsuit.load_agent(f"expert:simulations={args.simulations}"), args.steps)
    # Whole tables are held out, since the moves of one game are much alike.
    pupil = fit(*(column[:, HELD_OUT:].flatten(0, 1) for column in dataset))
    observations, masks, actions = (column[:, :HELD_OUT].flatten(0, 1) for column in dataset)
    agreed = (legal_logits(pupil, observations, masks).argmax(dim=1) == actions).float().mean()
    print(f"It copies {agreed:.1%} of {len(actions):,} choices that it has not seen.")

    for opponent in ("simple", "heuristic"):
        result = wildsuit.evaluate(pupil, opponent, RULES, games=args.games, seed=0)
        low, high = result.win_rate_ci
        print(f"Against {opponent} it wins {result.win_rate:.1%} ({low:.1%} to {high:.1%}).")
