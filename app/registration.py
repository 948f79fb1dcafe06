"""Our ids in Gymnasium's registry."""

import gymnasium

ENVIRONMENTS = {"wildsuit/CrazyEights-v1": "crazy-eights", "wildsuit/Uno-v1": "uno"}


def register_with_gymnasium() -> None:
    for env_id, game in ENVIRONMENTS.items():
        gymnasium.register(
            env_id,
            entry_point="wildsuit.environments:make_env",
            vector_entry_point="wildsuit.environments:make_vector_env",
            kwargs={"game": game},
            order_enforce=False,  # Ours check this themselves, and each wrapper costs time.
            disable_env_checker=True,
        )
