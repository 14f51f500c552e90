"""What `hiveql check` refuses before it enters the sandbox. `tests/installed` runs a whole check."""

import pytest

from hive_kernel import HiveError
from hive_kernel.cli.subcommands import check


def test_a_folder_past_the_limit_is_refused(tmp_path):
    (tmp_path / "a.hql").write_text("SELECT 1")
    with (tmp_path / "data").open("wb") as file:
        file.truncate(check.MAX_FOLDER_BYTES)
    with pytest.raises(HiveError, match="the most that a check copies"):
        check.main([str(tmp_path)])


def test_a_folder_with_no_script_does_not_pass(tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        check.main([str(tmp_path)])
    assert "is not a folder with scripts" in capsys.readouterr().err
