"""Three seats learn at once in the PettingZoo environment, each with a policy of its own.

Under the classic rules a player may draw at any time. Each seat starts out at random, and finds
from its own rewards alone that this is usually a mistake.
"""

import numpy as np

import wildsuit

GAMES, LEARNING_RATE = 400, 0.1


class Learner:
    """REINFORCE on a preference for each action. A network would read the observation too."""

    def __init__(self, actions, seed):
        self.preferences, self.gradient = np.zeros(actions), np.zeros(actions)
        self.usual_reward = 0.0
        self.rng = np.random.default_rng(seed)

    def act(self, observation):
        odds = np.exp(self.preferences - self.preferences.max()) * observation["action_mask"]
        chances = odds / odds.sum()
        action = self.rng.choice(len(chances), p=chances)
        self.gradient -= chances
        self.gradient[action] += 1
        return action

    def learn(self, reward):
        self.preferences += LEARNING_RATE * (reward - self.usual_reward) * self.gradient
        self.usual_reward += 0.1 * (reward - self.usual_reward)
        self.gradient[:] = 0


env = wildsuit.pettingzoo_env("crazy-eights-classic", players=3)
learners = {
    agent: Learner(env.action_space(agent).n, seed)
    for seed, agent in enumerate(env.possible_agents)
}
draw = env.action_names.index("draw")
drew = {agent: [] for agent in learners}

for game in range(1, GAMES + 1):
    env.reset(seed=game)
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        if terminated or truncated:
            learners[agent].learn(reward)
            env.step(None)
            continue
        action = learners[agent].act(observation)
        if observation["action_mask"][draw] and observation["action_mask"].sum() > 1:
            drew[agent].append(action == draw)
        env.step(action)

    if game in (20, 100, GAMES):
        shares = ", ".join(f"{np.mean(choices):.0%}" for choices in drew.values())
        print(f"Up to game {game}, the seats drew although they could play: {shares}")
        drew = {agent: [] for agent in learners}
