"""The web page and the notebook's display, as text and in headless Chromium."""

import json
import random
import re
import shutil
from dataclasses import replace

import pytest
from helpers import play, play_randomly, stacked

from wildsuit import Game, Record, position, review
from wildsuit.agents.search.review import Moment, Rated, Review, moves_of
from wildsuit.envs.narration.players import shown_names
from wildsuit.envs.page.build import Highlight, highlights_page

MARKUP = "</script><img src=x onerror=alert(1)><!--"
PHONE, DESKTOP = 390, 1280
in_chromium = pytest.mark.extras("playwright")
at_both_widths = pytest.mark.parametrize("width", [PHONE, DESKTOP])


def thrown_away():
    """Seat 0 could have gone out with the Jack and then the 5."""
    game = play(stacked("crazy-eights", ["JH 5H", "5S 9S"], "4H", "KD"), "5H", "5S", "draw", "9S")
    return Record(game, (MARKUP, "Bo & <b>"), f"{MARKUP} {{title}} \ud800")


def costing(game, seat, *costs):
    """A review in which the seat's first moves cost so much, whatever a search would say."""
    moments = []
    for (view, move), cost in zip(moves_of(game, seat), costs, strict=False):
        better = Rated(view.legal_moves()[0], 0.5 + cost, False, "Why.") if cost else None
        moments.append(Moment(view, view.move_count + 1, True, Rated(move, 0.5, False, ""), better))
    return Review.of(game, seat, moments)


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


def test_a_review_leads_with_its_three_dearest_mistakes_and_sets_the_slight_apart():
    game = play_randomly(Game(seed=3), random.Random(0), 30)
    found = costing(game, 0, 0.03, 0.019, 0.2, 0, 0.021, 0.06, 0.04).to_dict()
    assert (found["dearest"], found["lesser"], found["slight"]) == ([2, 5, 6], [0, 4], [1])
    assert costing(game, 0, 0.015).dearest == []
    with pytest.raises(ValueError, match="of another game"):
        Record(Game(seed=3)).to_html([costing(game, 0, 0, 0)])


def test_no_two_names_look_alike():
    given = ["Ann", "Ann ", "Ann 1", "", "Bo"]
    assert shown_names(given) == ["Ann 2", "Ann 3", "Ann 1", "Seat 3", "Bo"]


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

    def open_(document, width=DESKTOP):
        (path := tmp_path / "page.html").write_text(document, "utf-8")
        size, phone = {"width": width, "height": 700}, width == PHONE
        pages.append(page := browser.new_page(viewport=size, has_touch=phone, is_mobile=phone))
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


def in_view(page, selector):
    """Whether each of these is wholly in the window, with nothing over it or cut from it."""
    check = """all => all.length > 0 && all.every(each => {
        const {left, right, top, bottom} = each.getBoundingClientRect();
        const [x, y] = [(left + right) / 2, (top + bottom) / 2];
        return each.scrollWidth <= each.clientWidth && each.scrollHeight <= each.clientHeight
            && [[left + 1, y], [right - 1, y], [x, top + 1], [x, bottom - 1]]
                .every(point => each.contains(document.elementFromPoint(...point)));
    })"""
    return page.locator(selector).evaluate_all(check)


@in_chromium
def test_keys_and_clicks_step_through_the_game_and_its_mistakes(opened):
    record = thrown_away()
    page = opened(record.to_html([review(record.game, seat) for seat in (0, 1)]))
    for position_ in record.replay():
        assert hands_on(page) == [position_.hand(0), position_.hand(1)]
        page.keyboard.press("ArrowRight")
    assert "Bo & <b> won 20 points." in page.inner_text("#told")
    page.keyboard.press("m")
    assert re.search(
        r"Blunder.*Better\s+J♥.*100.0% to win, proved", page.inner_text("#coach"), re.S
    )
    page.click("#next")
    assert page.inner_text("#place") == "After move 1 of 4"
    page.click("#dearest button")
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
    found = review(record.game, 1)
    naming = tuple(replace(m, played=replace(m.played, reason=MARKUP)) for m in found.moments)
    page = opened(record.to_html([replace(found, moments=naming)]))
    page.keyboard.press("ArrowRight")
    for place in ("#note", ".name >> nth=0", "#told", "#log", "#coach"):
        assert MARKUP in page.text_content(place)
    assert page.locator("img, b").count() == 0


@in_chromium
@at_both_widths
def test_two_hands_of_25_and_the_move_that_swaps_them_can_be_read(opened, width):
    deals = (Game("uno", seed=seed, hand_size=26, seven_zero=True) for seed in range(99))
    game = play(next(each for each in deals if "red-7" in each.legal_moves()), "red-7")
    page = opened(Record(game).to_html(), width)
    page.click("#next")
    assert hands_on(page) == [game.hand(0), game.hand(1)] and in_view(page, ".card, #middle")
    assert page.locator("#told .chip").count() == 1 + 25 + 26
    assert page.locator(".card").first.bounding_box()["width"] >= 25


@in_chromium
@at_both_widths
def test_six_players_fit_beside_the_controls_and_a_mistake_comes_into_view(opened, width):
    game = Game("uno", seed=0, players=6, hand_size=7, teams=True, stacking=True)
    play_randomly(game, random.Random(0), 60)
    names = "Maximiliana Featherstone", "Ann", "Ann", "Bo", "Cy", "Di"
    page = opened(Record(game, names).to_html([costing(game, 0, 0.03, 0.3, 0.015)]), width)
    assert in_view(page, "#table, .name, .card, #back, #slider, #next, #onward")
    assert page.locator(".name").all_inner_texts()[:3] == [names[0], "Ann 1", "Ann 2"]
    assert page.locator(".team").all_inner_texts() == ["Team A", "Team B", "Team C"] * 2
    assert re.search(r"Team B\s+Ann 1 and Cy.*stacking=true", page.inner_text("#about"), re.S)

    costs = page.locator("#review .cost:visible")
    assert costs.all_inner_texts() == [
        "Blunder: −30.0 points of win chance",
        "Inaccuracy: −3.0 points of win chance",
    ]
    page.click("#folded")
    assert costs.count() == 3
    page.evaluate("scrollTo(0, 9999)")
    page.locator("#dearest button").first.dispatch_event("click")
    assert in_view(page, "#table, #coach, #next") and "Blunder" in page.inner_text("#coach")
    bare = r"\d\.\d(?!%\s+to win|\s+points of win chance)"
    assert not re.search(bare, page.inner_text("body"))


@in_chromium
def test_a_board_taller_than_the_window_scrolls_to_the_coach_beside_a_long_review(opened):
    game = play_randomly(Game("uno", seed=0, players=6, hand_size=7), random.Random(0), 120)
    page = opened(Record(game).to_html([costing(game, 0, *[0.1] * 15)]))
    page.set_viewport_size({"width": DESKTOP, "height": 450})
    page.click("#dearest button")
    assert not in_view(page, "#coach")
    page.mouse.move(300, 200)
    page.mouse.wheel(0, 300)
    page.wait_for_function(
        "() => document.getElementById('coach').getBoundingClientRect().bottom <= innerHeight",
        timeout=10_000,
    )
    page.keyboard.press("m")
    assert in_view(page, "#next, .seat:first-child")


@in_chromium
def test_a_name_of_any_length_is_whole_on_a_phone(opened):
    game = thrown_away().game
    page = opened(Record(game, ("W" * 99, "B"), "n" * 500).to_html([costing(game, 0, 0.5)]), PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE and in_view(page, ".name")


@in_chromium
@at_both_widths
def test_a_declined_offer_has_its_own_position_unless_that_hand_is_hidden(opened, width):
    hands = ["red-7 blue-1 blue-2", "red-7 green-3 green-4"]
    game = play(stacked("uno-party", hands, "red-1"), "red-7", "pass")
    page = opened(Record(game).to_html([costing(game, 1, 0.1), costing(game, 0, 0)]), width)
    page.click("#dearest button")
    assert hands_on(page) == [["blue-1", "blue-2"], hands[1].split()] and len(game.hand(0)) == 3
    assert "Seat 1 may jump in" in page.inner_text("#told")
    page.click("#next")
    assert "Seat 1 did not jump in" in page.inner_text("#told")

    page.click("#tabs button >> nth=1")
    page.check("#conceal")
    assert "jump in" not in page.inner_text("#log") + page.inner_text("#told")
    page.click("#back")
    assert page.inner_text("#place") == "The start" and page.get_attribute("#slider", "max") == "1"


@in_chromium
@at_both_widths
def test_a_notebook_opens_a_game_as_it_stands_and_explains_its_ending(opened, width):
    games = (play_randomly(Game(seed=seed, players=4), random.Random(0)) for seed in range(99))
    game = next(each for each in games if each.phase == "blocked" and each.winners)
    page = opened(f"<!doctype html>{game._repr_html_()}{thrown_away()._repr_html_()}", width)
    frame = page.frame_locator("iframe >> nth=0")
    assert "Nobody could move" in frame.locator("#told").inner_text()
    worth = [int(text.split()[-2]) for text in frame.locator(".count").all_inner_texts()]
    assert worth.index(min(worth)) == game.winner
    assert sum(worth) - 4 * min(worth) == game.points[game.winner]
    frame = page.frame_locator("iframe >> nth=1")
    frame.locator("#next").click()
    assert hands_on(frame) == [["JH"], ["5S", "9S"]] and frame.locator("#review").is_hidden()
