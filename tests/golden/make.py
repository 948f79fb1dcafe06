"""Writes data/ from whichever wildsuit is first on the path.

The files there come from release 0.1.0 (commit eda58fc), and a failing test is never a reason to
write them again from newer code. To add a case, unpack that commit and run, in its folder:

    PYTHONPATH=. python PATH/TO/tests/golden/make.py playthroughs

The other parts are `weights`, and then `answers` and `positions`, which depend on them.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from fixed_networks import DATA, NETWORKS, answers, expert_guided_by, seeded_views
from playthroughs import PLAYTHROUGHS

import wildsuit
from wildsuit.agents.training.run import Run
from wildsuit.agents.training.settings import Budget, Settings

CLEAR_LOSS = 0.1  # In win chance.


def write_playthroughs():
    lines = [f"{json.dumps(name)}: {json.dumps(play())}" for name, play in PLAYTHROUGHS.items()]
    (DATA / "playthroughs.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def write_weights():
    settings = Settings(width=16, tables=64, rollout=8, opponent="simple")
    for name, rules in NETWORKS.items():
        with tempfile.TemporaryDirectory() as folder:
            run = Run.create(Path(folder, "run"), wildsuit.make_rules(**rules), settings)
            run.train(Budget(steps=2048))
            shutil.copy(run.folder / "model.zip", DATA / f"{name}.zip")
            shutil.copy(run.folder / "latest.safetensors", DATA / f"{name}.safetensors")


def write_answers():
    for name in NETWORKS:
        np.savez_compressed(DATA / f"{name}.npz", **answers(name))


def write_positions():
    lines = [json.dumps(found) for name in ("crazy-eights", "uno") for found in mistakes(name)]
    (DATA / "positions.json").write_text("[\n" + ",\n".join(lines) + "\n]\n")


def mistakes(name, wanted=3):
    """Positions where the strong network's playouts show the weak one's move to be a mistake."""
    rules = NETWORKS[name]
    network = wildsuit.load_agent(DATA / f"{name}.safetensors", **rules)
    for met in seeded_views(rules, 2000):
        # Small hands make for clear mistakes, and with a stock left the solver cannot decide.
        if met.phase != "turn" or met.stock_size < 10 or not 2 <= len(met.hand) <= 4:
            continue
        others = [(met.seat + step * met.direction) % met.players for step in range(1, met.players)]
        typed = {"hand": " ".join(met.hand), "top": met.top, "suit": met.suit}
        typed["opponents"] = [met.hand_sizes[seat] for seat in others]
        view = wildsuit.position(**typed, **rules)
        first = network.choose(view)
        if {a.move: a.loss for a in wildsuit.advise(view, worlds=100)}[first] < CLEAR_LOSS:
            continue
        losses = {advice.move: advice.loss for advice in wildsuit.advise(view, worlds=1000)}
        better = [move for move in losses if losses[move] < losses[first] - CLEAR_LOSS / 2]
        found = (expert_guided_by(name, seed).choose(view) for seed in range(100, 110))
        if losses[first] > CLEAR_LOSS and all(move in better for move in found):
            yield {"network": name, "position": typed, "first_choice": first, "better": better}
            if not (wanted := wanted - 1):
                return


if __name__ == "__main__":
    print(f"Running {Path(wildsuit.__file__).parent}")
    for part in sys.argv[1:]:
        globals()[f"write_{part}"]()
