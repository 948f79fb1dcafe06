"""Other people's networks as agents: live SB3 models, their zips, and torch modules."""

import base64
import copy
import json
import pickle
import warnings
import zipfile

import gymnasium
import numpy as np
import pytest
import torch
from helpers import FORMATS
from sb3_contrib import ARS, QRDQN, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize
from test_zips import LeavesAMark, repacked, with_v0_spaces
from torch import nn

import wildsuit
from wildsuit import AgentFailure, evaluate, load_agent
from wildsuit.envs.batches.batch import blank_movers
from wildsuit.envs.observations import summary

UNO = "wildsuit/Uno-v1"
WIDTH, ACTIONS = summary.width(2), 89
SMALL = {"net_arch": [8]}
LSTM = SMALL | {"lstm_hidden_size": 8}


class OwnExtractor(FlattenExtractor):
    pass


class OwnPolicy(ActorCriticPolicy):
    pass


def made(algorithm, env=None, policy=None, **options):
    """An untrained model whose moves depend clearly on what it sees."""
    env = env or wildsuit.make_sb3_vec_env(UNO, 16, seed=0, illegal="random")
    if policy is None:
        by_name = isinstance(env.observation_space, gymnasium.spaces.Dict)
        policy = ("MultiInput" if by_name else "Mlp") + "Lstm" * (algorithm is RecurrentPPO)
        policy += "Policy"
    options = (LSTM if algorithm is RecurrentPPO else SMALL) | options
    extra = {"buffer_size": 160} if algorithm in (DQN, QRDQN) else {"n_steps": 4}
    model = algorithm(policy, env, policy_kwargs=options, seed=0, **extra)
    for weights in model.policy.parameters():
        nn.init.normal_(weights, std=0.2)
    return model


def saved(model, folder):
    model.save(folder / "model")
    return folder / "model.zip"


def linear(inputs=WIDTH, outputs=ACTIONS):
    torch.manual_seed(0)
    return nn.Linear(inputs, outputs)


def some_turns(steps=6, tables=32, game="uno", **keywords):
    batch = wildsuit.make_tables(game, tables, seed=0, **keywords)
    turns, player = batch.reset(), load_agent("simple")
    for _ in range(steps):
        turns = batch.step(player.choose_batch(turns))
    return turns


class OneAtATime:
    def __init__(self, agent):
        self.choose, self.reseed = agent.choose, agent.reseed


@torch.no_grad()
def by_sb3(model, observations, state, starts):
    """The scores of all actions, the values and the next state, from the calls that SB3 makes."""
    policy = model.policy
    seen, _ = policy.obs_to_tensor(observations)
    if isinstance(model, DQN):
        return policy.q_net(seen), None, None
    if isinstance(model, QRDQN):
        return policy.quantile_net(seen).mean(dim=1), None, None
    if not isinstance(model, RecurrentPPO):
        return policy.get_distribution(seen).distribution.logits, policy(seen)[1], None
    state, starts = state or model._last_lstm_states, torch.tensor(starts).float()
    logits = policy.get_distribution(seen, state.pi, starts)[0].distribution.logits
    _, values, _, state = policy(seen, state, starts)
    return logits, values, state


pytestmark = pytest.mark.filterwarnings("ignore:You have specified a mini-batch size")

MODELS = [
    (PPO, {}, {}),
    (PPO, {"call": "manual"}, {"activation_fn": nn.GELU}),
    (A2C, {"observation": "compact", "players": 3}, {"net_arch": [np.int64(5)]}),
    (DQN, {}, {}),
    (DQN, {"observation": "history"}, {}),
    (QRDQN, {"observation": "v0"}, {"n_quantiles": 3}),
    (MaskablePPO, {"observation": "history", "call": "manual"}, {}),
    (MaskablePPO, {"game": "mau-mau"}, {"net_arch": {"pi": [4], "vf": []}}),
    (RecurrentPPO, {}, {"n_lstm_layers": 2, "share_features_extractor": False}),
    (RecurrentPPO, {"observation": "history"}, {}),
    (RecurrentPPO, {}, {"enable_critic_lstm": False}),
    (RecurrentPPO, {}, {"enable_critic_lstm": False, "shared_lstm": True}),
]


def turns_at(batch, tables, first):
    """The learner's decisions at these tables, as an agent in its seat would be handed them."""
    movers = numbers, flags = blank_movers(len(tables))
    numbers[0] = seats = batch.seats()[tables]
    numbers[1], numbers[2] = tables * batch.players + seats, tables
    flags[0] = first
    masks = np.zeros((len(tables), len(batch.rules.deck.moves)), np.int8)
    for mask, table in zip(masks, tables, strict=True):
        mask[batch.view(table).legal_actions()] = 1
    return batch.turns_of(tables, movers, batch.kind, masks)


def plays_as_sb3_would(model, keywords, folder):
    """The model plays in its own environment, while agents answer the same seats' turns."""
    env = model.get_env()
    batch, rules = env.batch, env.batch.rules
    with warnings.catch_warnings(action="error"):
        agents = [load_agent(model, rules), load_agent(saved(model, folder), rules)]
    moves = len(env.action_names) // (2 if "call" in keywords else 1)
    observations, state, starts, games = env.reset(), None, np.ones(env.num_envs, bool), 0
    for _ in range(25):
        scores, values, state = by_sb3(model, observations, state, starts)
        allowed = env.action_masks().astype(bool)
        for table, action in np.argwhere(allowed) if "call" in keywords else ():
            allowed[table, action] = (action >= moves) == batch.view(table).call_is_due(
                action % moves
            )
        scores = scores.masked_fill(~torch.from_numpy(allowed), -torch.inf)
        values = scores.amax(dim=1) if values is None else values.flatten()
        actions, expected = scores.argmax(dim=1).numpy(), scores.softmax(dim=1).numpy()

        # A game that ends before the learner's first move still shows it one step.
        tables = np.array([table for table in batch.every_table if not batch.view(table).over])
        turns = turns_at(batch, tables, starts[tables])
        for agent in agents:
            chances, worths = agent.rate(turns)
            folded = expected[tables].reshape(len(turns), -1, moves).sum(axis=1)
            np.testing.assert_allclose(chances[:, :moves], folded, atol=1e-4)
            np.testing.assert_allclose(worths, values[tables], atol=1e-4)
            chosen = agent.choose_batch(turns)  # Moves that are alike may tie.
            np.testing.assert_allclose(folded[range(len(turns)), chosen], folded.max(1), atol=1e-6)
        observations, _, starts, _ = env.step(actions)
        games += starts.sum()
    assert games


@pytest.mark.parametrize(("algorithm", "keywords", "options"), MODELS)
def test_a_model_and_its_zip_play_and_rate_as_sb3_would(algorithm, keywords, options, tmp_path):
    env = wildsuit.make_sb3_vec_env(UNO, 8, seed=0, hand_size=3, **keywords)
    plays_as_sb3_would(made(algorithm, env, **options), keywords, tmp_path)


@pytest.mark.parametrize(
    ("algorithm", "keywords"),
    [
        (PPO, {"players": 3}),
        (A2C, {"observation": "compact"}),
        (DQN, {"game": "mau-mau"}),
        (MaskablePPO, {"call": "manual"}),
        (RecurrentPPO, {"observation": "history"}),
    ],
)
def test_so_does_a_model_with_our_policy(algorithm, keywords, tmp_path):
    env = wildsuit.make_sb3_vec_env(UNO, 8, seed=0, hand_size=3, **keywords)
    model = made(algorithm, env, wildsuit.sb3_policy(algorithm), activation_fn=nn.PReLU)
    plays_as_sb3_would(model, keywords, tmp_path)


@pytest.mark.parametrize("temperature", [0, 1])
@pytest.mark.parametrize("skip_forced", [False, True])
def test_memory_and_samples_are_the_same_through_choose_and_choose_batch(
    temperature, skip_forced, tmp_path, monkeypatch
):
    monkeypatch.setattr("wildsuit.agents.arena.pairing.Pairing.mirrored", False)
    model = made(RecurrentPPO, wildsuit.make_sb3_vec_env(UNO, players=3, skip_forced=skip_forced))
    for name, weights in model.policy.named_parameters():  # So that its memory decides its moves.
        weights.data *= 0 if "bias" in name else 1 if "weight_ih" in name else 5
    rules = wildsuit.make_rules("uno", players=3, hand_size=4)
    agent = load_agent(f"{saved(model, tmp_path)}:temperature={temperature}", rules)
    assert agent.skip_forced == load_agent(model, rules).skip_forced == skip_forced
    model.skip_forced = not skip_forced
    assert load_agent(model, rules).skip_forced != skip_forced
    results = [evaluate("simple", a, rules, games=9, seed=0) for a in (agent, OneAtATime(agent))]
    assert results[0].points == results[1].points


def test_samples_follow_the_probabilities():
    agent = load_agent(linear(), "uno")
    view = wildsuit.position("uno", hand="r1 r2 g5 wild", top="r5", opponents=[3])
    assert sorted(agent.probabilities(view).values()) == [0] * 6 + [1]
    assert agent.probabilities(view)[agent.choose(view)] == 1

    agent.temperature = 0.3
    legal = agent.module(torch.from_numpy(view.observation("summary")))[view.legal_actions()]
    chances = agent.probabilities(view)
    assert list(chances) == view.legal_moves()
    assert list(chances.values()) == pytest.approx((legal / 0.3).softmax(0).tolist(), abs=1e-5)
    moves = [agent.reseed(number) or agent.choose(view) for number in range(400)]
    assert {move: moves.count(move) / 400 for move in chances} == pytest.approx(chances, abs=0.05)


@pytest.mark.parametrize("temperature", [0, 1e-300, 1])
@pytest.mark.parametrize("bias", [-torch.inf, torch.inf])
def test_no_logits_make_an_illegal_move(bias, temperature):
    module = linear()
    module.bias.data[:] = bias
    module.bias.data[2] = torch.inf  # A challenge, which this game never allows.
    agent, turns = load_agent(module, "uno"), some_turns()
    agent.temperature = temperature
    with warnings.catch_warnings(action="error"):
        assert turns.masks[np.arange(len(turns)), agent.choose_batch(turns)].all()


def test_at_tables_with_manual_calls_it_calls_where_that_is_due():
    turns, agent = some_turns(call="manual", hand_size=3, steps=2), load_agent(linear(), "uno")
    actions, (chances, values) = agent.choose_batch(turns), agent.rate(turns)
    due = [turns.view(row).call_is_due(action % ACTIONS) for row, action in enumerate(actions)]
    assert any(due) and (actions >= ACTIONS).tolist() == due
    assert chances.shape == turns.masks.shape and (chances.argmax(axis=1) == actions).all()
    assert np.isnan(values).all()


def test_a_module_reads_its_own_kind_in_its_own_precision_and_may_give_values():
    class Critic(nn.Module):
        observation = "history"

        def __init__(self):
            super().__init__()
            self.head = nn.Linear(16, 79).double()  # The actions of v0.

        def forward(self, seen):
            return self.head(seen["history"][:, -1]), seen["summary"][:, :54].sum(1, keepdim=True)

    turns = some_turns(observation="compact")
    _, values = load_agent(Critic(), "uno").rate(turns)
    assert values.tolist() == [len(turns.view(row).hand) for row in range(len(turns))]
    with pytest.raises(AgentFailure, match="actions of v0, and cannot play sets"):
        evaluate(Critic(), "simple", "uno", sets=True, games=2)


def test_playing_leaves_a_module_and_the_random_numbers_as_they_were(tmp_path):
    module = nn.Sequential(nn.BatchNorm1d(WIDTH), nn.Dropout(), nn.Dropout().eval(), linear())
    file = saved(made(PPO), tmp_path)
    weights, luck = copy.deepcopy(module.state_dict()), torch.get_rng_state()
    evaluate(module, file, "uno", games=10, seed=0)
    assert [layer.training for layer in module] == [True, True, False, True]
    assert all(torch.equal(weights[name], now) for name, now in module.state_dict().items())
    assert torch.equal(luck, torch.get_rng_state())


@pytest.mark.parametrize("algorithm", [PPO, RecurrentPPO, DQN])
def test_a_model_learns_against_itself_and_its_agent_keeps_up(algorithm):
    model, turns = made(algorithm), some_turns(steps=0)
    agent = load_agent(model, "uno")
    before = agent.rate(turns)[0]
    model.get_env().set_attr("opponent", model)
    model.learn(160)
    assert not np.allclose(agent.rate(turns)[0], before)
    np.testing.assert_array_equal(
        agent.rate(turns)[0], load_agent(model.policy, "uno").rate(turns)[0]
    )


def plays_on(seen, model, agent, turns):
    """Whether the agent rates the moves as the model does when it is shown `seen`."""
    scores = by_sb3(model, seen, None, None)[0]
    scores = scores.masked_fill(torch.from_numpy(turns.masks == 0), -torch.inf)
    return np.allclose(agent.rate(turns)[0], scores.softmax(dim=1), atol=1e-4)


@pytest.mark.parametrize("kind", ["summary", "compact", "history", "v0"])
@pytest.mark.parametrize("algorithm", [PPO, DQN])
@pytest.mark.parametrize("norm_obs", [None, False, True])
def test_a_model_plays_with_its_vec_normalize_or_is_refused(algorithm, kind, norm_obs, tmp_path):
    env = uno(observation=kind, illegal="random", seed=0)
    keys = {"norm_obs_keys": ["history"]} if norm_obs and kind == "history" else {}
    env = env if norm_obs is None else VecNormalize(env, norm_obs=norm_obs, **keys)
    model, turns = made(algorithm, env).learn(8), some_turns()
    seen = env.normalize_obs(turns.observe(kind)) if norm_obs else turns.observe(kind)
    assert plays_on(seen, model, load_agent(model, "uno"), turns)
    if kind == "summary":
        assert plays_on(seen, model, load_agent(model.policy, "uno"), turns)
    for apart in (file := saved(model, tmp_path), algorithm.load(file)):
        if norm_obs:
            with pytest.raises(ValueError, match=r"behind VecNormalize.*normaliser="):
                load_agent(apart, "uno")
        agent = load_agent(apart, "uno", normaliser=env if norm_obs else None)
        assert plays_on(seen, model, agent, turns)


def test_a_normalised_model_that_was_given_a_raw_environment_is_refused(tmp_path):
    file = saved(made(PPO, VecNormalize(uno(illegal="random"))).learn(8), tmp_path)
    with pytest.raises(ValueError, match="behind VecNormalize"):
        load_agent(PPO.load(file, uno()), "uno")


@pytest.mark.parametrize("kind", ["summary", "compact"])
def test_a_model_needs_its_normalize_observation(kind, tmp_path):
    env = wrapped(gymnasium.wrappers.NormalizeObservation, observation=kind)
    model, turns = made(PPO, env).learn(8), some_turns()
    count, agents = env.obs_rms.count, []
    for each in (model, model.policy, saved(model, tmp_path)):
        with pytest.raises(ValueError, match="normaliser="):
            load_agent(each, "uno")
        agents.append(load_agent(each, "uno", normaliser=env))
        agents[-1].choose_batch(turns)
    assert env.obs_rms.count == count
    env.update_running_mean = False
    assert all(plays_on(env.observation(turns.observe(kind)), model, a, turns) for a in agents)


@pytest.mark.parametrize("change", [lambda x: x / 2, lambda x: x * 2, lambda x: x[..., :54]])
def test_any_other_wrapper_comes_along_as_a_function(change, tmp_path):
    space = gymnasium.spaces.Box(0, 8, change(np.zeros(WIDTH)).shape)
    env = wrapped(gymnasium.wrappers.TransformObservation, change, space)
    model, turns = made(PPO, env).learn(8), some_turns()
    for each in (model, model.policy, saved(model, tmp_path)):
        with pytest.raises(ValueError, match="normaliser="):
            load_agent(each, "uno")
        agent = load_agent(each, "uno", normaliser=lambda turns: change(turns.observe("summary")))
        assert plays_on(change(turns.observations), model, agent, turns)


def test_a_normaliser_is_never_ignored():
    bot = FORMATS / "bot-v3.safetensors"
    for agent, game in ("simple", "uno"), (linear(), "uno"), (bot, "crazy-eights"):
        with pytest.raises(ValueError, match="takes no normaliser"):
            load_agent(agent, game, normaliser=abs)
    with pytest.raises(ValueError, match="a normaliser is a VecNormalize"):
        load_agent(made(PPO), "uno", normaliser="vecnormalize.pkl")


@pytest.mark.parametrize(
    ("algorithm", "ours", "keywords"),
    [
        (PPO, False, {"call": "manual"}),
        (DQN, False, {"observation": "history"}),
        (PPO, True, {"observation": "compact"}),
        (DQN, True, {"observation": "history"}),
    ],
)
def test_a_model_may_have_the_mask_in_its_observation(algorithm, ours, keywords, tmp_path):
    env = wildsuit.make_sb3_vec_env(UNO, mask_in_observation=True, **keywords)
    model = made(algorithm, env, wildsuit.sb3_policy(algorithm) if ours else None).learn(8)
    turns = some_turns(**keywords)
    seen = turns.observations
    seen = (seen if isinstance(seen, dict) else {"observation": seen}) | {
        "action_mask": turns.masks
    }
    with torch.no_grad():
        scores, values, _ = by_sb3(model, seen, None, None)
    best = np.where(turns.masks, scores, -np.inf).max(axis=1)
    for each in (model, saved(model, tmp_path)):
        worths = load_agent(each, "uno").rate(turns)[1]
        np.testing.assert_allclose(worths, best if values is None else values[:, 0], atol=1e-4)


def test_compiled_and_frozen_networks_play_as_they_did(tmp_path):
    model, module, turns = made(PPO), linear().eval(), some_turns()
    model.policy = torch.compile(plain := model.policy, backend="eager")
    pairs = [(plain, each) for each in (model, model.policy, saved(model, tmp_path))]
    with warnings.catch_warnings(action="ignore"):  # torch has deprecated TorchScript.
        pairs.append((module, torch.jit.freeze(torch.jit.script(module))))
    for pair in pairs:
        np.testing.assert_allclose(*(load_agent(a, "uno").rate(turns)[0] for a in pair), atol=1e-6)


@pytest.mark.usefixtures("no_pictures")
def test_a_model_is_an_agent_in_environments_tournaments_and_exploit(tmp_path):
    model = made(RecurrentPPO)
    env = gymnasium.make(UNO, opponent=model, seat=1)
    env.step(env.reset(seed=0)[1]["action_mask"].argmax())
    field = wildsuit.tournament([model, linear(), "random"], "uno", games=2, seed=0)
    assert {each.agent for each in field.standings} == {"RecurrentPPO", "Linear", "random"}
    tiny = {"tables": 16, "rollout": 4, "width": 8}
    wildsuit.exploit(model, "uno", steps=60, settings=tiny, games=2, seed=0, out=tmp_path / "run")
    stored = json.loads((tmp_path / "run/run.json").read_text())
    assert stored["settings"]["opponent"] == "<RecurrentPPO>"


def test_a_module_can_be_named_with_options(tmp_path):
    (tmp_path / "nets.py").write_text(f"import torch\nnet = torch.nn.Linear({WIDTH}, {ACTIONS})")
    assert load_agent(f"{tmp_path}/nets.py:net:temperature=2", "uno").temperature == 2


@pytest.mark.parametrize("name", ["ppo", "ppo_0.5"])
def test_a_zip_goes_by_the_name_that_it_was_saved_under(name, tmp_path):
    made(PPO).save(tmp_path / name)
    (tmp_path / "ppo").mkdir()  # As for its logs.
    assert load_agent(str(tmp_path / name), "uno").temperature == 0
    assert load_agent(tmp_path / f"{name}:temperature=1", "uno").temperature == 1


def uno(**keywords):
    return wildsuit.make_sb3_vec_env(UNO, 2, **keywords)


def wrapped(wrapper, *arguments, **keywords):
    return wrapper(gymnasium.make(UNO, **keywords), *arguments)


@pytest.mark.parametrize(
    ("make_env", "rules", "cause"),
    [
        (lambda: VecFrameStack(uno(), 4), {}, "stack of 4 frames"),
        (lambda: VecFrameStack(uno(observation="history"), 2), {}, "stack of 2 frames"),
        (lambda: wrapped(gymnasium.wrappers.FrameStackObservation, 3), {}, "stack of 3 frames"),
        (
            lambda: wrapped(gymnasium.wrappers.FlattenObservation, observation="history"),
            {},
            "wrapper",
        ),
        (lambda: gymnasium.make("CartPole-v1"), {}, "not trained on a wildsuit environment"),
        (lambda: gymnasium.make("MountainCarContinuous-v0"), {}, "Discrete"),
        (lambda: uno(game="crazy-eights"), {}, "French deck and cannot play uno"),
        (lambda: uno(players=4), {}, "table of 4 players, and cannot play at one of 2"),
        (with_v0_spaces, {"sets": True}, "actions of v0, and cannot play sets"),
        (lambda: uno(observation="v0"), {"sets": True}, "v0 observation cannot show sets"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_model_that_cannot_play_is_refused_for_its_cause(make_env, rules, cause, tmp_path):
    model = made(PPO, make_env())
    for agent in (model, saved(model, tmp_path)):
        with pytest.raises(ValueError, match=cause):
            load_agent(agent, "uno", **rules)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"features_extractor_class": OwnExtractor}, "custom features extractor.*OwnExtractor"),
        ({"policy": OwnPolicy}, "custom policy.*a class in .*test_models"),
        ({"policy": OwnPolicy, "env": with_v0_spaces()}, "custom policy"),
        ({"activation_fn": lambda: nn.LeakyReLU(0.5)}, "custom activation"),
    ],
)
def test_a_model_with_code_of_its_own_plays_live_but_not_from_its_zip(options, cause, tmp_path):
    model = made(PPO, **options)
    assert evaluate(model, "random", "uno", games=2, seed=0).games == 2
    with pytest.raises(ValueError, match=f"model.zip.*{cause}"):
        load_agent(saved(model, tmp_path), "uno")


def test_a_policy_without_logits_is_refused():
    with pytest.raises(ValueError, match="ARSPolicy is no actor-critic or Q policy"):
        load_agent(ARS("MlpPolicy", uno()), "uno")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"policy_kwargs": {"net_arch": [9]}}, "do not fit.*size mismatch"),
        ({"policy_kwargs": {"net_arch": [30_000] * 2}}, "far larger network"),
        ({"policy_kwargs": {"net_arch": [1] * 100_000}}, "far larger network"),
        ({"policy_kwargs": {"net_arch": "<object>"}}, "only as a pickle"),
        ({"policy_kwargs": {"depth": 3}}, "unexpected keyword"),
        ({"policy_class": {":serialized:": "!?", "__module__": "mine"}}, "a class in mine"),
        ({"observation_space": 7}, "not trained on a wildsuit environment"),
        ({"skip_forced": "yes"}, "skip_forced must be true or false"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_zip_whose_data_is_wrong_is_refused(changes, cause, tmp_path):
    file = saved(made(PPO), tmp_path)
    data = json.loads(zipfile.ZipFile(file).read("data"))
    with pytest.raises(ValueError, match=f"model.zip.*{cause}"):
        load_agent(repacked(file, data=json.dumps(data | changes)), "uno")


def test_rebuilding_runs_no_pickle(tmp_path):
    file, mark = saved(made(RecurrentPPO, activation_fn=nn.ELU), tmp_path), tmp_path / "mark"
    data = json.loads(zipfile.ZipFile(file).read("data"))
    marking = {":serialized:": base64.b64encode(pickle.dumps(LeavesAMark(mark))).decode()}
    for name in ("policy_kwargs", "observation_space", "action_space", "lr_schedule"):
        data[name] = (data[name] or {}) | marking
    assert evaluate(repacked(file, data=json.dumps(data)), "random", "uno", games=2).games == 2
    with pytest.raises(ValueError, match="custom policy"):
        load_agent(repacked(file, data=json.dumps(data | {"policy_class": marking})), "uno")
    with pytest.raises(ValueError, match="behind VecNormalize"):
        load_agent(repacked(file, data=json.dumps(data | {"_last_obs": marking})), "uno")
    assert not mark.exists()


@pytest.mark.parametrize(
    ("module", "cause"),
    [
        (nn.Linear(230, ACTIONS), "failed on observation='summary' for 2 players"),
        (nn.Linear(WIDTH, 10), "gives 10 logits, but there are 89 actions"),
        (nn.Linear(WIDTH, 277), "French deck and cannot play uno"),
        (nn.Flatten(0), r"logits of shape \(\d+, actions\)"),
        (nn.Sequential(nn.Linear(WIDTH, ACTIONS), nn.Threshold(1e9, torch.nan)), "NaN"),
    ],
)
def test_a_module_that_cannot_play_fails_with_its_cause(module, cause, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(AgentFailure, match=cause):
        evaluate(module, "simple", "uno", games=10, seed=0)
