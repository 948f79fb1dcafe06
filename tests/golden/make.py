"""Writes the networks' part of data/, from whichever wildsuit is first on the path.

A failing test is never a reason to write these files again from newer code. To add a case, unpack
the release and run, in its folder:

    PYTHONPATH=. python PATH/TO/tests/golden/make.py PART...

| Release | Parts that write networks | Parts that write what they do |
| eda58fc | `weights`, `stock` | `answers`, `positions`, `stock_moves` |
| e10e8bd | `models` | `played` |
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import gymnasium
import numpy as np
import torch
from fixed_networks import DATA, NETWORKS, answers, expert_guided_by, seeded_views, stock_moves
from sb3_contrib import MaskablePPO

import wildsuit
from wildsuit.agents.loader import load_bot
from wildsuit.agents.training.run import Run
from wildsuit.agents.training.settings import Budget, Settings

CLEAR_LOSS = 0.1  # In win chance.


def write_weights():
    for name, rules in NETWORKS.items():
        train(name, wildsuit.make_rules(**rules), width=16)


def train(name, rules, *, with_bot=True, **settings):
    settings = Settings(tables=64, rollout=8, opponent="simple", **settings)
    with tempfile.TemporaryDirectory() as folder:
        run = Run.create(Path(folder, "run"), rules, settings)
        run.train(Budget(steps=2048))
        shutil.copy(run.folder / "model.zip", DATA / f"{name}.zip")
        if with_bot:
            shutil.copy(run.folder / "latest.safetensors", DATA / f"{name}.safetensors")


def untrained(name, policy, env, **options):
    """A MaskablePPO whose moves depend clearly on what it sees."""
    model = MaskablePPO(policy, env, policy_kwargs={"net_arch": [6]} | options, seed=0)
    for weights in model.policy.parameters():
        torch.nn.init.normal_(weights, std=0.3)
    model.save(DATA / f"{name}.zip")


def write_stock():
    env = gymnasium.make("wildsuit/Uno-v0", players=3)
    untrained("eda58fc-stock", "MlpPolicy", env)
    flat = load_bot(DATA / "eda58fc-stock.zip", wildsuit.make_rules("uno", players=3))
    flat.save(DATA / "eda58fc-flat.safetensors")


def write_stock_moves():
    moves = {file: stock_moves(file) for file in ("eda58fc-stock.zip", "eda58fc-flat.safetensors")}
    (DATA / "eda58fc-stock.json").write_text(json.dumps(moves) + "\n")


def write_models():
    from stored_players import TABLES, rules_at

    env = gymnasium.make("wildsuit/Uno-v0", call="manual")
    untrained("e10e8bd-stock-calls", "MlpPolicy", env, activation_fn=torch.nn.ReLU)
    env = gymnasium.make("wildsuit/Uno-v1", **TABLES["uno-party"])
    untrained("e10e8bd-sb3-policy", wildsuit.sb3_policy(MaskablePPO), env)
    train("e10e8bd-run-v0", rules_at("uno-3"), width=8)
    train("e10e8bd-run-summary", rules_at("uno-match"), width=8, target=500, reward="win")
    # This zip reads v0, and has weights for all the features of `summary`.
    from_trained = {"width": 8, "start_from": "trained", "with_bot": False}
    train("e10e8bd-run-v0-from-trained", rules_at("uno-classic"), **from_trained)


def write_played():
    from stored_players import MODELS, PLAYERS, TABLES, features_at, played, predicted

    found = {f"{name} at {at}": played(name, at) for name in PLAYERS for at in PLAYERS[name]}
    found |= {f"{name} in SB3": predicted(name) for name in MODELS}
    found["features"] = {table: features_at(table).mean(axis=0, dtype=float) for table in TABLES}
    arrays = {f"{case}: {part}": found[case][part] for case in found for part in found[case]}
    np.savez_compressed(DATA / "e10e8bd.npz", **arrays)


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
