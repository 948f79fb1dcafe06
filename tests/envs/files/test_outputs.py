"""An output replaces only a file of its own kind, and no game's record is ever lost."""

import shutil

import pytest
from matplotlib.figure import Figure

import wildsuit
from wildsuit.envs.files import outputs
from wildsuit.envs.files.record import Record


@pytest.fixture(scope="module")
def result():
    return wildsuit.tournament(["simple", "random"], games=4, seed=0, keep_games=True)


@pytest.mark.parametrize("name", ["csv", "games_csv", "picture"])
def test_a_result_replaces_its_own_kind_alone_and_keeps_the_permissions(result, tmp_path, name):
    path, save = tmp_path / "out.svg", getattr(result, f"save_{name}")
    (result.save_games_csv if name == "csv" else result.save_csv)(path)
    other = path.read_bytes()
    with pytest.raises(ValueError, match="will not be replaced"):
        save(path)
    assert path.read_bytes() == other

    path.write_bytes(b"")
    path.chmod(0o640)
    mode = path.stat().st_mode
    save(path)
    save(path)
    assert path.stat().st_size and path.stat().st_mode == mode
    path.chmod(0o444)
    with pytest.raises(ValueError, match="read-only"):
        outputs.require_outputs({"--csv": (path, outputs.RATINGS_CSV)})


def test_a_table_with_a_column_of_the_users_is_theirs(result, tmp_path):
    result.save_csv(path := tmp_path / "ratings.csv")
    path.write_text(path.read_text().replace("\n", ",notes\n"))
    with pytest.raises(ValueError, match="not a table of ratings"):
        result.save_csv(path)


def test_a_users_chart_is_not_ours_whatever_its_size(tmp_path):
    for ending in "png", "svg", "pdf":
        Figure((9, 4)).savefig(path := tmp_path / f"mine.{ending}", dpi=110)
        with pytest.raises(ValueError, match="not a picture by wildsuit"):
            outputs.PICTURE.present(path)


def test_a_record_gives_way_to_a_later_state_and_is_kept_from_any_other(tmp_path):
    game, path = wildsuit.Game(seed=1), tmp_path / "game.json"
    dealt = game.copy()
    Record(game).save(path)
    game.play(game.legal_moves()[0])
    assert Record(game).save(path) is None
    for other in dealt, wildsuit.Game(seed=2):
        before = path.read_text()
        assert Record(other).save(path).read_text() == before
        assert Record.load(path).to_dict() == Record(other).to_dict()

    path.chmod(0o444)
    with pytest.raises(PermissionError):
        Record(wildsuit.Game(seed=2)).save(path)
    shutil.copy(__file__, mine := tmp_path / "mine.json")
    with pytest.raises(ValueError, match="not a record"):
        Record(game).save(mine)
