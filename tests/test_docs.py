"""The examples and the manual's code run as written, and its links and commands are sound."""

import re
import shlex
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from forked import Program
from markdown_it import MarkdownIt

from wildsuit.commands import parse
from wildsuit.commands.options import rules_from

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
# test_openspiel.py, test_trainers.py and test_text_agent.py run these, and check their answers.
ELSEWHERE = (
    "openspiel_cfr",
    "behaviour_cloning",
    "suit_network",
    "tianshou_ppo",
    "torchrl_ppo",
    "language_model",
)
EXAMPLES = [file for file in sorted(ROOT.glob("examples/*.py")) if file.stem not in ELSEWHERE]
SHELLS = ("sh", "bash", "shell", "console")
OUR_COMMAND = re.compile(
    r"(?:\w+=\S+ )*(?:\S*python\S* (?:-m )?|\S*/)?(?:wildsuit|(train|play)\.py)(?: (.*))?"
)


def blocks(page, *languages):
    tokens = MarkdownIt().parse(page.read_text("utf-8"))
    return [token for token in tokens if token.type == "fence" and token.info in languages]


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8").lower(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles}


def shell_commands(page):
    """Each simple command in the page's shell blocks, as a list of words."""
    for block in blocks(page, *SHELLS):
        for line in block.content.replace("\\\n", " ").splitlines():
            if block.info == "console" and not line.startswith("$ "):
                continue  # It is output.
            words = shlex.shlex(line.removeprefix("$ "), posix=True, punctuation_chars=True)
            words.whitespace_split = True
            command = []
            for word in words:
                if word.strip("|&;<>"):
                    command.append(word)
                else:
                    yield command
                    command = []
            yield command


def wildsuit_arguments(words):
    """What a command passes to `wildsuit`, or None if it runs something else."""
    if words[:1] == ["make"] and words[1] in ("train", "play"):
        flags = [word.removeprefix("ARGS=") for word in words if word.startswith("ARGS=")]
        return [words[1], *shlex.split(" ".join(flags))]
    if found := OUR_COMMAND.fullmatch(shlex.join(words)):
        return [*filter(None, [found[1]]), *shlex.split(found[2] or "")]
    return None


def run_script(script, folder):
    shutil.copytree(ROOT / "examples", folder / "examples")
    with Program([str(script)], folder) as program:
        status, said = program.finish()
    assert status == 0, said


def named(files):
    return [pytest.param(file, id=file.name) for file in files]


def runnable(files):
    """Those that call on OpenSpiel run with the extras' tests."""
    extra = pytest.mark.extras("pyspiel")
    calls = {file: "openspiel_game(" in file.read_text("utf-8") for file in files}
    return [pytest.param(file, id=file.name, marks=[extra] * calls[file]) for file in calls]


@pytest.mark.parametrize("example", runnable(EXAMPLES))
def test_the_example_runs(example, tmp_path):
    run_script(example.relative_to(ROOT), tmp_path)


@pytest.mark.parametrize("page", runnable(page for page in PAGES if blocks(page, "python")))
def test_the_python_blocks_of_a_page_run_as_one_script(page, tmp_path):
    script = ""
    for block in blocks(page, "python"):
        # Blank lines stand for the prose, so that a traceback has the page's line numbers.
        script += "\n" * (block.map[0] + 1 - script.count("\n")) + block.content
    (tmp_path / "page.py").write_text(script, "utf-8")
    run_script("page.py", tmp_path)


@pytest.mark.extras("nbclient")
def test_the_notebook_shows_a_game_and_learns(tmp_path):
    import nbclient
    import nbformat

    notebook = nbformat.read(ROOT / "examples/first_agent.ipynb", as_version=4)
    (sizes,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", []))
    sizes.source += "\nROUNDS, GAMES = 1, 500"
    notebook.cells.append(nbformat.v4.new_code_cell("assert curve[-1].points > curve[0].points"))
    nbclient.execute(notebook, cwd=tmp_path, timeout=None, startup_timeout=300)
    shown = [each.get("data", {}) for cell in notebook.cells for each in cell.get("outputs", [])]
    assert sum(each.get("text/html", "").startswith("<iframe") for each in shown) == 2
    assert any("image/png" in each for each in shown)


def test_every_command_in_the_manual_parses():
    targets = re.search(r"\.PHONY: (.*)", (ROOT / "Makefile").read_text())[1].split()
    checked = 0
    for words in (words for page in PAGES for words in shell_commands(page)):
        assert words[:1] != ["make"] or words[1] in targets, words
        if (arguments := wildsuit_arguments(words)) is not None:
            checked += 1
            with suppress(SystemExit):  # That is --help.
                args = parse(arguments)
                if hasattr(args, "rule") and not args.rules:
                    rules_from(args)
    assert checked


@pytest.mark.parametrize("page", named(PAGES))
def test_every_link_leads_to_a_file_and_its_heading(page):
    spans = [token.children or [] for token in MarkdownIt().parse(page.read_text("utf-8"))]
    links = [part.attrs.get("href") or part.attrs.get("src") for span in spans for part in span]
    for file, _, heading in (link.partition("#") for link in links if link and "://" not in link):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not heading or heading in anchors(target), f"{file}#{heading}"
