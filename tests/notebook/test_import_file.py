"""`%import_file`."""

from pathlib import Path

import pytest
from IPython.core.completer import provisionalcompleter
from IPython.core.error import UsageError


def test_it_shows_the_rows_and_the_hiveql(cell):
    Path("my $sales.csv").write_text("id;note\n1;<b>x</b>\n")
    [output] = cell("%import_file 'my $sales.csv' --table s --null '<i>'")
    assert "Imported 1 row from my $sales.csv into default.s" in output["text/plain"]
    assert "&lt;b&gt;x" in output["text/html"] and "CAST(id AS INT) AS id" in output["text/html"]
    assert "Imported 1 row" in cell("session = %hive\nsession.import_file('my $sales.csv')")[0]["text/html"]


@pytest.mark.parametrize("line", ["", "my sales.csv", "a.csv --header x", "'a.csv"])
def test_a_wrong_line(shell, line):
    with pytest.raises(UsageError):
        shell.run_line_magic("import_file", line)


@pytest.mark.parametrize(
    ("line", "text"), [("%import_file sal", "sales.csv"), ("%import_file a.csv --sep", "--separator")]
)
def test_completion(shell, line, text):
    Path("sales.csv").touch()
    with provisionalcompleter():
        assert text in [each.text for each in shell.Completer.completions(line, len(line))]
