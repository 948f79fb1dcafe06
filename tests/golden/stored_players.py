"""Networks that the releases shipped or wrote, and what they make of seeded positions."""

import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
from fixed_networks import rows_fed_to

import wildsuit
from wildsuit.agents.loader import load_bot
from wildsuit.agents.networks.bot import NetworkAgent
from wildsuit.agents.networks.shipped import FOLDER

DATA = Path(__file__).parent / "data"
# The `trained` of e10e8bd is kept as `reference`. This is its generalist.
GENERALIST = FOLDER / "generalist.safetensors"

# The keywords of `make_tables`. Between them, these use every column of the features.
TABLES = {
    "eights": {"game": "crazy-eights"},
    "eights-classic": {"game": "crazy-eights-classic"},
    "eights-two-suits": {"game": "crazy-eights", "suits": "H S", "play_drawn": "never"},
    "pesten-teams": {"game": "pesten", "players": 4, "teams": True, "target": 100},
    "uno": {"game": "uno"},
    "uno-match": {"game": "uno", "target": 500, "hand_size": 3},
    "uno-3": {"game": "uno", "players": 3},
    "uno-free": {"game": "uno", "players": 3, "draw_freely": True, "stacking": True},
    "uno-no-suit": {"game": "uno", "players": 3, "draw4": "no-suit", "play_drawn": "must"},
    "uno-classic": {"game": "uno-classic", "players": 4, "skip_names_suit": True},
    "uno-short": {"game": "uno", "skip_names_suit": True, "max_moves": 40},
    "uno-teams": {"game": "uno", "players": 4, "teams": True, "seven_zero": True},
    "uno-party": {
        "game": "uno",
        "players": 5,
        "play_drawn": "any",
        **dict.fromkeys(("seven_zero", "sets", "jump_in"), True),
    },
}
_UNO_V0 = ("uno-3", "uno-free", "uno-no-suit", "uno-classic")
# Each player, and the tables that it is asked at. make.py tells what the files are.
PLAYERS = {
    "trained": ("eights", "eights-classic", "uno", "uno-match"),
    "generalist": tuple(TABLES),
    "generalist for points": ("eights", "uno-party"),
    "crazy-eights.safetensors": ("eights", "eights-classic", "pesten-teams"),
    "uno.safetensors": (*_UNO_V0, "uno-party"),
    "uno.zip": ("uno-free",),
    "eda58fc-stock.zip": ("uno", "uno-3", "uno-free"),
    "eda58fc-flat.safetensors": ("uno", *_UNO_V0),
    "e10e8bd-stock-calls.zip": ("uno", "uno-match", "uno-classic"),
    "e10e8bd-sb3-policy.zip": ("uno-party",),
    "e10e8bd-run-v0.zip": ("uno-3", "uno-free"),
    "e10e8bd-run-v0.safetensors": _UNO_V0,
    "e10e8bd-run-v0-from-trained.zip": ("uno-classic",),
    "e10e8bd-run-summary.zip": ("uno-match",),
    "e10e8bd-run-summary.safetensors": ("uno-match", "uno-party"),
}
# The zips that `MaskablePPO.load` opens, with their tables and the observation that they read.
MODELS = {
    "uno.zip": ("uno-free", "v0"),
    "eda58fc-stock.zip": ("uno-3", "v0"),
    "e10e8bd-sb3-policy.zip": ("uno-party", "summary"),
    "e10e8bd-run-v0.zip": ("uno-3", "v0"),
    "e10e8bd-run-v0-from-trained.zip": ("uno-classic", "v0"),
    "e10e8bd-run-summary.zip": ("uno-match", "summary"),
}


def rules_at(table):
    return wildsuit.make_rules(**{n: value for n, value in TABLES[table].items() if n != "target"})


def seeded_turns(table, rounds=4):
    """Batches of positions with a choice in them, from games of random moves. Few are draws."""
    tables = wildsuit.make_tables(tables=16, seed=0, skip_forced=True, **TABLES[table])
    turns, rng = tables.reset(), np.random.default_rng(0)
    for _ in range(rounds):
        for _ in range(11):
            liking = rng.random(turns.masks.shape) + 0.01
            liking[:, 0] *= 0.5
            turns = tables.step((liking * turns.masks).argmax(axis=1))
        yield turns


def player(name, rules):
    if name.startswith("generalist"):
        reward = "points" if name.endswith("points") else "win"
        return NetworkAgent(name, replace(load_bot(GENERALIST), reward=reward))
    with warnings.catch_warnings(action="ignore", category=wildsuit.RulesWarning):
        return wildsuit.load_agent("reference" if name == "trained" else DATA / name, rules)


def played(name, table):
    """The player's moves and, for a network, the legal moves' probabilities and the values."""
    agent, found = player(name, rules_at(table)), []
    for turns in seeded_turns(table):
        found.append({"moves": agent.choose_batch(turns)})
        if hasattr(agent, "rate"):
            chances, values = agent.rate(turns)
            found[-1] |= {"probabilities": chances[turns.masks != 0], "values": values}
    return _joined(found)


def predicted(name):
    """The same from Stable-Baselines3's own calls."""
    import torch
    from sb3_contrib import MaskablePPO

    model, (table, kind), found = MaskablePPO.load(DATA / name, device="cpu"), MODELS[name], []
    for turns in seeded_turns(table):
        seen, masks = turns.observe(kind), turns.masks[:, : model.action_space.n] != 0
        moves, _ = model.predict(seen, action_masks=masks, deterministic=True)
        with torch.no_grad():
            chances = model.policy.get_distribution(torch.tensor(seen), masks).distribution.probs
            values = model.policy.predict_values(torch.tensor(seen))
        found.append(
            {"moves": moves, "probabilities": chances.numpy()[masks], "values": values.numpy()}
        )
    return _joined(found)


def features_at(table):
    """The rows that a network is fed, one for each legal move."""
    import torch
    from stable_baselines3 import PPO

    tables = wildsuit.make_tables(tables=1, **TABLES[table])
    policy = wildsuit.sb3_policy(PPO)(tables.observation_space, tables.action_space, lambda _: 0)
    rows = rows_fed_to(policy)
    for turns in seeded_turns(table):
        policy.predict_values(torch.tensor(turns.observations))
    return np.concatenate(rows)


def _joined(batches):
    return {part: np.concatenate([each[part] for each in batches]) for part in batches[0]}
