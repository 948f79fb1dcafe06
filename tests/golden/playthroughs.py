"""Seeded play through the public interface, boiled down to one digest for each thing seen.

data/playthroughs.json comes from commit e10e8bd, and a failing test is never a reason to write it
again from newer code. To add a case, unpack that commit and run, in its folder:

    PYTHONPATH=. python PATH/TO/tests/golden/playthroughs.py

Only named fields and info keys are read, so that new ones change nothing.
"""

import hashlib
import json
import random
from collections import defaultdict
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np

import wildsuit

DIGESTS = Path(__file__).with_name("data") / "playthroughs.json"
HOUSE_RULES = {
    "crazy-eights": {"game": "crazy-eights"},
    "uno": {"game": "uno"},
    "five-at-crazy-eights": {"game": "crazy-eights", "players": 5},
    "three-at-classic": {"game": "crazy-eights-classic", "players": 3},
    "ten-at-uno": {"game": "uno", "players": 10},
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
    "tiny": {"game": "crazy-eights-tiny"},
    "pesten": {"game": "pesten", "players": 3},
    "switch": {"game": "switch", "sets": True, "last_card": "no-wild", "start_card": "acts"},
    "teams": {"game": "uno", "players": 4, "teams": True, "stacking": "higher"},
    "caught": {"game": "uno", "players": 3, "uno_call": "caught", "start_card": "acts"},
    "silent-party": {"game": "uno-party", "players": 3, "uno_call": False, "max_moves": 150},
    "short-deck": {"game": "crazy-eights", "ranks": "7 8 9 10 J Q K A", "wild": "J", "jokers": 1},
}
# Each rests on one ruling, which no other case meets. Their digests are from after those rulings.
RULINGS = {
    "challenges": {"game": "uno-official", "players": 3, "hand_size": 4},
    "fines-on-swaps": {"game": "uno-party", "players": 3, "hand_size": 3, "max_moves": 150},
    "wild-on-wild": {"game": "mau-mau"},
}
TURN_FIELDS = (
    "seat move called miscalled fined victim dealt pending skipped reversed reshuffled next_seat "
    "text"
).split()
VIEW_FIELDS = (
    "seat hand phase to_move winner top suit direction stock_size hand_sizes discards "
    "discard_size pending_penalty move_count known_cards tally"
).split()
RESULT_FIELDS = "games moves no_winner win_rate win_rate_ci points points_ci".split()
ENDING = ("points", "won", "illegal")
CHALLENGE = 2  # The last action that is not a card.
HAND = slice(54)  # Its columns, in every kind of observation.


class Digests:
    def __init__(self):
        self._hashes = defaultdict(hashlib.sha256)

    def add(self, **things):
        for name, thing in things.items():
            if isinstance(thing, dict):
                self.add(**{f"{name}.{part}": thing[part] for part in sorted(thing)})
            elif isinstance(thing, np.ndarray):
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
    moves = len(mask) if len(mask) % 2 else len(mask) // 2  # Manual calls double an odd number.
    actions = np.flatnonzero(mask[:moves])
    if actions[-1] > CHALLENGE and rng.random() < 0.9:
        actions = actions[actions > CHALLENGE]
    action = int(actions[int(rng.random() * len(actions))])
    row = observation["summary"] if isinstance(observation, dict) else observation
    due = action > CHALLENGE and row[HAND].sum() == 2
    calls = mask[moves:].any() and due != (rng.random() < 0.05)
    return action + moves * int(calls)


def pick_all(rng, observations, masks, blunders):
    rows = observations["summary"] if isinstance(observations, dict) else observations
    return np.array([pick(rng, *row, blunders) for row in zip(rows, masks, strict=True)])


def env_id(keywords):
    return f"wildsuit/{'Uno' if keywords['game'].startswith('uno') else 'CrazyEights'}-v1"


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
            seen.add(rewards=float(reward), truncated=bool(truncated), opponents=info["opponent"])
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
        actions = pick_all(rng, observations, info["action_mask"], blunders)
        observations, rewards, terminated, truncated, info = envs.step(actions)
        seen.add(rewards=rewards, terminated=terminated, truncated=truncated)
        if terminated.any():
            seen.add(endings=[info[key][terminated].tolist() for key in ENDING])
    return seen.as_dict()


def sb3_env(blunders=0.0, **keywords):
    envs = wildsuit.make_sb3_vec_env(env_id(keywords), 5, seed=13, **keywords)
    observations, rng, seen = envs.reset(), random.Random(3), Digests()
    for _ in range(100):
        masks = envs.action_masks()
        seen.add(observations=observations, masks=masks)
        observations, rewards, done, infos = envs.step(pick_all(rng, observations, masks, blunders))
        seen.add(rewards=rewards, done=done, masks=np.array([i["action_mask"] for i in infos]))
        for info in (infos[table] for table in np.flatnonzero(done)):
            assert not info["TimeLimit.truncated"]
            seen.add(endings=[int(info[key]) for key in ENDING])
            seen.add(observations=info["terminal_observation"])
            seen.add(episodes=(float(info["episode"]["r"]), int(info["episode"]["l"])))
    return seen.as_dict()


def tables(blunders=0.0, **keywords):
    envs, rng, seen = wildsuit.make_tables(tables=5, **keywords), random.Random(7), Digests()
    turns = envs.reset(seed=16)
    for _ in range(100):
        seen.add(observations=turns.observations, masks=turns.masks, state=envs.state())
        seen.add(seats=turns.seats, slots=turns.slots, first=turns.first, keys=turns.keys)
        turns = envs.step(pick_all(rng, turns.observations, turns.masks, blunders))
        seen.add(rewards=turns.rewards, done=turns.done, illegal=turns.illegal)
    return seen.as_dict()


def pettingzoo(blunders=0.0, observation="summary", **keywords):
    env = wildsuit.pettingzoo_env(observation=observation, **keywords)
    rng, seen = random.Random(4), Digests()
    for episode in range(2):
        env.reset(seed=None if episode else 14)
        for agent in env.agent_iter():
            shown, reward, terminated, truncated, info = env.last()
            seen.add(agents=agent, rewards=float(reward), truncated=truncated)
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
    for seed in range(2):
        game = wildsuit.Game(seed=seed, **keywords)
        while not game.over:
            view, lot = game.view(game.to_move), int(rng.random() * 5)
            moves = view.legal_moves()
            seen.add(views=[getattr(view, name) for name in VIEW_FIELDS], legal_moves=moves)
            seen.add(**{kind: view.observation(kind) for kind in ("summary", "history", "v0")})
            move = moves[int(rng.random() * len(moves))]
            if lot == 4 and game.rules.uno_call and rng.random() < 0.1:
                move += " uno"
            game.play(agents[lot].choose(view) if lot < 3 else move)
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
    every_seat = {"make_tables": tables, "pettingzoo": pettingzoo}

    def in_turn(kinds, number):
        """All environments share one batch, so each case takes the next of them."""
        return list(kinds.items())[number % len(kinds)]

    for number, (name, rules) in enumerate((HOUSE_RULES | RULINGS).items()):
        agent, opponent = scripted[number % 3], scripted[(number + 1) % 3]
        yield f"{name}/game", partial(games, **rules)
        yield f"{name}/evaluate", partial(evaluation, agent, opponent, **rules)
        kind, play = in_turn(against_bots, number // 3)
        yield f"{name}/{kind}", partial(play, opponent=opponent, **rules)
        kind, play = in_turn(every_seat, number)
        yield f"{name}/{kind}", partial(play, **rules)

    options = {
        "compact": {"observation": "compact", "reward": "win"},
        "history": {"observation": "history", "skip_forced": True},
        "manual-call": {"call": "manual"},
        "manual-call-skip-forced": {"call": "manual", "skip_forced": True},
        "forfeits": {"blunders": 0.05},
        "forfeits-win": {"blunders": 0.05, "reward": "win", "skip_forced": True},
        "random-for-illegal": {"blunders": 0.05, "illegal": "random"},
        "match": {"target": 40, "lead": "winner", "hand_size": 2},
    }
    opponents = {
        "list": {"opponent": scripted},
        "python": {"opponent": Reseeded()},
        "mixed": {"opponent": ["simple", Reseeded(), "random"], "skip_forced": True},
        "last-seat": {"seat": 1, "observation": "v0"},
    }
    names = ("crazy-eights", "stacked-uno", "one-card-each")
    for kinds, variants in ((against_bots | every_seat, options), (against_bots, opponents)):
        for number, (kind, play) in enumerate(kinds.items()):
            for shift, (variant, keywords) in enumerate(variants.items()):
                name = names[(number + shift) % 3]
                yield f"{name}/{kind}/{variant}", partial(play, **HOUSE_RULES[name] | keywords)

    uno, teams = HOUSE_RULES["uno"], HOUSE_RULES["teams"]
    mix = [wildsuit.make_rules(**HOUSE_RULES[name]) for name in ("uno", "teams", "caught")]
    yield "mix/make_tables", partial(tables, game=mix)
    yield "uno/make_vec/seed-list", partial(vector_env, seed=[5, 4, 3, 2, 1], **uno)
    yield "teams/make_vec/partner", partial(vector_env, partner="random", **teams)
    measure = partial(evaluation, "heuristic", "random")
    yield "uno/evaluate/validation", partial(measure, stream="validation", **uno)
    yield "uno/evaluate/match", partial(measure, games=40, target=200, lead="rotate", **uno)
    yield "teams/evaluate/match", partial(measure, games=40, target=200, **teams)
    field = ["simple", "random"]
    yield "caught/evaluate/list", partial(evaluation, "heuristic", field, **HOUSE_RULES["caught"])
    # The only cases with an agent in Python in the arena.
    for variant, pair in {
        "agent": (Reseeded(), "heuristic"),
        "opponent": ("random", Reseeded()),
    }.items():
        yield f"python-in-the-arena/{variant}", partial(evaluation, *pair, games=12, **uno)


PLAYTHROUGHS = dict(_playthroughs())

if __name__ == "__main__":
    print(f"Running {Path(wildsuit.__file__).parent}")
    lines = [f"{json.dumps(name)}: {json.dumps(play())}" for name, play in PLAYTHROUGHS.items()]
    DIGESTS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
