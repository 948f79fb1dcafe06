"""Seeded play through the public interface, boiled down to one digest for each thing seen.

Only what release 0.1.0 had is read, so that new info keys and fields change nothing.
"""

import hashlib
import random
from collections import defaultdict
from functools import partial

import gymnasium
import numpy as np

import wildsuit

HOUSE_RULES = {
    "crazy-eights": {"game": "crazy-eights"},
    "uno": {"game": "uno"},
    "crazy-eights-classic": {"game": "crazy-eights-classic"},
    "uno-classic": {"game": "uno-classic"},
    "five-at-crazy-eights": {"game": "crazy-eights", "players": 5},
    "three-at-classic": {"game": "crazy-eights-classic", "players": 3},
    "ten-at-uno": {"game": "uno", "players": 10},
    "four-with-challenges": {"game": "uno-classic", "players": 4, "hand_size": 4},
    "stacked-twos": {"game": "crazy-eights", "stacking": True, "decks": 2, "players": 3},
    "stacked-uno": {"game": "uno", "stacking": True, "players": 4, "penalty_skips": False},
    "draw-until-it-fits": {"game": "uno", "draw_limit": 0, "play_drawn": "must", "players": 3},
    "three-draws": {"game": "crazy-eights", "draw_limit": 3, "play_drawn": "may"},
    "no-suit-draw4": {"game": "uno", "draw4": "no-suit", "skip_names_suit": True},
    "silent-uno": {"game": "uno", "uno_call": False, "play_drawn": "never", "decks": 2},
    "uno-runs-dry": {"game": "uno", "reshuffle": False, "players": 6, "hand_size": 12},
    "reshuffles": {"game": "crazy-eights", "reshuffle": True, "players": 4, "hand_size": 10},
    "called-eights": {"game": "crazy-eights", "uno_call": True, "penalty_skips": True},
    "one-card-each": {"game": "crazy-eights", "hand_size": 1, "players": 4},
    "free-draws": {"game": "crazy-eights", "draw_freely": True, "play_drawn": "any"},
    "other-effects": {
        "game": "crazy-eights",
        "players": 4,
        "stacking": True,
        "effects": {"A": "reverse", "Q": "skip", "7": "draw2", "KH": "draw7", "8": "again"},
    },
}
TURN_FIELDS = (
    "seat move called miscalled fined victim dealt pending skipped reversed reshuffled next_seat "
    "text"
).split()
VIEW_FIELDS = (
    "seat hand phase to_move winner top suit direction stock_size hand_sizes discards "
    "discard_size pending_penalty move_count"
).split()
RESULT_FIELDS = "games moves no_winner win_rate win_rate_ci points points_ci".split()
ENDING = ("points", "won", "illegal")
CHALLENGE = 2  # The last action that is not a card.
HAND_SIZE = 195  # Its column.


class Digests:
    def __init__(self):
        self._hashes = defaultdict(hashlib.sha256)

    def add(self, **things):
        for name, thing in things.items():
            if isinstance(thing, np.ndarray):
                self._hashes[name].update(f"{thing.dtype} {thing.shape}".encode())
                self._hashes[name].update((thing + thing.dtype.type(0)).tobytes())  # -0.0 is 0.0.
            else:
                self._hashes[name].update(repr(thing).encode())

    def as_dict(self):
        return {name: digest.hexdigest()[:10] for name, digest in self._hashes.items()}


class Reseeded:
    """An agent in Python whose every move depends on the number that it was last given."""

    def reseed(self, number):
        self.number = number

    def choose(self, view):
        moves = view.legal_moves()
        return view.with_call(moves[self.number % len(moves)])


def pick(rng, observation, mask, blunders):
    """Mostly a card and the right call, so that games end; now and then an illegal action."""
    if rng.random() < blunders:
        return int(np.flatnonzero(mask == 0)[-1])
    moves = len(mask) // 2 if len(mask) > 100 else len(mask)  # Manual calls double the actions.
    actions = np.flatnonzero(mask[:moves])
    if actions[-1] > CHALLENGE and rng.random() < 0.9:
        actions = actions[actions > CHALLENGE]
    action = int(actions[int(rng.random() * len(actions))])
    due = action > CHALLENGE and observation[HAND_SIZE] == 2 / 8
    calls = mask[moves:].any() and due != (rng.random() < 0.05)
    return action + moves * int(calls)


def env_id(keywords):
    return f"wildsuit/{'Uno' if keywords['game'].startswith('uno') else 'CrazyEights'}-v0"


def single_env(blunders=0.0, **keywords):
    env, rng, seen = gymnasium.make(env_id(keywords), **keywords), random.Random(1), Digests()
    seen.add(actions=list(env.unwrapped.action_names))
    for episode in range(8):
        observation, info = env.reset(seed=None if episode else 11)
        terminated = False
        while not terminated:
            seen.add(observations=observation, masks=info["action_mask"])
            action = pick(rng, observation, info["action_mask"], blunders)
            observation, reward, terminated, truncated, info = env.step(action)
            assert not truncated
            seen.add(rewards=float(reward))
        seen.add(observations=observation, masks=info["action_mask"])
        seen.add(endings=[int(info[key]) for key in ENDING])
    return seen.as_dict()


def vector_env(blunders=0.0, seed=12, **keywords):
    envs, rng, seen = (
        gymnasium.make_vec(env_id(keywords), 5, **keywords),
        random.Random(2),
        Digests(),
    )
    observations, info = envs.reset(seed=seed)
    for _ in range(100):
        seen.add(observations=observations, masks=info["action_mask"])
        rows = zip(observations, info["action_mask"], strict=True)
        actions = np.array([pick(rng, *row, blunders) for row in rows])
        observations, rewards, terminated, truncated, info = envs.step(actions)
        assert not truncated.any()
        seen.add(rewards=rewards, terminated=terminated)
        if terminated.any():
            seen.add(endings=[info[key][terminated].tolist() for key in ENDING])
    return seen.as_dict()


def sb3_env(blunders=0.0, **keywords):
    envs = wildsuit.make_sb3_vec_env(env_id(keywords), 5, seed=13, **keywords)
    observations, rng, seen = envs.reset(), random.Random(3), Digests()
    for _ in range(100):
        masks = envs.action_masks()
        seen.add(observations=observations, masks=masks)
        rows = zip(observations, masks, strict=True)
        actions = np.array([pick(rng, *row, blunders) for row in rows])
        observations, rewards, done, infos = envs.step(actions)
        seen.add(rewards=rewards, done=done, masks=np.array([i["action_mask"] for i in infos]))
        for info in (infos[table] for table in np.flatnonzero(done)):
            assert not info["TimeLimit.truncated"]
            seen.add(endings=[int(info[key]) for key in ENDING])
            seen.add(observations=info["terminal_observation"])
            seen.add(episodes=(float(info["episode"]["r"]), int(info["episode"]["l"])))
    return seen.as_dict()


def pettingzoo(blunders=0.0, **keywords):
    env, rng, seen = wildsuit.pettingzoo_env(**keywords), random.Random(4), Digests()
    for episode in range(3):
        env.reset(seed=None if episode else 14)
        for agent in env.agent_iter():
            shown, reward, terminated, truncated, info = env.last()
            assert not truncated
            seen.add(agents=agent, rewards=float(reward))
            seen.add(observations=shown["observation"], masks=shown["action_mask"])
            seen.add(first_seat=env.observe("player_0")["observation"])
            if terminated:
                seen.add(endings=[int(info[key]) for key in ENDING])
            row = shown["observation"], shown["action_mask"]
            env.step(None if terminated else pick(rng, *row, blunders))
    return seen.as_dict()


def games(**keywords):
    """The scripted agents take turns with random moves, some of which get the call wrong."""
    rng, seen = random.Random(5), Digests()
    agents = [wildsuit.load_agent(name, seed=6) for name in ("random", "simple", "heuristic")]
    for seed in range(3):
        game = wildsuit.Game(seed=seed, **keywords)
        while not game.over:
            view, lot = game.view(game.to_move), int(rng.random() * 5)
            moves = view.legal_moves()
            seen.add(views=[getattr(view, name) for name in VIEW_FIELDS], legal_moves=moves)
            seen.add(observations=view.observation())
            move = moves[int(rng.random() * len(moves))]
            if lot == 4 and game.rules.uno_call and rng.random() < 0.1:
                move += " uno"
            game.play(agents[lot].choose(view) if lot < 3 else move)
        assert game.phase != "out-of-moves"
        seen.add(history=[[getattr(turn, name) for name in TURN_FIELDS] for turn in game.history])
        seen.add(dealt=list(game.dealt), reshuffles=[list(stock) for stock in game.reshuffles])
        seen.add(endings=(game.phase, game.winner, game.points))
        seen.add(rewards=(game.rewards(True), game.rewards(False)))
    return seen.as_dict()


def evaluation(agent, opponent, games=300, **keywords):
    result = wildsuit.evaluate(agent, opponent, games=games, seed=15, **keywords)
    figures = {name: getattr(result, name) for name in RESULT_FIELDS}
    figures["by_seat"] = [(seat.win_rate, seat.points) for seat in result.by_seat]
    figures["by_length"] = [(band.games, band.win_rate, band.points) for band in result.by_length]
    return {name: " ".join(f"{x:.7g}" for x in np.ravel(figures[name])) for name in figures}


def _playthroughs():
    scripted = ["random", "simple", "heuristic"]
    against_bots = {"make": single_env, "make_vec": vector_env, "sb3": sb3_env}
    every_env = against_bots | {"pettingzoo": pettingzoo}
    for number, (name, rules) in enumerate(HOUSE_RULES.items()):
        yield f"game/{name}", partial(games, **rules)
        yield f"pettingzoo/{name}", partial(pettingzoo, **rules)
        for shift, (kind, play) in enumerate(against_bots.items()):
            yield f"{kind}/{name}", partial(play, opponent=scripted[(number + shift) % 3], **rules)
        pair = scripted[number % 3], scripted[(number + 1) % 3]
        yield f"evaluate/{name}", partial(evaluation, *pair, **rules)

    options = {
        "win": {"reward": "win"},
        "skip-forced": {"skip_forced": True},
        "manual-call": {"call": "manual"},
        "manual-call-skip-forced": {"call": "manual", "skip_forced": True},
        "forfeits": {"blunders": 0.05},
        "forfeits-win": {"blunders": 0.05, "reward": "win", "skip_forced": True},
    }
    opponents = {
        "list": {"opponent": scripted},
        "python": {"opponent": Reseeded()},
        "mixed": {"opponent": ["simple", Reseeded(), "random"], "skip_forced": True},
        "last-seat": {"seat": 1},
    }
    for name in ("crazy-eights", "stacked-uno", "one-card-each"):
        rules = HOUSE_RULES[name]
        for kinds, variants in ((every_env, options), (against_bots, opponents)):
            for kind, play in kinds.items():
                for variant, keywords in variants.items():
                    yield f"{kind}/{name}/{variant}", partial(play, **rules, **keywords)
        yield f"make_vec/{name}/seed-list", partial(vector_env, seed=[5, 4, 3, 2, 1], **rules)
        for variant, pair in {
            "python": (Reseeded(), "heuristic"),
            "python-opponent": ("random", Reseeded()),
            "python-both": (Reseeded(), Reseeded()),
        }.items():
            yield f"evaluate/{name}/{variant}", partial(evaluation, *pair, games=12, **rules)
        validation = partial(evaluation, "heuristic", "random", stream="validation", **rules)
        yield f"evaluate/{name}/validation", validation


PLAYTHROUGHS = dict(_playthroughs())
