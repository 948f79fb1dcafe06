"""`wildsuit eval`, `tournament`, `exploit` and `sweep`, as a user runs them."""

import io
import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from wildsuit import __version__, evaluate
from wildsuit.commands import main

TINY = "--steps 1 --set tables=16 --set width=8 --games 10"
QUICK = {
    "eval": "eval AGENT simple --games 10",
    "tournament": "tournament AGENT simple random --games 10",
    "exploit": f"exploit AGENT {TINY}",
    "sweep": f"sweep --against AGENT --seeds 1 {TINY}",
}
# A bad flag that got through would start hours of work.
ENDLESS = {
    "eval": "eval simple random --games 1000000000",
    "tournament": "tournament simple random --games 1000000000",
    "exploit": "exploit simple --minutes 600",
    "sweep": "sweep --minutes 600",
}
BAD_FOR_ALL = {
    "--games 0": "games must be",
    "--games 1000000001": "games must be",
    "--games many": "--games",
    "--workers 0": "workers must be",
    "--workers 257": "workers must be",
    "--seed -1": "--seed",
    "--game poker": "unknown game",
    "--players 11": "players must be",
    "--rule stackin=true": "did you mean",
    "--rules missing.toml": "missing.toml",
    "--ray ''": "a Ray address is",
    "--ray local": "a Ray address is",
    "--ray :6379": "a Ray address is",
    "--ray 127.0.0.1:99999": "a Ray address is",
    "--ray '[:1'": "a Ray address is",
    "--ray '' --workers 1": "not allowed with",
    "--jsn": "unrecognized",
}
BAD_FOR_TRAINING = {
    "--minutes 0": "minutes must be",
    "--minutes nan": "minutes must be",
    "--steps 5": "not allowed with",
    "--reward fame": "unknown reward",
    "--set width": "NAME=VALUE",
    "--set widht=8": "did you mean 'width'",
    "--set width=": "width must be",
    "--set width=8 --set Width=9": "twice",
    "--set seed=1": "argument of its own",
    "--set device=abacus": "no device",
    "--out ''": "must name a folder",
    "--out file": "file",
    "--out file/below": "file",
    "--out full": "not empty",
}
BAD_OUTPUT = {
    "missing/t.png": "No such file",
    "full": "not a file",
    "new/": "not a file",
    "file/t.png": "Not a directory",
    "''": "an empty name",
}
BAD = [
    *[
        (f"{line} {flag}", cause)
        for line in ENDLESS.values()
        for flag, cause in BAD_FOR_ALL.items()
    ],
    *[
        (f"{ENDLESS[command]} {flag}", cause)
        for command in ("exploit", "sweep")
        for flag, cause in BAD_FOR_TRAINING.items()
    ],
    *[
        (f"{ENDLESS[command]} {flag} {path}", cause)
        for command, flag in [
            ("tournament", "--csv"),
            ("tournament", "--picture"),
            ("tournament", "--games-csv"),
            ("eval", "--games-csv"),
            ("sweep", "--csv"),
            ("sweep", "--curves-csv"),
            ("sweep", "--picture"),
        ]
        for path, cause in BAD_OUTPUT.items()
    ],
    *[
        (line.replace("AGENT", agent), cause)
        for line in QUICK.values()
        for agent, cause in {
            "heurstic": "did you mean",
            "missing.safetensors": "no such file",
            "file": "file: ",
            "nowhere:Agent": "No module named",
            "arena_agents:Nobody": "has no Nobody",
            "arena_agents:Quitter": "is saved: wildsuit replay",
        }.items()
    ],
    ("eval simple", "required"),
    ("eval simple random heuristic", "this table has 1, not 2"),
    ("eval simple random --to 0", "target must be"),
    ("tournament simple random --to 1000001", "target must be"),
    (f"{ENDLESS['eval']} --games-csv games.csv", "at most 2,000,000 games"),
    ("tournament simple", "number of agents"),
    (f"{ENDLESS['tournament']} --picture t.bmp", "must end in"),
    (f"{ENDLESS['tournament']} --picture t.png --csv ./t.png", "the same file"),
    ("exploit self", "no agent to exploit"),
    ("exploit simple --steps 0", "steps must be"),
    ("exploit simple --start-from missing", "missing"),
    ("exploit simple --start-from file", "file: "),
    ("exploit simple --start-from trained --set width=300", "does not fit"),
    ("sweep --to 0", "target must be"),
    ("sweep --resume full --to 50", "leave out --to"),
    ("sweep --seeds 0", "seeds must be"),
    ("sweep --seeds 501 --set width=8,9", "at most 1,000 runs"),
    ("sweep --set width=8,0", "width must be"),
    ("sweep --set width=8,8", "a value twice"),
    ("sweep --set opponent=simple,nobody", "unknown agent"),
    ("sweep --set opponent=3", "not an agent"),
    ("sweep --set start_from=3", "start_from must be"),
    ("sweep --set reward=win --reward points", "twice"),
    ("sweep --opponent nobody", "unknown agent"),
    ("sweep --resume missing", "No such file"),
    ("sweep --resume full --out other", "not allowed with"),
    ("sweep --resume full --games 10000 --game uno", "leave out --games, the game"),
]


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))


def wildsuit(line, agent="heuristic"):
    return main([agent if word == "AGENT" else word for word in shlex.split(line)])


def marked(line, cause):
    """Without Ray, any address is refused for that reason."""
    needs_ray = cause == "a Ray address is"
    return pytest.param(line, cause, marks=[pytest.mark.extras("ray")] * needs_ray)


@pytest.mark.parametrize(("line", "cause"), [marked(*case) for case in BAD])
def test_bad_input_gets_one_message_and_leaves_nothing(line, cause, capsys):
    Path("file").write_text("not a bot")
    Path("full").mkdir()
    Path("full", "notes.txt").touch()
    assert wildsuit(line) == 2
    out, err = capsys.readouterr()
    assert out == "" and err.startswith("wildsuit: ") and err.count("\n") == 1 and cause in err
    assert not Path("runs").exists() and os.listdir("full") == ["notes.txt"]  # noqa: PTH208


def test_eval_prints_the_result_of_evaluate(capsys):
    result = evaluate("heuristic", "simple", "uno", players=3, stacking=True, games=300, seed=4)
    line = "eval heuristic simple --game uno --players 3 --rule stacking=true --games 300 --seed 4"
    assert wildsuit(f"{line} --workers 2 --json") == 0
    assert capsys.readouterr().out == json.dumps(result.as_dict(), indent=2) + "\n"
    assert wildsuit(line) == 0
    out = capsys.readouterr().out
    assert f"{result.win_rate:.1%} ({result.win_rate_ci[0]:.1%} to" in out
    assert "from seat 2" in out and "of 20 to 29 moves" in out


def test_eval_takes_a_line_up_and_a_target_and_saves_each_match(capsys):
    terms = {"players": 4, "teams": True, "target": 100, "games": 20, "seed": 4, "adjust": True}
    result = evaluate("heuristic", ["simple", "random"], **terms)
    line = "eval heuristic simple random --players 4 --rule teams=true --to 100 --games 20 --seed 4"
    line += " --adjust"
    assert wildsuit(f"{line} --json --games-csv games.csv") == 0
    assert capsys.readouterr().out == json.dumps(result.as_dict(), indent=2) + "\n"
    assert len(Path("games.csv").read_text().splitlines()) == 21
    assert wildsuit(line) == 0
    out = capsys.readouterr().out
    assert "20 matches to 100" in out and "from seats 1 and 3" in out and "50.0% is even" in out
    assert "game" not in out.casefold() and f"Adjusted  {result.adjusted_win_rate:.1%}" in out
    assert wildsuit(f"{line} --partner simple") == 0
    assert capsys.readouterr().out.startswith("heuristic with simple v simple, random")


@pytest.mark.usefixtures("no_pictures")
@pytest.mark.parametrize("command", QUICK)
def test_an_agent_needs_only_choose_batch_and_json_names_the_version(command, capsys):
    assert wildsuit(f"{QUICK[command]} --json --workers 2", "arena_agents:InBatches") == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["complete"] and printed["wildsuit_version"] == __version__


@pytest.mark.usefixtures("no_pictures")
@pytest.mark.parametrize("command", QUICK)
def test_json_stays_clean_when_an_agent_prints(command, capsys):
    assert wildsuit(f"{QUICK[command]} --json", "arena_agents:Chatty") == 0
    out, err = capsys.readouterr()
    assert json.loads(out, parse_constant=pytest.fail)["complete"] and "thinking" in err


@pytest.mark.parametrize("command", QUICK)
def test_names_stay_text_in_tables_whatever_the_encoding(command, monkeypatch):
    Path("[red]é\x1b:smile:.py").write_text("from arena_agents import FirstMove")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii"))
    assert wildsuit(QUICK[command], "[red]é\x1b:smile:.py:FirstMove") == 0
    assert rb"[red]\xe9\x1b:smile:.py:FirstMove" in sys.stdout.buffer.getvalue()


def test_a_tournament_writes_its_files_and_shows_every_column(capsys):
    assert (
        wildsuit(f"tournament {'simple ' * 8} random --games 2000 --csv t.csv --picture t.pdf") == 0
    )
    assert capsys.readouterr().out.count("%") == 9 * 8 + 2  # And two in the headings.
    assert Path("t.csv").read_text().splitlines()[-1].startswith("9,random,-")
    assert Path("t.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.usefixtures("no_pictures")
def test_each_sweep_gets_a_new_folder_and_resume_shows_it_again(capsys):
    for _ in range(2):
        assert wildsuit(f"{QUICK['sweep']} --set reward=win,points --json") == 0
        printed = json.loads(capsys.readouterr().out)
    assert printed["folder"] == str(Path("runs", "sweep-2")) and len(printed["settings"]) == 2
    assert wildsuit("sweep --resume runs/sweep-2 --json --csv runs.csv") == 0
    assert json.loads(capsys.readouterr().out) == printed
    assert len(Path("runs.csv").read_text().splitlines()) == 3


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
@pytest.mark.parametrize("line", ["eval expert simple", "tournament arena_agents:Seeded simple"])
def test_long_work_shows_progress_and_ctrl_c_gives_the_results_so_far(line):
    program = (
        "import sys;"
        "from wildsuit.commands import main, progress; progress._SECONDS_A_LINE = 0.1;"
        "status = main(); assert not {'ray', 'torch'} & set(sys.modules); sys.exit(status)"
    )
    words = [sys.executable, "-c", program, *line.split(), "--games=1000000000", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [*words, "--workers=2"], cwd=Path(__file__).parents[1], **pipes
    ) as process:
        try:
            assert any("000 games" in shown and " 0 of" not in shown for shown in process.stderr)
            process.send_signal(signal.SIGINT)
            out, err = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 130 and "Traceback" not in err
    result = json.loads(out)
    assert result["games"] > 0 and not result["complete"]
