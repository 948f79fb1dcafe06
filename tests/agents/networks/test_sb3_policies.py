"""Our network under Stable-Baselines3's own algorithms, and the features that it reads."""

import random

import numpy as np
import pytest
import torch
from helpers import FORMATS, random_actions, random_rules
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

import wildsuit
from wildsuit.agents.networks import features
from wildsuit.agents.networks.bot import Bot, NetworkAgent, layers_in
from wildsuit.agents.networks.objective import Objective
from wildsuit.agents.networks.observed_rules import COLUMNS, observed_rules
from wildsuit.agents.networks.readers import SummaryReader, V0Reader
from wildsuit.agents.networks.shipped import shipped_bot
from wildsuit.envs.observations import v0
from wildsuit.envs.rules.rulebook import rulebook

EIGHTS, UNO = "wildsuit/CrazyEights-v1", "wildsuit/Uno-v1"
SMALL = {
    PPO: {"n_steps": 8, "n_epochs": 1},
    A2C: {},
    DQN: {"buffer_size": 500, "learning_starts": 16},
    RecurrentPPO: {"n_steps": 8, "n_epochs": 1},
    MaskablePPO: {"n_steps": 8, "n_epochs": 1},
}


def model_for(algorithm, env, **settings):
    return algorithm(wildsuit.sb3_policy(algorithm), env, seed=0, **SMALL[algorithm] | settings)


@pytest.mark.parametrize("algorithm", SMALL)
@pytest.mark.parametrize(
    "keywords",
    [
        {"game": "uno-party", "players": 4, "teams": True, "observation": "history"},
        {"game": "pesten", "observation": "compact", "target": 100},
        {"call": "manual"},
    ],
    ids=["history", "compact", "manual"],
)
def test_each_algorithm_trains_loads_and_plays_only_legal_moves(algorithm, keywords, tmp_path):
    env = wildsuit.make_sb3_vec_env(UNO, 8, illegal="random", seed=0, **keywords)
    env.batch.keep_logs()
    model = model_for(algorithm, env)
    before = [weights.clone() for weights in model.policy.parameters()]
    model.learn(192).save(tmp_path / "model.zip")
    assert not all(map(torch.equal, before, model.policy.parameters()))

    model, seen, memory = algorithm.load(tmp_path / "model.zip"), env.reset(), None
    for _ in range(25):
        actions, memory = model.predict(seen, memory, deterministic=True)
        seen, _, _, infos = env.step(actions)
        assert not any(info["illegal"] for info in infos)
    if "call" in keywords:
        games = [env.batch.game(table) for table in range(8)]
        assert not any(turn.miscalled for game in games for turn in game.history)


@pytest.mark.usefixtures("doubles_by_default")
@pytest.mark.parametrize("algorithm", [PPO, DQN, RecurrentPPO])
def test_every_weight_is_trained_and_reopened_whatever_torchs_default_type(algorithm, tmp_path):
    lstm = {"lstm_hidden_size": 8, "n_lstm_layers": 2} if algorithm is RecurrentPPO else {}
    env = wildsuit.make_sb3_vec_env(UNO, 8, illegal="random", seed=0)
    model = model_for(algorithm, env, policy_kwargs={"activation_fn": torch.nn.PReLU} | lstm)
    weights = model.learn(128).policy.state_dict()
    assert next(weights[name] for name in weights if "activation" in name) != 0.25
    model.policy.save(tmp_path / "policy")
    torch.testing.assert_close(type(model.policy).load(tmp_path / "policy").state_dict(), weights)
    model.save(tmp_path / "model.zip")
    assert wildsuit.evaluate(tmp_path / "model.zip", model, "uno", games=2).games == 2


def test_a_stored_zip_whose_prelu_was_never_trained_opens_and_goes_on():
    file = FORMATS / "prelu-without-slope.zip"
    assert wildsuit.load_agent(file, "uno").policy.activation.weight == 0.25
    model = RecurrentPPO.load(file, wildsuit.make_sb3_vec_env(UNO, 2))
    assert model.learn(8).policy.activation.weight != 0.25


@pytest.mark.filterwarnings("ignore")
def test_it_can_be_compiled_but_neither_traced_nor_exported():
    env = wildsuit.make_sb3_vec_env(UNO, 4, seed=0)
    network, seen = model_for(DQN, env).policy.q_net, torch.tensor(env.reset())
    for export in (torch.jit.trace, torch.export.export):
        with pytest.raises(RuntimeError, match="cannot be traced or exported"):
            export(network, (seen,))
    compiled = torch.compile(network, backend="eager")
    for rows in (seen, seen.flip(0)):
        assert torch.equal(compiled(rows), network(rows))


def test_ppo_learns_to_beat_random():
    env = wildsuit.make_sb3_vec_env(EIGHTS, 256, opponent="random", reward="win", skip_forced=True)
    model = model_for(PPO, env, batch_size=512, learning_rate=3e-3).learn(40_000)
    weights = {name: tensor.numpy() for name, tensor in model.policy.state_dict().items()}
    agent = NetworkAgent("ppo", Bot(env.rules, layers_in(weights)))
    assert wildsuit.evaluate(agent, "random", games=1000, seed=0).win_rate_ci[0] > 0.57


def test_a_stricter_mask_is_obeyed():
    env = wildsuit.make_sb3_vec_env(UNO, 16, skip_forced=True, seed=0)
    model, seen, masks = model_for(MaskablePPO, env), env.reset(), env.action_masks().astype(bool)
    rows, had_a_choice = np.arange(16), masks.sum(axis=1) > 1
    masks[rows, model.predict(seen, deterministic=True)[0]] = False
    for deterministic in (True, False):
        actions, _ = model.predict(seen, action_masks=masks, deterministic=deterministic)
        assert masks[rows, actions][had_a_choice].all()


@pytest.mark.parametrize(
    ("wrap", "keywords", "cause"),
    [
        (lambda env: VecFrameStack(env, 2), {}, "no frames stacked"),
        (lambda env: env, {"observation": "v0"}, "as it comes"),
        (VecNormalize, {}, "norm_obs=False"),
    ],
)
def test_observations_that_it_cannot_read_are_refused(wrap, keywords, cause):
    with pytest.raises(ValueError, match=cause):
        model_for(PPO, wrap(wildsuit.make_sb3_vec_env(UNO, 8, **keywords))).learn(8)


def test_it_names_the_algorithms_that_it_serves():
    with pytest.raises(ValueError, match="PPO, A2C, DQN, RecurrentPPO, MaskablePPO, not 'SAC'"):
        wildsuit.sb3_policy("SAC")


def test_an_observation_shows_every_rule_that_bears_on_play():
    rng = random.Random(0)
    for _ in range(60):
        # That one rule shows only through the legal moves.
        rules = wildsuit.make_rules(random_rules(rng), wild_on_wild=True)
        row = wildsuit.Game(rules, seed=0).view(0).observation("compact")
        root = "uno" if rules.deck.name == "uno" else "crazy-eights"
        shown, true = rulebook(observed_rules(root, row[COLUMNS].tobytes()))[0], rulebook(rules)[0]
        in_play = true["copies"] > 0
        assert np.array_equal(shown["value"][in_play], true["value"][in_play])
        # The values of absent cards and the limit on moves bear on no choice.
        for name in set(true.dtype.names) - {"max_moves", "value", "card_bytes", "rule_floats"}:
            assert np.array_equal(shown[name], true[name]), (name, rules)


def test_v0_gives_the_basic_features_that_summary_does():
    tables = wildsuit.make_tables("crazy-eights", 64, players=3, seed=0)
    turns, rng = tables.reset(), np.random.default_rng(0)
    for _ in range(20):
        turns = tables.step(random_actions(turns.masks, rng))
    old = V0Reader(tables.rules[0], features.BASIC_WIDTH, Objective.GAME)(
        turns.observe("v0"), "cpu"
    )
    new = SummaryReader(tables.observation_space, tables.action_space)(turns.observations, "cpu")
    assert torch.equal(old.actions, new.actions)
    alike = torch.isclose(old.rows, new.rows[:, : features.BASIC_WIDTH], atol=1e-4).all(1)
    assert alike.float().mean() > 0.99  # Rounding can put two suits that tie in another order.


def test_torch_and_compiled_code_rate_alike_under_a_mix_of_rules():
    rng, torch_rng = random.Random(3), torch.manual_seed(0)
    mix = [random_rules(rng) for _ in range(30)]
    mix = [rules for rules in mix if rules.deck.name == "uno" and not rules.draw_freely]
    tables = wildsuit.make_tables(mix, 128, seed=0, target=200)
    turns, np_rng = tables.reset(), np.random.default_rng(0)
    for _ in range(40):
        turns = tables.step(random_actions(turns.masks, np_rng))
    policy = wildsuit.sb3_policy(PPO)(tables.observation_space, tables.action_space, lambda _: 0)
    with torch.no_grad():
        policy.layers[-1].weight.normal_(generator=torch_rng)
        chances = policy.get_distribution(torch.tensor(turns.observations)).distribution.probs
    weights = {name: tensor.numpy() for name, tensor in policy.state_dict().items()}
    bot = Bot(turns.rules[0], layers_in(weights), reward="win", trained_on="mix")
    compiled, _ = NetworkAgent("net", bot).rate(turns)
    in_a_turn = turns.masks[:, :2].any(axis=1) & (turns.masks.sum(axis=1) > 1)
    assert in_a_turn.any() and (turns.masks.sum(axis=1) > 1).sum() > 30
    np.testing.assert_allclose(compiled, chances.numpy(), atol=1e-3)


def test_a_network_samples_what_it_says_it_does():
    view = wildsuit.position(hand="4D 9C 5C 4H KC", top="4C", opponents=5)
    bot = shipped_bot(view.rules)
    warm, cold = NetworkAgent("warm", bot, temperature=3, seed=0), NetworkAgent("cold", bot)
    moves = [warm.choose(view) for _ in range(2000)]
    shares = {move: moves.count(move) / len(moves) for move in view.legal_moves()}
    assert shares == pytest.approx(warm.probabilities(view), abs=0.04)
    assert max(shares.values()) < 0.95
    assert cold.probabilities(view)[cold.choose(view)] == 1


def test_rows_that_no_game_could_give_still_get_features():
    rules = wildsuit.make_rules()
    rows = np.ones((1, v0.width(2)), np.float32)
    legal = V0Reader(rules, features.WIDTH, Objective.GAME)(rows, "cpu")
    assert legal.rows.shape[1] == features.WIDTH and len(legal.rows) > 50
