"""Behaviour cloning: write an agent's games as a Minari dataset, and teach a module to copy them.

It needs `pip install "minari[hdf5]"`. This records a few hasty games, to show the parts.
For a real run: --teacher expert:simulations=100 --record 1500 --games 20000
"""

import argparse
import os
import tempfile
import warnings
from collections import defaultdict
from pathlib import Path

import gymnasium
import minari
import numpy as np
import torch
from minari.data_collector import EpisodeBuffer
from suit_network import SuitNetwork
from torch import nn

import wildsuit

DATASET, EPOCHS, BATCH = "crazy-eights-v0", 10, 128
RULES = wildsuit.make_rules("crazy-eights")


def action_of(agent, turns):
    if hasattr(agent, "choose_batch"):
        return int(agent.choose_batch(turns)[0])
    view = turns.view(0)
    return view.read_move(agent.choose(view))[0]


def episodes_of(agent, games):
    """The agent plays itself, and each seat's share of a game is an episode."""
    # Only PettingZoo shows each seat how its game ended, and only `make_tables` makes the turns
    # that an agent may ask for. So each game is played at both.
    table = wildsuit.pettingzoo_env(RULES, skip_forced=True)
    twin = wildsuit.make_tables(RULES, seed=0, skip_forced=True)
    for seed in range(games):
        table.reset(seed=seed)
        turns = twin.reset(options={"game": table.game})
        seen, actions = defaultdict(list), defaultdict(list)
        for seat in table.agent_iter():
            observation, reward, terminated, truncated, _ = table.last()
            seen[seat].append(observation)
            if not (terminated or truncated):
                actions[seat].append(action := action_of(agent, turns))
                table.step(action)
                turns = twin.step([action])
                continue
            table.step(None)
            if steps := len(actions[seat]):
                last = np.arange(steps) == steps - 1
                yield EpisodeBuffer(
                    observations={key: [each[key] for each in seen[seat]] for key in observation},
                    actions=actions[seat],
                    rewards=np.where(last, reward, 0.0),
                    terminations=last & terminated,
                    truncations=last & truncated,
                )


def write(teacher, games):
    episodes = list(episodes_of(wildsuit.load_agent(teacher, RULES, seed=0), games))
    # The game as one of those seats met it, which `dataset.recover_environment()` makes again.
    env = gymnasium.make(
        "wildsuit/CrazyEights-v1", opponent=teacher, mask_in_observation=True, skip_forced=True
    )
    warnings.filterwarnings("ignore", "`.*` is set to None")  # Minari asks for an author and so on.
    minari.create_dataset_from_buffers(DATASET, episodes, env, algorithm_name=teacher)


def choices_in(episodes):
    """Observations, masks and actions. An episode's last observation has no action."""
    rows = [
        (each.observations["observation"][:-1], each.observations["action_mask"][:-1], each.actions)
        for each in episodes
    ]
    return [torch.from_numpy(np.concatenate(column)) for column in zip(*rows, strict=True)]


def legal_logits(pupil, observations, masks):
    return pupil(observations).masked_fill(masks == 0, -torch.inf)


def fit(observations, masks, actions):
    pupil = SuitNetwork()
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
    parser.add_argument("--teacher", default="expert:simulations=10", help="any agent")
    parser.add_argument("--record", type=int, default=50, help="games to record")
    parser.add_argument("--folder", help="where to keep the dataset, which is otherwise deleted")
    parser.add_argument("--games", type=int, default=500, help="to judge the copy by")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as temporary:
        os.environ["MINARI_DATASETS_PATH"] = args.folder or temporary
        if Path(args.folder or temporary, DATASET).exists():
            parser.error(f"{args.folder} already has {DATASET}")
        write(args.teacher, args.record)
        episodes = list(minari.load_dataset(DATASET))

    torch.manual_seed(0)
    # Whole episodes are held out, since the moves of one game are much alike.
    held_out = max(len(episodes) // 10, 1)
    taught = choices_in(episodes[held_out:])
    pupil = fit(*taught)
    observations, masks, actions = choices_in(episodes[:held_out])
    agreed = (legal_logits(pupil, observations, masks).argmax(dim=1) == actions).float().mean()
    print(f"From {len(taught[0]):,} choices, it copies {agreed:.1%} of {len(actions):,} others.")

    for opponent in ("simple", "heuristic"):
        result = wildsuit.evaluate(pupil, opponent, RULES, games=args.games, seed=0)
        low, high = result.win_rate_ci
        print(f"Against {opponent} it wins {result.win_rate:.1%} ({low:.1%} to {high:.1%}).")
