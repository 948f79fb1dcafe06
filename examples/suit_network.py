"""The network that several examples train. It is for Crazy Eights with two players."""

import torch
from torch import nn

import wildsuit

PARTS = wildsuit.observation_slices(2)
DECK = wildsuit.make_rules("crazy-eights").deck


class SuitNetwork(nn.Module):
    """From observations to logits, which is all that an agent has to be.

    A move is scored by its rank and the suit that it leaves in force. Every suit is scored with the
    same weights, which saves most of the games that a flat network needs.
    """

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
        signs = torch.stack([seen[name].expand(-1, 4) * 2 for name in signs], dim=2)
        suits = self.suit(torch.cat([*cards, signs], dim=2))
        whole = suits.mean(dim=1, keepdim=True).expand_as(suits)
        return self.scores(torch.cat([suits, whole], dim=2)).flatten(1)[:, self.places]
