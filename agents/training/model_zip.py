"""A run's `model.zip`: its network as a plain MaskablePPO, which predicts from `summary`."""

import io

import torch
from gymnasium.spaces import Discrete
from sb3_contrib import MaskablePPO

from wildsuit.envs.observations.kinds import kind_named
from wildsuit.envs.observations.spaces import observation_space

from ..networks.bot import Bot
from .policy import MovePolicy, keywords_for
from .settings import Settings


def model_zip(bot: Bot, settings: Settings, steps: int) -> bytes:
    """It has the run's settings, so that SB3's own `learn` can go on with it."""
    model = MaskablePPO(
        MovePolicy,
        None,  # type: ignore[arg-type]
        learning_rate=settings.learning_rate,
        n_steps=settings.rollout,
        batch_size=settings.tables,
        n_epochs=settings.epochs,
        gamma=1.0,
        gae_lambda=settings.gae_lambda,
        clip_range=settings.clip_range,
        ent_coef=settings.entropy,
        vf_coef=settings.value_weight,
        policy_kwargs=keywords_for(bot),
        device="cpu",
        _init_setup_model=False,  # With no environment, it has to be told the spaces first.
    )
    model.observation_space = observation_space(bot.rules.players, kind_named("summary"))
    model.action_space = Discrete(len(bot.rules.deck.moves))
    model.n_envs, model.num_timesteps = settings.tables, steps
    with torch.random.fork_rng([]):  # The user's own generator is left as it was.
        model._setup_model()
    model.policy.load_state_dict({name: torch.tensor(a) for name, a in bot.tensors().items()})
    archive = io.BytesIO()
    model.save(archive)
    return archive.getvalue()
