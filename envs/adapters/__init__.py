"""A batch of tables behind the interfaces of Gymnasium, Stable-Baselines3 and PettingZoo."""
