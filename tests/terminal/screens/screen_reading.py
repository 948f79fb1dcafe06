"""Driving a full-screen app in a test, and reading the characters that it draws."""

import asyncio
import functools
import re

from wildsuit.envs.rules.cards import UNO

_PATIENCE = 300  # Seconds, and only against a hang: the first bot may have to be compiled.
_SUITS = dict(zip("♣♦♥♠RYGB", ["C", "D", "H", "S", "red", "yellow", "green", "blue"], strict=True))
_RANKS = {"⊘": "skip", "⇄": "reverse", "rev": "reverse", "+2": "draw2"}


def in_event_loop(test):
    @functools.wraps(test)
    def run(*args, **keywords):
        asyncio.run(asyncio.wait_for(test(*args, **keywords), _PATIENCE))

    return run


async def until(pilot, condition):
    while not condition():
        assert pilot.app.is_running, f"the app has ended: {pilot.app.failure!r}"
        await pilot.pause(0.01)


async def until_shown(pilot, text):
    await until(pilot, lambda: text in shown(pilot.app))


async def go_through(pilot, steps):
    for keys, text in steps:
        await pilot.press(*keys.split())
        await until_shown(pilot, text)


def rows_of(app):
    return [strip.text for strip in app.screen._compositor.render_strips()]


def shown(app):
    return "\n".join(rows_of(app))


async def click_on(pilot, text):
    await until_shown(pilot, text)
    y, row = next((y, row) for y, row in enumerate(rows_of(pilot.app)) if text in row)
    await pilot.click(offset=(row.index(text), y))


def cards_on(rows, deck):
    """Every card that can be read off the screen: named, or drawn small or large."""
    text = "\n".join(rows)
    names = re.findall(r"[\w-]+", text)
    marked = re.findall(r"(10|[2-9AJQK])([♣♦♥♠])", text)
    marked += [(rank, suit) for suit, rank in re.findall(r"([RYGB])(\d|⊘|⇄|\+2)", text)]
    for y, row in enumerate(rows[:-4]):
        for corner in re.finditer(r"(?<=[│┃])[\w+]+", row):
            x = corner.start()
            colour = rows[y + 4][x : x + 7].strip()[:1].upper()
            under = rows[y + 1][x : x + 1]
            marked.append((corner[0], under if under in _SUITS else colour))
    names += ["wild"] * ("★" in text) + ["draw4"] * bool(re.search(r"[│┃] ?\+4", text))
    for rank, mark in marked:
        suit = _SUITS.get(mark, "?")
        names.append(f"{suit}-{_RANKS.get(rank, rank)}" if deck.name == UNO.name else rank + suit)
    return set(names) & set(deck.card_number)
