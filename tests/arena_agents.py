"""Users' agents, good and bad, for the arena's tests."""

import os
import random
import sys
import time
from pathlib import Path


class FirstMove:
    def choose(self, view):
        return view.with_call(view.legal_moves()[0])


class Seeded:
    def __init__(self):
        self.rng = random.Random()

    def reseed(self, number):
        self.rng.seed(number)

    def choose(self, view):
        return view.with_call(self.rng.choice(view.legal_moves()))


class InBatches:
    """It has no `choose`, and plays at random by its keys."""

    def choose_batch(self, turns):
        place = turns.keys % turns.masks.sum(axis=1).astype("u8")
        return (turns.masks.cumsum(axis=1) > place[:, None].astype(int)).argmax(axis=1)


class Chatty(FirstMove):
    def choose(self, view):
        print("thinking")
        return super().choose(view)


class Unlucky(Seeded):
    """Fails by chance, so that only the record's number shows the failure again."""

    chance = 0.02

    def choose(self, view):
        if self.rng.random() < self.chance:
            raise KeyError("out of luck")
        return super().choose(view)


class Tiring(FirstMove):
    """Gets through a few games, and so fails only in training."""

    moves = 0

    def choose(self, view):
        self.moves += 1
        return super().choose(view) if self.moves < 1000 else 1 / 0


class Quitter:
    def choose(self, view):
        sys.exit(0)


class Stalling(Seeded):
    """In a process that has STALL_FILE set, it writes its id there and never moves."""

    def choose(self, view):
        if "STALL_FILE" in os.environ:
            Path(os.environ["STALL_FILE"]).write_text(str(os.getpid()))
            time.sleep(3600)
        return super().choose(view)


class Always:
    def __init__(self, move):
        self.move = move

    def choose(self, view):
        return self.move
