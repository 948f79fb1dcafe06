import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from helpers import ROOT, play, random_move, random_rules, stacked

import wildsuit
from wildsuit import AgentFailure, Game, IllegalMove, TextAgent, evaluate, position
from wildsuit.commands.progress import progress_bar
from wildsuit.envs.agent_api.agent import may_remember
from wildsuit.envs.agent_api.replies import move_in

UNO = "red-1 red-5 red-draw2 green-1 blue-7 blue-9 wild draw4", "red-7", "uno"
EIGHTS = "AS AH 5H 8H 8S 10D QH", "10S", "crazy-eights"
ACES = "AS AH 5H 8H 10H QH", "2H", "crazy-eights"


def view_of(hand, top, game):
    return position(game, hand=hand, top=top, opponents=3, draw_freely=True)


def first_legal(prompts):
    return [
        f"I play **{p.split('Legal moves: ')[1].splitlines()[0].split(',')[0]}**." for p in prompts
    ]


def mumbler(prompts):
    """Of use for about two moves in three, and no better when it is asked again."""
    tables = (prompt.rpartition("\n\n")[0] for prompt in prompts)
    return [r if len(t) % 3 else "Hmm." for t, r in zip(tables, first_legal(prompts), strict=True)]


def failing_above(most):
    def ask(prompts):
        if len(prompts) > most:
            raise ConnectionError("the server went away")
        return mumbler(prompts)

    return ask


def mumbling():
    return TextAgent(mumbler)


def failing():
    return TextAgent(failing_above(2))  # So in the games that follow the first two.


@pytest.mark.parametrize(
    ("table", "reply", "move"),
    [
        (UNO, "\ufeffRED 5\r\n", "red-5"),
        (UNO, "I'll go with **Red** `5`, on top of the red 7.", "red-5"),
        (UNO, "1. red 1\n2. blue 7\n\nI prefer the red five, as the wild can wait.", "red-5"),
        (UNO, "wild, choosing blue", "wild:blue"),
        (UNO, "I have no yellow, so a Wild card, and I change the colour to green", "wild:green"),
        (UNO, 'Not blue 7: {"card": "wild draw 4", "color": "red"}', "draw4:red"),
        (UNO, "wild: yellow. That keeps blue 9.", "wild:yellow"),
        (UNO, "I could play red 5, but I draw", "draw"),
        (UNO, "Red draw two makes them draw 2 cards... so red +2", "red-draw2"),
        (UNO, "blue-7 and UNO! Then I have one red cards", "blue-7"),
        (UNO, "red 5, blue 7", "blue-7"),
        (UNO, "blah " * 5000 + "red 5", "red-5"),
        (EIGHTS, "The eight of spades, naming hearts", "8S:H"),
        (EIGHTS, "10♦\ufe0f as it matches", "10D"),
        (EIGHTS, "as", "AS"),
        (EIGHTS, "Move: AS", "AS"),
        (ACES, "Ah, qh. I had a heart, and it's at its height", "QH"),
        (UNO, "I play wild because I have no yellow", "wild must name a colour"),
        (UNO, "I play my draw 2", "names no move"),
        (UNO, "blue 9", "blue-9 does not match"),
        (UNO, "", "names no move"),
        (UNO, "7", "names no move"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_the_last_legal_move_in_a_reply_counts(table, reply, move):
    view = view_of(*table)
    if move in view.legal_moves():
        assert move_in(view, reply)[0] == view.read_move(move)[0]
    else:
        with pytest.raises(IllegalMove, match=move):
            move_in(view, reply)


def test_every_legal_move_is_found_as_the_prompt_spells_it():
    rng = random.Random(1)
    for seed in range(30):
        game = Game(random_rules(rng), seed=seed)
        while not game.over and game.move_count < 20:
            view, move = game.view(game.to_move), random_move(game, rng)
            assert move_in(view, f"Well, {move} it is.") == view.read_move(move)
            game.play(move)
    swap = play(stacked("uno", ["r7 r1 r2"] + ["b1 b2 b3"] * 2, "r5", seven_zero=True), "r7")
    assert TextAgent(lambda _: ["I swap hands with Seat 2."]).choose(swap.view(0)) == "swap:2"


def test_an_unusable_reply_gets_one_more_try_with_the_reason_and_then_a_random_move():
    view, asked, replies = view_of(*UNO), [], iter(["blue 9", "red 5"])
    agent = TextAgent(lambda prompts: asked.extend(prompts) or [next(replies, "no")])
    assert agent.choose(view) == "red-5" and (agent.replies, agent.unusable) == (2, 1)
    assert all("You are playing UNO" in each and view.to_text() in each for each in asked)
    assert "blue-9 does not match" in asked[1]
    moves = [agent.reseed(key) or agent.choose(view) for key in [*range(20), 7]]
    assert set(moves) == set(view.legal_moves()) and moves[-1] == moves[7]
    assert (agent.replies, agent.unusable) == (44, 43)


def test_a_forced_move_is_not_asked_for_and_gets_the_call():
    view = position("uno", hand="red-1 blue-2", top="red-7", opponents=3)
    assert TextAgent(failing_above(0)).choose(view) == "red-1 uno"


@pytest.mark.parametrize("replies", ["red 5", None, [], [None], ["a", "b"], {"a": 1}])
def test_the_wrong_number_or_type_of_replies_is_refused(replies):
    with pytest.raises(ValueError, match="ask must return a list with one string for each prompt"):
        TextAgent(lambda _: replies).choose(view_of(*UNO))


def test_prompts_come_in_batches_that_grow_and_share_no_deal():
    sizes = []
    agent = TextAgent(lambda p: sizes.append(len(p)) or first_legal(p), batch_size=6)
    result = evaluate(agent, "simple", "uno", games=16, seed=0, keep_games=True)
    assert sizes[0] <= 2 and max(sizes) == 6 and len(set(result.each_game["deal"])) == 16
    assert result.random_moves["TextAgent"].asked == agent.replies == sum(sizes)
    assert agent.unusable == 0 and may_remember(agent)


def test_each_match_counts_its_own_random_moves_even_on_threads():
    def match(agent):
        return evaluate(agent, "simple", games=6, seed=0, workers=2)

    alone = match(agent := mumbling())
    moves = alone.random_moves["TextAgent"]
    assert 0 < moves.share == moves.random / moves.asked < 1
    assert (agent.replies, agent.unusable) == (moves.asked + moves.random, 2 * moves.random)
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(match, [agent, agent])) == [alone, alone]
    both = evaluate(TextAgent(first_legal), agent, games=2, seed=0).random_moves
    assert both["TextAgent"].random == 0 < both["TextAgent (2)"].random


def test_an_error_from_ask_keeps_the_first_deals_whatever_their_length():
    with pytest.raises(AgentFailure, match="the server went away") as caught:
        evaluate(TextAgent(failing_above(6)), "simple", games=1000, seed=0, keep_games=True)
    kept = caught.value.result
    same = evaluate(mumbling(), "simple", games=kept.games, seed=0, keep_games=True)
    assert not kept.complete and kept.each_game.tolist() == same.each_game.tolist()
    assert kept.random_moves == same.random_moves


@pytest.mark.parametrize(
    "command", ["eval X simple", "tournament X simple", "diagnose X", "score X --task uno"]
)
def test_every_report_has_the_share_of_random_moves_even_after_an_error(wildsuit, command):
    name = f"{__file__}:failing"
    words = [name if word == "X" else word for word in command.split()]
    status, out, err = wildsuit(*words, "--seed", 0, "--json")
    report = json.loads(out)
    assert status == 2 and "the server went away" in err and not report["complete"]
    assert 0 < (share := report["random_moves"][name]["share"]) < 1
    assert f"no usable reply for {share:.1%} of its moves" in wildsuit(*words, "--seed", 0)[1]


def test_the_time_left_follows_the_pace_however_slow(monkeypatch, capsys):
    clock = [0]
    monkeypatch.setattr("wildsuit.commands.progress.time.monotonic", lambda: clock[0])
    with progress_bar() as bar:
        for clock[0], games in (100, 10), (700, 20):
            bar.count("games")(games, 100)
    assert capsys.readouterr().err.endswith("20 of 100 games, 1:20:00 left\n")


@pytest.mark.extras("openai")
def test_the_example_plays_through_a_server(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append((self.path, request["model"]))
            (reply,) = first_legal([request["messages"][0]["content"]])
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": reply}}]}).encode())

    requests, example = [], f"{ROOT}/examples/language_model.py:server"
    monkeypatch.setenv("MODEL", "mine")
    monkeypatch.setenv("OPENAI_API_KEY", "")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    with pytest.raises(ValueError, match="set the environment variable OPENAI_BASE_URL"):
        wildsuit.load_agent(example)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        result = evaluate(agent := wildsuit.load_agent(example), "simple", "uno", games=4, seed=0)
        server.shutdown()
    assert requests == [("/v1/chat/completions", "mine")] * agent.replies
    assert result.random_moves["mine"].asked == agent.replies > 0 == agent.unusable
