"""A plain actor-critic loop on the vector environment: 1,024 tables of UNO, for a few seconds."""

import gymnasium
import numpy as np
import torch

import wildsuit  # noqa: F401 (importing it registers the ids)

TABLES, UPDATES = 1024, 200

torch.manual_seed(0)
envs = gymnasium.make_vec(
    "wildsuit/Uno-v1", TABLES, opponent="random", reward="win", skip_forced=True
)
(width,), actions = envs.single_observation_space.shape, int(envs.single_action_space.n)
# One output for each action, and a last one for the value of the position.
network = torch.nn.Sequential(
    torch.nn.Linear(width, 64), torch.nn.ReLU(), torch.nn.Linear(64, actions + 1)
)
optimiser = torch.optim.Adam(network.parameters(), lr=3e-3)

observations, info = envs.reset(seed=0)
finished, wins = np.zeros(TABLES, bool), []
for update in range(1, UPDATES + 1):
    outputs = network(torch.from_numpy(observations))
    illegal = torch.from_numpy(info["action_mask"] == 0)
    policy = torch.distributions.Categorical(logits=outputs[:, :-1].masked_fill(illegal, -1e9))
    chosen = policy.sample()

    # A table that has just finished ignores its action and deals again: nothing to learn there.
    played = torch.from_numpy(~finished)
    observations, rewards, terminated, truncated, info = envs.step(chosen.numpy())
    finished = terminated | truncated  # A truncated game is scored too, so no value lies beyond it.
    if finished.any():
        wins += info["won"][finished].tolist()

    with torch.no_grad():
        later = network(torch.from_numpy(observations))[:, -1] * torch.from_numpy(~finished)
    advantage = torch.from_numpy(rewards).float() + later - outputs[:, -1]
    loss = advantage**2 - advantage.detach() * policy.log_prob(chosen)
    optimiser.zero_grad()
    loss[played].mean().backward()
    optimiser.step()

    if update % 50 == 0:
        print(f"{update * TABLES:>7,} steps: won {np.mean(wins):.1%} of {len(wins):,} games")
        wins.clear()
