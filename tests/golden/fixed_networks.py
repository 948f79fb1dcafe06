"""Small networks that eda58fc wrote, and what it made of seeded positions with them."""

import random
import sys
from pathlib import Path
from unittest import mock

import numpy as np

import wildsuit
from wildsuit.agents.loader import load_bot

DATA = Path(__file__).parent / "data"
NETWORKS = {
    "crazy-eights": {"game": "crazy-eights"},
    "uno": {"game": "uno", "players": 3, "stacking": True, "draw_freely": True},
    "uno-classic": {"game": "uno-classic", "players": 4, "skip_names_suit": True},
}


def seeded_views(rules, count):
    """Positions with a choice in them, from games of random moves."""
    rng, seed = random.Random(7), 0
    game = wildsuit.Game(seed=seed, **rules)
    while count:
        view = game.view(game.to_move)
        moves = view.legal_moves()
        if len(moves) > 1 and (view.phase != "turn" or rng.random() < 0.3):
            count -= 1
            yield view
        cards = [move for move in moves if move != "draw"] or moves
        game.play(view.with_call(cards[int(rng.random() * len(cards))]))
        if game.over:
            seed += 1
            game = wildsuit.Game(seed=seed, **rules)


def _observation_v0(view):
    """The first release has no other, and takes no argument."""
    return view.observation("v0") if hasattr(wildsuit, "make_tables") else view.observation()


def stock_moves(file):
    """Of a stock MlpPolicy, or of the flat bot that was made from it."""
    rules = {"game": "uno", "players": 3}
    agent = wildsuit.load_agent(DATA / file, **rules)
    return [agent.choose(view) for view in seeded_views(rules, 60)]


def rows_fed_to(policy):
    """A list that gains each forward pass's rows. The second hook is for the releases."""
    fed = []
    policy.layers.register_forward_pre_hook(lambda _, given: fed.append(given[0].rows.numpy()))
    policy.layers[0].register_forward_pre_hook(lambda _, given: fed.append(given[0].numpy()))
    return fed


def answers(name):
    """The network's inputs and outputs in torch, and its moves in torch and in compiled code."""
    import torch
    from sb3_contrib import MaskablePPO

    views = list(seeded_views(NETWORKS[name], 60))
    observations = np.array([_observation_v0(view) for view in views])
    model = MaskablePPO.load(DATA / f"{name}.zip", device="cpu")
    masks = np.zeros((len(views), model.action_space.n), bool)
    for mask, view in zip(masks, views, strict=True):
        mask[view.legal_actions()] = True
    predicted, _ = model.predict(observations, action_masks=masks, deterministic=True)

    policy, batch = model.policy, torch.from_numpy(observations)
    inputs = rows_fed_to(policy)
    with torch.no_grad():
        probabilities = policy.get_distribution(batch, masks).distribution.probs.numpy()
        values = policy.predict_values(batch).numpy()
    found = {"features": inputs[0], "probabilities": probabilities, "values": values}
    for suffix in ("safetensors", "zip"):
        agent = wildsuit.load_agent(DATA / f"{name}.{suffix}", **NETWORKS[name])
        found[f"moves_of_{suffix}"] = np.array([agent.choose(view) for view in views])
    return found | {"predicted": predicted}


def expert_guided_by(name, seed):
    """The search over a fixed, weak network, which leaves it mistakes to put right."""
    home = sys.modules[type(wildsuit.load_agent("expert")).__module__]
    guide = load_bot(DATA / f"{name}.safetensors")
    if not hasattr(home, "shipped_bot"):
        return home.Expert(wildsuit.make_rules(**NETWORKS[name]), seed=seed, guide=guide)
    with mock.patch.object(home, "shipped_bot", return_value=guide):  # In the first release.
        return wildsuit.load_agent("expert", seed=seed, **NETWORKS[name])
