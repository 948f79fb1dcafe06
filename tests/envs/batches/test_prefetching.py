"""The layout that prefetching counts on. Any other would be right, but slower."""

import copy

import wildsuit
from wildsuit.envs.compiler.intrinsics import CACHE_LINE


def test_the_parts_of_each_table_start_on_cache_lines_in_a_copy_too():
    tables = wildsuit.make_tables(tables=3)
    for each in (tables, *(copy.deepcopy(tables) for _ in range(4))):
        episodes, table = each.batch.episodes, each.batch.episodes["table"]
        parts = episodes, episodes[1:], table["public"]["clues"], table["secrets"], table["hands"]
        assert [part.ctypes.data % CACHE_LINE for part in parts] == [0] * len(parts)
