"""wildsuit-1 is frozen. If a golden value here moves, undo the change or make a `wildsuit-2`."""

import hashlib
import json

import gymnasium
import pytest

import wildsuit
from wildsuit.agents.arena.evaluate import enter, terms_for
from wildsuit.agents.suite.tasks import FILE, TASKS
from wildsuit.agents.suite.trial import Trial
from wildsuit.envs.rules import RULES
from wildsuit.envs.rules.rulebook import rulebook

FROZEN = "37eb4de4f3a59428"
# Of `heuristic` with seed 0, at a hundredth of the games: the measure, and the games played.
PLAYED = {
    "crazy-eights": (0.5667, 60),
    "uno": (0.5303, 66),
    "official": (0.3889, 18),
    "points": (-0.7273, 264),
    "partners": (0.4979, 468),
    "match": (0.4167, 12),
    "new-rules": (0.5333, 120),
}


def test_the_rules_pools_mixes_games_and_ends_are_those_that_were_frozen():
    frozen = json.loads(FILE.read_text("utf-8"))
    assert hashlib.sha256(json.dumps(frozen).encode()).hexdigest()[:16] == FROZEN
    assert tuple(frozen) == TASKS
    for name, task in frozen.items():
        # A rule that is added later is missing here, so its default must be today's play.
        held = wildsuit.benchmark_task(name).training_rules[0].as_dict()
        assert {rule: held[rule] for rule in task["rules"]} == task["rules"]
        assert all(held[rule] == RULES[rule].default for rule in held.keys() - task["rules"].keys())


def test_a_seed_plays_the_games_that_it_played_when_the_suite_was_frozen():
    card = wildsuit.score("heuristic", TASKS[:-1], seed=0, effort=0.01)
    assert {name: (round(t.value, 4), t.games) for name, t in card.tasks.items()} == PLAYED


def test_no_mix_that_scores_is_trained_or_validated_on():
    task = wildsuit.benchmark_task("new-rules")
    validation = Trial.validation(task, enter("random", task.rules[0]), 1, 0)
    seen = [*task.keywords["game"], *(match.pairing.terms.rules for match in validation.matches)]
    scored, trained = ({int(rulebook(r)[0]["play_key"]) for r in mix} for mix in (task.rules, seen))
    assert len(scored) == 20 and len(trained) == 100 and not scored & trained


def test_every_match_has_deals_that_no_other_match_or_use_has():
    streams = []
    for task in map(wildsuit.benchmark_task, TASKS):
        agent = enter("random", task.rules[0])
        trials = (
            Trial(task, agent, 1, 0),
            Trial(task, agent, 1, 1),
            Trial.validation(task, agent, 1, 0),
        )
        streams += [match.pairing.terms.deal_stream for each in trials for match in each.matches]
    streams += [
        terms_for(task.rules[0], 0, 1, stream=s).deal_stream for s in ("match", "validation")
    ]
    assert len(set(streams)) == len(streams)


@pytest.mark.parametrize("name", TASKS)
def test_the_keywords_make_the_task(name):
    task = wildsuit.benchmark_task(name)
    env = gymnasium.make_vec(task.env_id, 2, **task.keywords).unwrapped
    env.reset(seed=0)
    assert tuple(env.batch.mix) == task.training_rules
    assert (tuple(env.opponent), tuple(env.partner or ())) == (task.opponents, task.partners)
    assert env.batch.setup["target"] == (500 if name == "match" else 0)
    assert env.batch.setup["for_wins"] == (name != "points")
