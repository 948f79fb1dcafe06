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
    notes: dict[str, Any] = {}


def load(**fields):
    return schema.load({"format": "table", "version": 1, "seats": []} | fields, Table, "table", 1)


def test_what_is_dumped_loads_again():
    table = Table([Seat("\udc80", 0.5)], notes={"seed": 10**30})
    assert load(**schema.dump(table, "table", 1)) == table


@pytest.mark.parametrize(
    ("fields", "place"),
    [
        ({"seats": [{}]}, r"missing required field `name` - at `\$.seats\[0\]`"),
        ({"host": {"Name": "a"}}, "unknown field `Name`"),
        ({"target": True}, r"\$.target"),
        ({"host": {"name": "a", "share": float("nan")}}, r"\$.host.share"),
        ({"reward": "fame"}, r"'fame' - at `\$.reward`"),
    ],
)
def test_a_refusal_is_a_value_error_that_names_the_place(fields, place):
    with pytest.raises(ValueError, match=place):
        load(**fields)
