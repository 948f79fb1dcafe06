"""What a refusal of stored JSON says."""

from typing import Annotated, Any, Literal

import pytest
from msgspec import Meta

from wildsuit.envs.files import schema


class Seat(schema.Schema):
    name: str
    share: Annotated[float, Meta(ge=0, le=1)] = 0.0


class Table(schema.Schema):
    seats: list[Seat]
    host: Seat | None = None
    target: Annotated[int, Meta(ge=1, le=10_000)] | None = None
    reward: Literal["points", "win"] = "win"
    cards: str | list[str] = ""
    notes: dict[str, Any] = {}


def load(**fields):
    return schema.load({"format": "table", "version": 1, "seats": []} | fields, Table, "table", 1)


def test_what_is_dumped_loads_again():
    table = Table([Seat("\udc80", 0.5)], notes={"seed": 10**30})
    assert load(**schema.dump(table, "table", 1)) == table


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"seats": None}, "seats must be a list, not None"),
        ({"seats": [{"name": "a"}, 3]}, "seats: entry 2 must be a table, not 3"),
        ({"seats": [{}]}, "seats: entry 1: the field name is missing"),
        ({"host": {"name": 3}}, "host: name must be text, not 3"),
        ({"host": {"Name": "a"}}, "host: unknown field 'Name': did you mean 'name'?"),
        ({"host": {"\udc80": 1}}, r"'\udc80' is not valid text"),
        ({"x - at `$.seats": 1}, "unknown field 'x - at `$.seats': choose from seats, host,"),
        ({"x` - at `$.nowhere": 1}, "unknown field 'x` - at `$.nowhere': choose from seats,"),
        ({"target": True}, "target must be a whole number from 1 to 10,000 or null, not True"),
        (
            {"host": {"name": "a", "share": float("nan")}},
            "host: share must be a number from 0 to 1",
        ),
        ({"host": {"name": "a", "share": 10**400}}, "host: share must be a number from 0 to 1"),
        ({"reward": "fame"}, "reward must be points or win, not 'fame'"),
        ({"cards": ["8S", 8]}, "cards: entry 2 must be text, not 8"),
        ({"notes": []}, "notes must be a table, not []"),
    ],
    ids=ascii,
)
def test_a_refusal_names_the_place_and_what_belongs_there(fields, message):
    with pytest.raises(ValueError) as refused:
        load(**fields)
    assert str(refused.value).startswith(message)
