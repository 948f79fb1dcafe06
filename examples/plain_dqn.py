"""Plain Stable-Baselines3 DQN learns Crazy Eights, with no mask and no wrapper.

python examples/plain_dqn.py --steps 1000000
"""

import argparse

from stable_baselines3 import DQN

import wildsuit

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=10_000)
steps = parser.parse_args().steps

# DQN explores among all actions, so an illegal one has to stand for a random legal move.
env = wildsuit.make_sb3_vec_env(
    "wildsuit/CrazyEights-v1", 256, reward="win", illegal="random", skip_forced=True
)
policy = wildsuit.sb3_policy(DQN)  # It reads the legal moves from the observation.
model = DQN(policy, env, buffer_size=100_000, batch_size=512, train_freq=1, seed=0)
model.learn(steps)

result = wildsuit.evaluate(model, "random", games=1000, seed=0)
low, high = result.win_rate_ci
print(f"After {steps:,} steps it wins {result.win_rate:.1%} ({low:.1%} to {high:.1%}) v random.")
