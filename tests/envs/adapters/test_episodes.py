"""What an episode can be: any rules, teams, matches, leagues and chosen starts."""

import random

import gymnasium
import numpy as np
import pytest
from helpers import ENV_IDS, FirstMove, play_randomly, random_actions, random_rules, stacked

import wildsuit
from wildsuit import Game, make_rules
from wildsuit.agents.networks.shipped import shipped_bot

EIGHTS, UNO = ENV_IDS
CHALLENGE = 2


def finish(env, info):
    """Play the first legal action to the end of the episode, and give its last step."""
    while "points" not in info:
        *step, info = env.step(info["action_mask"].argmax())
    return *step, info


def test_under_any_rules_the_learner_is_shown_its_history():
    kind = "history"
    rng, actions = random.Random(11), np.random.default_rng(11)
    for seed in range(20):
        env = gymnasium.make(UNO, game=random_rules(rng), observation=kind, opponent="random")
        seen, info = env.reset(seed=seed)
        for _ in range(15):
            view = env.batch.view(0)
            assert seen in env.observation_space
            if not view.over:
                np.testing.assert_equal(seen, view.observation(kind))
                assert np.flatnonzero(info["action_mask"]).tolist() == sorted(view.legal_actions())
            seen, _, ended, _, info = env.step(random_actions(info["action_mask"], actions))
            if ended:
                seen, info = env.reset()


def test_an_illegal_action_can_be_replaced_by_any_legal_one():
    game = stacked("uno", ["r1 r2 r3 g9", "b1 b2 b3 b4"], "r5", draw_limit=1)
    env, left = gymnasium.make(UNO, game=game.rules, illegal="random"), set()
    for seed in range(30):
        env.reset(seed=seed, options={"game": game})
        _, reward, ended, _, info = env.step(CHALLENGE)
        assert (reward, ended, info["illegal"]) == (0, False, True)
        left.add(tuple(env.batch.view(0).hand))
    assert len(left) == 3
    assert not env.step(info["action_mask"].argmax())[4]["illegal"]


def test_the_partner_sits_opposite_and_wins_with_the_learner():
    partner, opponent, won = FirstMove(), FirstMove(), set()
    keywords = {"players": 4, "teams": True, "hand_size": 2, "reward": "win", "seat": 1}
    env = gymnasium.make(UNO, opponent=opponent, partner=partner, **keywords)
    for seed in range(12):
        _, reward, _, _, info = finish(env, env.reset(seed=seed)[1])
        assert (info["won"], reward) == ((True, 1) if info["winner"] % 2 else (False, -1))
        won.add(info["winner"])
    assert len(won) == 4
    assert [{view.seat for view in each.views} for each in (partner, opponent)] == [{3}, {0, 2}]
    with pytest.raises(ValueError, match="partner needs teams"):
        gymnasium.make(UNO, partner="simple")


def test_each_episode_draws_its_partner_who_sits_opposite_at_any_table():
    pool, games = [FirstMove(), FirstMove()], [make_rules("uno", players=n) for n in (4, 6)]
    env = gymnasium.make(UNO, game=games, teams=True, partner=pool, seat=1, max_moves=20)
    for seed in range(24):
        before = [len(each.views) for each in pool]
        finish(env, env.reset(seed=seed)[1])
        assert sum(len(each.views) > n for each, n in zip(pool, before, strict=True)) == 1
    for partner in pool:
        assert {(view.players, view.seat) for view in partner.views} == {(4, 3), (6, 4)}
    with pytest.raises(ValueError, match="number of partners"):
        env.partner = []


class TestAListOfRules:
    GAMES = (make_rules("uno", hand_size=2), make_rules("uno-party", players=4, hand_size=2))

    @pytest.mark.parametrize(
        "make",
        [
            lambda **keywords: gymnasium.make(UNO, **keywords),
            lambda **keywords: gymnasium.make_vec(UNO, 3, copy=False, **keywords),
            lambda **keywords: wildsuit.make_sb3_vec_env(UNO, 3, **keywords),
        ],
    )
    def test_each_episode_draws_its_own_and_a_smaller_table_is_padded(self, make):
        env, played = make(game=self.GAMES, max_moves=12), set()
        env.batch.seed(0)
        step = env.reset()
        for _ in range(50):
            rows = np.atleast_2d(step[0] if isinstance(step, tuple) else step)
            for table, row in enumerate(rows):
                own = (view := env.batch.view(table)).observation()
                assert view.over or np.array_equal(row[: len(own)], own)
                assert not row[len(own) :].any()
                played.add(view.rules.game)
            actions = env.batch.masks().argmax(axis=1)
            if len(rows) > 1:
                step = env.step(actions)
            else:
                step = env.reset() if view.over else env.step(actions[0])
        assert played == {"uno", "uno-party"} == {rules.game for rules in env.rules}

    @pytest.mark.parametrize("kind", ["summary", "history"])
    def test_pettingzoo_has_the_agents_of_the_table_in_play(self, kind):
        env, sizes = wildsuit.pettingzoo_env(self.GAMES, observation=kind, max_moves=5), set()
        for seed in range(8):
            env.reset(seed=seed)
            sizes.add((len(env.agents), env.game.players))
            for agent in env.agent_iter():
                seen, _, ended, _, _ = env.last()
                assert seen in env.observation_space(agent)
                env.step(None if ended else seen["action_mask"].argmax())
        assert sizes == {(2, 2), (4, 4)}

    def test_seats_and_agents_must_suit_all_of_them(self, tmp_path):
        with pytest.raises(ValueError, match="seat must be a whole number from 0 to 1"):
            gymnasium.make(UNO, game=self.GAMES, seat=2)
        shipped_bot(make_rules("uno")).save(bot := tmp_path / "bot.safetensors")
        with pytest.warns(wildsuit.RulesWarning, match="hand_size"):
            gymnasium.make(UNO, game=["uno", self.GAMES[0]], opponent=bot)


def test_a_match_is_won_by_whoever_reaches_the_target():
    env = gymnasium.make(UNO, target=100, reward="win", seat=0, hand_size=2, opponent="random")
    for seed in range(8):
        _, reward, ended, truncated, info = finish(env, env.reset(seed=seed)[1])
        tally = env.batch.view(0).tally
        assert tally[info["winner"]] >= 100 > tally[1 - info["winner"]]
        assert (reward, info["points"]) == (1 - 2 * info["winner"], tally[0] - tally[1])
        assert ended and not truncated


def test_new_opponents_play_from_the_next_episode_and_info_names_their_place():
    old, league = FirstMove(), [FirstMove(), FirstMove()]
    env = gymnasium.make(EIGHTS, opponent=old, seat=1)
    info = env.reset(seed=0)[1]
    env.unwrapped.set_opponents(league)
    finish(env, info)
    assert len(old.views) > 1 and not any(agent.views for agent in league)
    for _ in range(10):
        asked = [len(agent.views) for agent in league]
        place = finish(env, env.reset()[1])[4]["opponent"]
        assert len(league[place].views) > asked[place]
        assert len(league[1 - place].views) == asked[1 - place]
    assert all(agent.views for agent in league)


def test_a_python_opponent_that_replaces_a_compiled_one_gets_whole_histories():
    env, agent = gymnasium.make_vec(UNO, 4, target=30, hand_size=2), FirstMove()
    info = env.reset(seed=0)[1]
    env.set_opponents(agent)
    for _ in range(60):
        info = env.step(info["action_mask"].argmax(axis=1))[4]
    assert agent.views and all(len(view.history) == view.move_count for view in agent.views)


def test_state_has_every_hand_from_the_learners():
    game = stacked("uno", ["r1 r1", "r2 r3", "r4 wild"], "r5", leader=1)
    env, table = gymnasium.make(UNO, game=game.rules), wildsuit.pettingzoo_env(game.rules)
    for each in (env, table):
        each.reset(options={"game": game})
        assert np.argwhere(each.state().reshape(3, 54)).tolist() == [
            [0, 2], [0, 3], [1, 4], [1, 52], [2, 1]
        ]  # fmt: skip
    assert table.state() in table.state_space and table.state()[2 * 54 + 1] == 2


class TestStarts:
    def test_from_a_deck(self):
        game, env = Game("uno", seed=5), gymnasium.make(UNO, seat=0)
        seen, _ = env.reset(options={"deck": iter(game.dealt)})
        assert np.array_equal(seen, game.view(0).observation())
        assert not np.array_equal(env.reset()[0], seen)

    def test_from_a_game_with_its_past_and_memories_which_stays_as_it_was(self):
        game = play_randomly(Game("uno-party", seed=1, players=3), random.Random(0), moves=60)
        view = game.view(game.to_move)
        assert any(view.known_cards)
        env = gymnasium.make(UNO, game=game.rules, observation="history")
        seen, info = env.reset(options={"game": game})
        np.testing.assert_equal(seen, view.observation("history"))
        finish(env, info)
        assert game.view(view.seat).information_state() == view.information_state()

    def test_from_a_typed_position_which_an_opponent_can_sample(self):
        game = wildsuit.position("uno", hand="r5 g3", top="r1", opponents=[4]).sample_game(0)
        env = gymnasium.make(UNO, opponent=(agent := FirstMove()))
        env.step(env.reset(options={"game": game})[1]["action_mask"].argmax())
        assert agent.views[0].sample_game(0).hand_sizes == [1, 4]

    def test_each_table_of_a_batch_from_its_own(self):
        games, env = [Game("uno", seed=n) for n in (1, 2)], wildsuit.make_sb3_vec_env(UNO, 3)
        env.set_options([*({"game": game} for game in games), {}])
        assert np.array_equal(env.reset()[:2], [g.view(0).observation() for g in games])

    def test_an_unknown_option_warns(self):
        with pytest.warns(UserWarning, match="ignores the option 'dek'"):
            gymnasium.make(UNO).reset(options={"dek": []})

    @pytest.mark.parametrize(
        ("options", "message"),
        [
            ({"deck": ["r1"]}, "the deck needs all of its 108 cards"),
            ({"deck": None}, "must list the cards"),
            ({"game": "uno"}, "must be a wildsuit.Game"),
            ({"game": lambda: Game("uno", players=3)}, "the game differs in players"),
            ({"game": lambda: play_randomly(Game("uno", seed=0), random.Random(0))}, "is over"),
            ({"game": Game, "deck": []}, "not from both"),
            ([{}, {}], "options for 1 tables, not for 2"),
            (5, "must be a dictionary"),
        ],
    )
    def test_a_bad_one_is_refused_and_the_episode_goes_on(self, options, message):
        if isinstance(options, dict):
            options = {name: each() if callable(each) else each for name, each in options.items()}
        env = gymnasium.make(UNO, illegal="raise")
        info = env.reset(seed=0)[1]
        with pytest.raises(ValueError, match=message):
            env.reset(options=options)
        finish(env, info)
