"""The web page and the notebook's display, as text and in headless Chromium."""

import json
import random
import re
import shutil

import pytest
from helpers import play, play_randomly, stacked

from wildsuit import Game, Record, position, review
from wildsuit.envs.page.build import Highlight, highlights_page

MARKUP = "</script><img src=x onerror=alert(1)><!--"
in_chromium = pytest.mark.extras("playwright")


def thrown_away():
    """Seat 0 could have gone out with the Jack and then the 5."""
    game = play(stacked("crazy-eights", ["JH 5H", "5S 9S"], "4H", "KD"), "5H", "5S", "draw", "9S")
    return Record(game, (MARKUP, "Bo & <b>"), f"{MARKUP} {{title}} \ud800")


def data_in(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page)[1])


def test_the_command_writes_one_page_beside_the_record(wildsuit, tmp_path):
    thrown_away().save(record := tmp_path / "game.json")
    assert wildsuit("replay", record, "--html")[:2] == (0, f"Wrote {tmp_path / 'game.html'}\n")
    page = (tmp_path / "game.html").read_text("utf-8")
    assert [each["seat"] for each in data_in(page)["reviews"]] == [0, 1]
    assert data_in(page)["names"][0] == MARKUP and "<img" not in page and "://" not in page
    assert wildsuit("replay", record, "--html", tmp_path / "bo.html", "--seat", 1)[0] == 0
    assert len(data_in((tmp_path / "bo.html").read_text("utf-8"))["reviews"]) == 1


@pytest.mark.parametrize(
    "flags, cause",
    [
        (["--html", "game.json"], "the command itself needs"),
        (["--html", "notes.txt"], "not a page by wildsuit"),
        (["--html", "missing/page.html"], "missing"),
        (["--html", "--seat", "2"], "--seat"),
        (["--html", "--review"], "not allowed"),
        (["--seat", "0"], "needs --review"),
        (["--try", "9"], "no move 9"),
        (["--try", "2", "--seat", "0"], "was not made by"),
    ],
)
def test_the_command_refuses_and_replaces_nothing(wildsuit, tmp_path, monkeypatch, flags, cause):
    monkeypatch.chdir(tmp_path)
    thrown_away().save("game.json")
    (tmp_path / "notes.txt").write_text("mine")
    status, _, error = wildsuit("replay", "game.json", *flags)
    assert status == 2 and cause in error
    assert Record.load("game.json") and (tmp_path / "notes.txt").read_text() == "mine"


def test_a_declined_offer_gets_no_step():
    game = play_randomly(Game("uno-party", seed=1, players=3, sets=True), random.Random(0), 80)
    steps, deck = data_in(Record(game).to_html())["steps"], game.rules.deck
    assert len(steps) == game.move_count + 1 <= len(game.history)
    assert [deck.cards[card].name for card in steps[-1]["hands"][2]] == game.hand(2)


def test_any_game_can_be_shown_in_a_notebook():
    typed = position(hand="4D 8S", top="4C", opponents=2).sample_game(seed=0)
    for shown in Game(seed=0), play(typed, "4D"), thrown_away():
        assert re.fullmatch(
            r'<iframe sandbox="allow-scripts" [^<>]*></iframe>', shown._repr_html_()
        )


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("it needs chromium on the PATH")
    with sync_playwright() as playwright:
        quiet = ["--disable-gpu", "--disable-quic"]  # Playwright turns background requests off.
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def opened(browser, tmp_path):
    """Open a document. It must make no other request, and cause no error or dialog."""
    troubles, pages = [], []

    def open_(document, width=1280, **options):
        (path := tmp_path / "page.html").write_text(document, "utf-8")
        pages.append(page := browser.new_page(viewport={"width": width, "height": 800}, **options))
        page.on("request", lambda asked: asked.url == path.as_uri() or troubles.append(asked.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda trouble: troubles.append(trouble))
        page.goto(path.as_uri())
        return page

    yield open_
    for page in pages:
        page.close()
    assert troubles == []


def hands_on(page):
    return [
        [card.get_attribute("aria-label") for card in seat.locator(".card").all()]
        for seat in page.locator(".seat").all()
    ]


@in_chromium
def test_keys_and_clicks_step_through_the_game_and_its_mistakes(opened):
    record = thrown_away()
    page = opened(record.to_html([review(record.game, seat) for seat in (0, 1)]))
    for position_ in record.replay():
        assert hands_on(page) == [position_.hand(0), position_.hand(1)]
        page.keyboard.press("ArrowRight")
    assert "Bo & <b> won 20 points." in page.inner_text("#told")
    page.keyboard.press("m")
    assert re.search(r"Blunder.*Better\s+J♥.*100.0%, proved", page.inner_text("#coach"), re.S)
    page.click("#next")
    assert page.inner_text("#place") == "After move 1 of 4"
    page.click("#mistakes button")
    assert page.inner_text("#place") == "The start"
    page.click("#graph")
    assert page.inner_text("#place") == "After move 2 of 4"

    assert page.locator("#graph circle").count() == 1
    page.click("#tabs button >> nth=1")
    assert page.locator("#graph circle").count() == 0
    page.click("#last")
    page.check("#conceal")
    assert hands_on(page) == [[None, None], []] and "K♦" not in page.inner_text("body")


@in_chromium
def test_a_highlight_opens_its_own_game_at_its_mistake(opened):
    later = stacked("crazy-eights", ["4D JH 5H", "4H 5S 9S"], "4C", "KD")
    highlights = []
    for game in thrown_away().game, play(later, "4D", "4H", "5H"):
        reviewed = review(game)
        moment = reviewed.mistakes[-1].to_dict() | {"kind": "card"}
        highlights.append(Highlight(game, (), reviewed, moment))
    page = opened(highlights_page(highlights, "a note"))
    assert page.inner_text("#place") == "The start"
    page.click("#highlights button >> nth=1")
    assert page.inner_text("#place") == "After move 2 of 3"
    assert hands_on(page) == [["5H", "JH"], ["5S", "9S"]] and "Better" in page.inner_text("#coach")


@in_chromium
def test_names_and_notes_stay_text(opened):
    record = thrown_away()
    page = opened(record.to_html([review(record.game, 1, names=record.names)]))
    page.keyboard.press("ArrowRight")
    for place in ("#note", ".name >> nth=0", "#told", "#log", "#coach"):
        assert MARKUP in page.text_content(place)
    assert page.locator("img, b").count() == 0


@in_chromium
def test_a_large_game_fits_a_phone_and_answers_to_taps(opened):
    game = play_randomly(Game("uno", seed=0, players=6, hand_size=20, decks=2), random.Random(0), 9)
    record = Record(game, ("W" * 300, *"BCDEF"), "n" * 500)
    page = opened(record.to_html(), width=360, has_touch=True, is_mobile=True)
    page.tap("#next")
    assert page.inner_text("#place") == "After move 1 of 9"
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    boxes = [card.bounding_box() for card in page.locator(".slot:last-child .card").all()]
    assert all(box["x"] + box["width"] <= 360 for box in boxes)


@in_chromium
def test_a_notebook_can_step_through_a_record(opened):
    frame = opened(f"<!doctype html>{thrown_away()._repr_html_()}").frame_locator("iframe")
    frame.locator("#next").click()
    assert hands_on(frame) == [["JH"], ["5S", "9S"]]
    assert frame.locator("#review").is_hidden()
