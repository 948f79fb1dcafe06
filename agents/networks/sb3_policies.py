"""`sb3_policy`: our network as a policy for Stable-Baselines3's own algorithms.

Each reads the legal moves from the observation, so it needs no mask.
"""

from functools import partial
from typing import Any

from sb3_contrib import MaskablePPO, RecurrentPPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from sb3_contrib.common.recurrent.type_aliases import RNNStates
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork
from torch import Tensor, nn

from wildsuit.envs.utils.checks import quoted

from .initial_weights import start_reluctant_to_draw
from .legal_moves import LegalMoves
from .move_scorer import MoveScorer, Ratings
from .readers import SummaryReader

Memory = tuple[Tensor, Tensor]


def sb3_policy(algorithm: type) -> type:
    """The policy class to give PPO, A2C, DQN, RecurrentPPO or MaskablePPO.

    In `policy_kwargs` it takes `net_arch` as one list, `activation_fn` and the optimiser.
    """
    for known, policy in _POLICIES.items():
        if isinstance(algorithm, type) and issubclass(algorithm, known):
            return policy
    names = ", ".join(known.__name__ for known in _POLICIES)
    raise ValueError(f"sb3_policy takes one of the classes {names}, not {quoted(algorithm)}")


class _NoExtractor(BaseFeaturesExtractor):
    """SB3 wants one, and sizes an LSTM by it. The moves' features are computed in its place."""


def _with_our_defaults(keywords: dict[str, Any]) -> dict[str, Any]:
    if keywords.get("features_extractor_class", _NoExtractor) is not _NoExtractor:
        raise ValueError("sb3_policy has features of its own, and takes no features extractor")
    if keywords.get("share_features_extractor") is False:
        raise ValueError("the actor and the critic of sb3_policy are one network")
    hidden = keywords.get("net_arch") or [64, 64]
    if isinstance(hidden, dict):
        if not hidden.get("pi") or hidden["pi"] != hidden.get("vf"):
            raise ValueError("the actor and the critic are one network, so net_arch is one list")
        hidden = hidden["pi"]
    return (
        {"activation_fn": nn.ReLU}
        | keywords
        | {
            "net_arch": list(hidden),
            "features_extractor_class": _NoExtractor,
            "features_extractor_kwargs": {"features_dim": hidden[0]},
        }
    )


class _OurPolicy:
    """What all four share."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **_with_our_defaults(keywords))
        _open_older_zips(self.float())  # type: ignore[attr-defined]


def _open_older_zips(policy: Any) -> None:
    """Those of release 0.1 lack the slope of a `PReLU`, which there kept its first value."""
    slopes = [each for each in policy.modules() if isinstance(each, nn.PReLU)]
    for each in slopes:
        each.register_load_state_dict_pre_hook(_keep_slope)
    if slopes and policy.optimizer:
        place = [each is slopes[0].weight for each in policy.parameters()].index(True)
        policy.optimizer.register_load_state_dict_pre_hook(partial(_list_slope, place))


def _keep_slope(activation: nn.PReLU, saved: dict[str, Tensor], prefix: str, *_: Any) -> None:
    saved.setdefault(f"{prefix}weight", activation.weight.data)


def _list_slope(place: int, optimiser: Any, saved: dict[str, Any]) -> None:
    numbers = saved["param_groups"][0]["params"]
    if len(numbers) < len(optimiser.param_groups[0]["params"]):
        numbers.insert(place, len(numbers))


class _ScoresMoves(_OurPolicy):
    """What the three actor-critic policies share."""

    def _build(self: Any, lr_schedule: Schedule) -> None:
        self.read, self.activation = self._reader(), self.activation_fn()
        self.layers = MoveScorer(self.read.width, self.net_arch, self.activation)
        start_reluctant_to_draw([layer.weight.data for layer in self.layers])
        self.optimizer = self.optimizer_class(
            self.parameters(), lr_schedule(1), **self.optimizer_kwargs
        )

    def _reader(self: Any) -> Any:
        return SummaryReader(self.observation_space, self.action_space)

    def _rate(self: Any, obs: Any, masks: Any = None) -> Ratings:
        legal = obs if isinstance(obs, LegalMoves) else self.read(obs, self.device)
        return self.layers(legal.within(masks))

    def _distribution(self: Any, ratings: Ratings) -> Any:
        return self.action_dist.proba_distribution(ratings.logits(self.action_space.n))


class _WithoutMemory(_ScoresMoves):
    def forward(self, obs: Any, deterministic: bool = False, action_masks: Any = None) -> Any:
        return self._rate(obs, action_masks).sample(deterministic)

    def evaluate_actions(self, obs: Any, actions: Tensor, action_masks: Any = None) -> Any:
        return self._rate(obs, action_masks).evaluate(actions)

    def predict_values(self, obs: Any) -> Tensor:
        return self._rate(obs).position_values[:, None]

    def get_distribution(self, obs: Any, action_masks: Any = None) -> Any:
        return self._distribution(self._rate(obs, action_masks))


class MoveActorCriticPolicy(_WithoutMemory, ActorCriticPolicy):
    """For PPO and A2C."""


class MaskableMovePolicy(_WithoutMemory, MaskableActorCriticPolicy):
    """For MaskablePPO. It obeys a mask that is stricter than the rules."""


class RecurrentMovePolicy(_ScoresMoves, RecurrentActorCriticPolicy):
    """For RecurrentPPO. One LSTM reads the mean of a position's moves, and adds to each of them."""

    def __init__(self, *arguments: Any, lstm_hidden_size: int = 64, **keywords: Any) -> None:
        one_lstm = {"shared_lstm": True, "enable_critic_lstm": False}
        if any(keywords.get(name, value) != value for name, value in one_lstm.items()):
            raise ValueError("the actor and the critic of sb3_policy share one LSTM")
        super().__init__(*arguments, lstm_hidden_size=lstm_hidden_size, **keywords | one_lstm)

    def _build(self, lr_schedule: Schedule) -> None:
        self.from_memory = nn.Linear(self.lstm_output_dim, self.features_dim, bias=False)
        nn.init.zeros_(self.from_memory.weight)
        super()._build(lr_schedule)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        layers, _, units = self.lstm_hidden_state_shape
        lstm = {"n_lstm_layers": layers, "lstm_hidden_size": units, "lstm_kwargs": self.lstm_kwargs}
        return super()._get_constructor_parameters() | lstm

    def _remember(self, obs: Any, memory: Any, starts: Tensor) -> tuple[Ratings, Memory]:
        scorer: Any = self
        legal = scorer.read(obs, self.device)
        memory = [each.float() for each in memory]  # SB3 begins it in torch's default type.

        def recall(moves: Tensor) -> Tensor:
            nonlocal memory
            held, memory = self._process_sequence(
                legal.mean(moves), memory, starts, self.lstm_actor
            )
            return moves + legal.spread(self.from_memory(held))

        return scorer.layers(legal, recall), memory

    def forward(  # type: ignore[override]
        self, obs: Any, lstm_states: RNNStates, episode_starts: Tensor, deterministic: bool = False
    ) -> Any:
        ratings, memory = self._remember(obs, lstm_states.pi, episode_starts)
        return *ratings.sample(deterministic), RNNStates(memory, memory)

    def evaluate_actions(  # type: ignore[override]
        self, obs: Any, actions: Tensor, lstm_states: RNNStates, episode_starts: Tensor
    ) -> Any:
        return self._remember(obs, lstm_states.pi, episode_starts)[0].evaluate(actions)

    def predict_values(self, obs: Any, lstm_states: Memory, episode_starts: Tensor) -> Tensor:  # type: ignore[override]
        return self._remember(obs, lstm_states, episode_starts)[0].position_values[:, None]

    def get_distribution(self, obs: Any, lstm_states: Memory, episode_starts: Tensor) -> Any:  # type: ignore[override]
        ratings, memory = self._remember(obs, lstm_states, episode_starts)
        return self._distribution(ratings), memory


class MoveQNetwork(QNetwork):
    """A duelling network: the position's value, plus each move's advantage over the others."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        del self.q_net
        self.read = SummaryReader(self.observation_space, self.action_space)
        self.activation = self.activation_fn()
        self.layers = MoveScorer(self.read.width, self.net_arch, self.activation)

    def forward(self, obs: Any) -> Tensor:
        legal = self.read(obs, self.device)
        ratings = self.layers(legal)
        values, advantages = legal.mean(ratings.values), ratings.log_probs
        moves = advantages + legal.spread(values - legal.mean(advantages))
        # DQN explores among all actions. Under illegal="random" an illegal one is worth the mean
        # of the legal ones, and a hair less keeps it from being chosen.
        return legal.by_action(moves, values - 1e-4, int(self.action_space.n))


class MoveDQNPolicy(_OurPolicy, DQNPolicy):
    """For DQN."""

    def make_q_net(self) -> MoveQNetwork:
        return MoveQNetwork(**self._update_features_extractor(self.net_args)).to(self.device)


_POLICIES: dict[type, type] = {
    PPO: MoveActorCriticPolicy,
    A2C: MoveActorCriticPolicy,
    DQN: MoveDQNPolicy,
    RecurrentPPO: RecurrentMovePolicy,
    MaskablePPO: MaskableMovePolicy,
}
