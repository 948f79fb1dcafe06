"""Agents compiled by Numba. Each is a policy as `envs.engine.policy` describes it."""
