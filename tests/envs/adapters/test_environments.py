"""The single Gymnasium environment, and the keywords that all environments share."""

import copy
import pickle
import random

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils import env_checker
from helpers import ENV_IDS, FirstMove, random_actions

import wildsuit

EIGHTS, UNO = ENV_IDS
both_ids = pytest.mark.parametrize("env_id", ENV_IDS)


def episodes(env, count, seed=0):
    """Random episodes from one seed, each a list of `step`'s results after that of `reset`."""
    rng = np.random.default_rng(0)
    for number in range(count):
        observation, info = env.reset(seed=None if number else seed)
        steps = [(observation, 0.0, False, False, info)]
        while not any(steps[-1][2:4]):
            steps.append(env.step(random_actions(steps[-1][4]["action_mask"], rng)))
        yield steps


def transcript(env, count, seed=0):
    return [
        [(seen.tobytes(), *ending, info["action_mask"].tobytes()) for seen, *ending, info in steps]
        for steps in episodes(env, count, seed)
    ]


def allowed(env, info):
    return [env.unwrapped.action_names[n] for n in np.flatnonzero(info["action_mask"])]


# SB3 supports no array of two dimensions without this remark, and the history is a row a move.
@pytest.mark.filterwarnings("error", "ignore:Your observation history has an unconventional shape")
@pytest.mark.parametrize(
    ("env_id", "keywords"),
    [
        (EIGHTS, {}),
        (UNO, {"players": 4, "call": "manual", "skip_forced": True}),
        (EIGHTS, {"observation": "compact"}),
        (UNO, {"observation": "history"}),
        (UNO, {"observation": "v0"}),
        (UNO, {"mask_in_observation": True, "full_info": True}),
    ],
)
def test_both_checkers_pass_with_no_warning(env_id, keywords):
    from stable_baselines3.common.env_checker import check_env

    env_checker.check_env(gymnasium.make(env_id, **keywords).unwrapped)
    check_env(gymnasium.make(env_id, **keywords))


@pytest.mark.parametrize("kind", ["summary", "history"])
def test_the_mask_in_the_observation_and_the_full_info_only_add(kind):
    plain = gymnasium.make(UNO, observation=kind)
    fuller = gymnasium.make(UNO, observation=kind, mask_in_observation=True, full_info=True)
    steps = [(plain.reset(seed=0), fuller.reset(seed=0))]
    while "won" not in (info := steps[-1][0][-1]):
        action = info["action_mask"].argmax()
        steps.append((plain.step(action), fuller.step(action)))
    assert len(steps) > 3
    so_far = {"points": 0, "won": False, "winner": -1, "illegal": False}
    for (seen, *rest, info), got in steps:
        parts = seen if kind == "history" else {"observation": seen}
        expected = parts | {"action_mask": info["action_mask"]}, *rest, so_far | info
        np.testing.assert_equal(got, expected)
        assert got[0] in fuller.observation_space


def test_an_id_of_version_0_points_to_version_1():
    with pytest.raises(gymnasium.error.DeprecatedEnv, match="Uno-v1"):
        gymnasium.make("wildsuit/Uno-v0")


def test_the_default_observation_is_the_same_everywhere():
    env, table = gymnasium.make(UNO, seat=0), wildsuit.pettingzoo_env("uno")
    seen, _ = env.reset(seed=0)
    table.reset(seed=0)
    assert np.array_equal(seen, table.game.view(0).observation())
    assert np.array_equal(seen, table.last()[0]["observation"])
    assert max(part.stop for part in wildsuit.observation_slices().values()) == len(seen)


class TestSeeds:
    @both_ids
    def test_one_seed_reproduces_100_episodes(self, env_id):
        env = gymnasium.make(env_id, opponent=["random", "heuristic"])
        first = transcript(env, 100, seed=7)
        assert first == transcript(env, 100, seed=7)
        assert first == transcript(gymnasium.make(env.spec), 100, seed=7)
        starts = {steps[0] for steps in first + transcript(env, 100, seed=8)}
        assert len(starts) == 200

    def test_environments_without_a_seed_differ(self):
        first, second = (transcript(gymnasium.make(UNO), 3, seed=None) for _ in range(2))
        assert first != second

    def test_no_global_generator_is_touched(self):
        before = pickle.dumps((random.getstate(), np.random.get_state()))
        for seed in (None, 1):
            transcript(gymnasium.make(UNO, opponent=["random", "simple"]), 5, seed)
            gymnasium.make_vec(UNO, 4).reset(seed=seed)
            for_sb3 = wildsuit.make_sb3_vec_env(UNO, 4, seed=seed)
            for_sb3.seed(seed)
            for_sb3.reset()
            wildsuit.pettingzoo_env("uno").reset(seed=seed)
            wildsuit.load_agent("random", "uno").choose(wildsuit.Game("uno", seed=seed).view(0))
        assert before == pickle.dumps((random.getstate(), np.random.get_state()))

    @pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
    def test_a_copy_goes_on_as_the_original_would(self, clone):
        env = gymnasium.make(UNO, opponent="random")
        transcript(env, 2)
        twin = clone(env)
        assert transcript(env, 5, seed=None) == transcript(twin, 5, seed=None)


def test_no_returned_array_ever_changes():
    env, kept = gymnasium.make(UNO), []
    step = env.step

    def step_and_keep(action):
        result = step(action)
        arrays = (result[0], result[4]["action_mask"], env.action_masks())
        kept.extend((array, array.copy()) for array in arrays)
        return result

    env.step = step_and_keep
    transcript(env, 10)
    assert len(kept) > 100
    assert all(np.array_equal(array, as_returned) for array, as_returned in kept)


def test_writing_to_a_returned_mask_allows_nothing():
    env = gymnasium.make(UNO)
    _, info = env.reset(seed=0)
    info["action_mask"][:] = env.action_masks()[:] = 1
    assert env.step(env.action_names.index("challenge"))[4]["illegal"]


class TestRewards:
    @both_ids
    def test_points_come_at_the_end_in_hundreds(self, env_id):
        outcomes = set()
        for *before, (_, reward, terminated, _, info) in episodes(gymnasium.make(env_id), 40):
            assert not any(step[1] or "points" in step[4] for step in before)
            assert (terminated, reward) == (True, pytest.approx(info["points"] / 100))
            assert info["points"] >= 0 if info["won"] else info["points"] <= 0
            outcomes.add(np.sign(reward))
        assert outcomes >= {-1, 1}

    def test_wins_are_paid_by_the_losers_alike(self):
        env = gymnasium.make(UNO, reward="win", players=3)
        assert {(s[-1][1], s[-1][4]["won"]) for s in episodes(env, 30)} == {
            (1, True),
            (-0.5, False),
        }

    def test_max_moves_terminates_as_it_truncates_and_a_tie_pays_nothing(self):
        env = gymnasium.make(EIGHTS, reward="win", max_moves=1, seat=0)
        endings = {steps[-1][1:4] for steps in episodes(env, 300)}
        assert endings == {(reward, True, True) for reward in (-1, 0, 1)}


class TestOpponents:
    def test_the_default_is_the_heuristic(self):
        default, heuristic, simple = (
            transcript(gymnasium.make(UNO, **keywords), 5)
            for keywords in ({}, {"opponent": "heuristic"}, {"opponent": "simple"})
        )
        assert default == heuristic != simple

    def test_each_episode_draws_one_from_a_list(self):
        agents, met = [FirstMove(), FirstMove()], set()
        for _ in episodes(gymnasium.make(EIGHTS, opponent=agents, players=3), 12):
            met.add(tuple(bool(agent.views) for agent in agents))
            for agent in agents:
                agent.views.clear()
        assert met == {(True, False), (False, True)}

    def test_one_in_python_plays_as_its_compiled_twin_does(self):
        class Wrapped:
            agent = wildsuit.load_agent("random", "uno")
            choose, reseed = agent.choose, agent.reseed

        twins = [gymnasium.make(UNO, opponent=agent, players=3) for agent in (Wrapped(), "random")]
        assert transcript(twins[0], 5) == transcript(twins[1], 5)

    def test_an_illegal_move_is_blamed_on_the_opponent(self):
        opponent = FirstMove()
        opponent.choose = lambda view: "challenge"
        with pytest.raises(wildsuit.IllegalMove, match=r"the opponent .* cannot challenge"):
            gymnasium.make(UNO, opponent=opponent, seat=1).reset()

    @pytest.mark.parametrize(("make", "action"), [(gymnasium.make, 0), (gymnasium.make_vec, [0])])
    def test_after_one_has_failed_the_learner_is_not_made_to_forfeit(self, make, action):
        opponent = FirstMove()
        opponent.choose = lambda view: 1 / 0
        env = make(UNO, opponent=opponent, seat=1)
        with pytest.raises(ZeroDivisionError):
            env.reset()
        with pytest.raises(ResetNeeded):
            env.step(action)


@pytest.mark.parametrize(("seat", "seats"), [(None, {0, 1, 2}), (0, {0}), (2, {2})])
def test_seat(seat, seats):
    env = gymnasium.make(UNO, players=3, seat=seat)
    assert {env.batch.view(0).seat for _ in episodes(env, 20)} == seats


@pytest.mark.parametrize("skip", [False, True])
def test_skip_forced(skip):
    env = gymnasium.make(EIGHTS, skip_forced=skip)
    choices = [step[4]["action_mask"].sum() for steps in episodes(env, 20) for step in steps[:-1]]
    assert min(choices) == 1 + skip


def test_skip_forced_changes_no_outcome():
    def outcomes(skip):
        env, results = gymnasium.make(UNO, opponent="random", skip_forced=skip), []
        for seed in range(20):
            info = env.reset(seed=seed)[1]
            while "points" not in info:
                info = env.step(info["action_mask"].argmax())[4]
            results.append(info["points"])
        return results

    assert outcomes(True) == outcomes(False)


class TestAGameOverBeforeTheLearnersFirstMove:
    def lost_game(self, **keywords):
        env = gymnasium.make(EIGHTS, hand_size=1, seat=1, **keywords)
        _, info = env.reset(seed=0)
        while not env.batch.view(0).over:
            _, info = env.reset()
        return env, info

    def test_is_one_step_that_pays_the_loss(self):
        env, info = self.lost_game()
        assert allowed(env, info) == ["pass"]
        owed = sum(env.rules.deck.card(card).value for card in env.batch.view(0).hand)
        _, reward, terminated, _, info = env.step(env.action_names.index("pass"))
        assert (reward, terminated) == (pytest.approx(-owed / 100), True)
        assert (info["points"], info["won"], info["illegal"]) == (-owed, False, False)

    def test_allows_nothing_but_the_pass(self):
        env, _ = self.lost_game(illegal="raise")
        with pytest.raises(wildsuit.IllegalMove, match="the legal moves are pass"):
            env.step(env.action_names.index("draw"))


class TestTheCall:
    def second_to_last_card(self, call):
        env = gymnasium.make(UNO, hand_size=2, seat=0, max_moves=1, effects={}, call=call)
        _, info = env.reset(seed=0)
        while allowed(env, info)[0] == "draw":
            _, info = env.reset()
        return env, allowed(env, info)[0]

    @pytest.mark.parametrize(
        ("call", "suffix", "cards"), [("auto", "", 1), ("manual", " uno", 1), ("manual", "", 3)]
    )
    def test_only_a_manual_call_can_be_missed(self, call, suffix, cards):
        env, move = self.second_to_last_card(call)
        env.step(env.action_names.index(move + suffix))
        assert len(env.batch.view(0).hand) == cards

    def test_manual_doubles_the_actions(self):
        auto, manual = (gymnasium.make(UNO, call=call) for call in ("auto", "manual"))
        assert manual.action_names == auto.action_names + [f"{m} uno" for m in auto.action_names]
        assert manual.action_space.n == 2 * auto.action_space.n


class TestBadActions:
    @pytest.mark.parametrize(
        ("env_id", "keywords", "forfeit"),
        [(EIGHTS, {}, -5.08), (UNO, {"decks": 2}, -24.8), (UNO, {"reward": "win"}, -1)],
    )
    def test_an_illegal_one_forfeits_the_whole_decks_value(self, env_id, keywords, forfeit):
        env = gymnasium.make(env_id, **keywords)
        env.reset(seed=0)
        _, reward, terminated, truncated, info = env.step(env.action_names.index("challenge"))
        assert (reward, terminated, truncated) == (forfeit, True, False)
        assert (info["illegal"], info["won"]) == (True, False)

    @pytest.mark.parametrize("keywords", [{}, {"skip_names_suit": True}, {"uno_call": False}])
    def test_every_action_outside_the_mask_forfeits_and_no_other(self, keywords):
        env = gymnasium.make(UNO, call="manual", hand_size=30, **keywords)
        for action in range(env.action_space.n):
            mask = env.reset(seed=1)[1]["action_mask"]
            assert env.step(action)[4].get("illegal", False) == (not mask[action])

    def test_raise_leaves_the_game_as_it_was(self):
        env = gymnasium.make(UNO, illegal="raise")
        env.reset(seed=0)
        before = env.batch.episodes.tobytes()
        with pytest.raises(wildsuit.IllegalMove, match=r"action 2 \(challenge\) is illegal"):
            env.step(2)
        assert env.batch.episodes.tobytes() == before

    @pytest.mark.parametrize("action", [-1, 277, 2**64, 1.0, "draw", None, [0], np.zeros(2, int)])
    def test_one_outside_the_space_is_an_error(self, action):
        env = gymnasium.make(EIGHTS)
        env.reset()
        with pytest.raises(ValueError, match="an action is a whole number from 0 to 276"):
            env.step(action)

    def test_a_step_outside_an_episode_asks_for_a_reset(self):
        env = gymnasium.make(UNO)
        for call in (lambda: env.step(0), env.action_masks):
            with pytest.raises(ResetNeeded):
                call()
        transcript(env, 1)
        with pytest.raises(ResetNeeded):
            env.step(1)


class TestRendering:
    def dealt(self, mode):
        env = gymnasium.make(EIGHTS, render_mode=mode, seat=0)
        env.reset(seed=0)
        return env

    def test_text_shows_the_learners_cards_and_no_others(self):
        env = self.dealt("ansi")
        view, words = env.batch.view(0), env.render().replace(",", " ").split()
        assert {w for w in words if w in env.rules.deck.card_number} == {view.top, *view.hand}

    def test_gymnasium_can_collect_the_frames(self):
        assert self.dealt("ansi_list").render() == [self.dealt("ansi").render()]

    def test_human_prints_that_text_by_itself(self, capsys):
        self.dealt("human")
        assert capsys.readouterr().out.strip() == self.dealt("ansi").render()

    def test_the_picture_follows_the_game(self):
        env = self.dealt("rgb_array")
        first = env.render()
        env.step(env.action_masks().argmax())
        assert (first.shape, first.dtype) == ((368, 640, 3), np.uint8)
        assert (first != env.render()).any()


def test_another_preset_and_house_rules():
    env = gymnasium.make(UNO, game="uno-classic", players=4, uno_call=False)
    assert env.rules == wildsuit.make_rules("uno-classic", players=4, uno_call=False)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"oponent": "random"}, "did you mean 'opponent'"),
        ({"Seat": 0}, "did you mean 'seat'"),
        ({"opponent": "heuristik"}, "did you mean 'heuristic'"),
        ({"opponent": []}, "number of opponents must be a whole number from 1"),
        ({"opponent": None}, "None is not an agent"),
        ({"reward": "wins"}, "did you mean 'win'"),
        ({"seat": 2}, "seat must be a whole number from 0 to 1"),
        ({"skip_forced": "no"}, "skip_forced must be true or false"),
        ({"illegal": "ignore"}, "choose from forfeit, raise"),
        ({"call": True}, "choose from auto, manual"),
        ({"threads": 0}, "threads must be a whole number"),
        ({"game": "poker"}, "unknown game 'poker'"),
        ({"players": 1}, "players must be a whole number from 2 to 10"),
    ],
)
@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec, wildsuit.make_sb3_vec_env])
def test_a_bad_keyword_is_refused_with_the_cause(make, keywords, message):
    with pytest.raises(ValueError, match=message):
        make(UNO, **keywords)
