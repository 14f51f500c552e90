import _thread
import zipfile

import pytest

from hive_kernel import HiveError
from hive_kernel.executor.script import Script

NUMBERS = "(SELECT explode(array(1, 2, 3, 4)) AS x) t"


@pytest.fixture
def transform(session, tmp_path):
    def run(code, source=NUMBERS):
        (tmp_path / "script.py").write_text(f"import sys\n{code}\n")
        return session.sql(f"ADD FILE script.py; SELECT TRANSFORM(x) USING 'python script.py' AS y FROM {source}")

    return run


def test_a_script_works_on_copies_of_the_added_files(session, transform, tmp_path):
    (tmp_path / "word.txt").write_text("你好", encoding="utf-8")
    with zipfile.ZipFile(tmp_path / "more.zip", "w") as archive:
        archive.writestr("inner.txt", "zipped")
    session.sql("ADD FILE word.txt; ADD ARCHIVE more.zip")
    result = transform("print(open('word.txt').read(), open('more.zip/inner.txt').read()); open('word.txt', 'w')")
    assert result.to_text() == "你好 zipped\n"
    assert (tmp_path / "word.txt").read_text(encoding="utf-8") == "你好"


def test_each_reducer_runs_its_own_copy(session, transform):
    session.sql("SET mapreduce.job.reduces=2")
    result = transform("print(sum(map(int, sys.stdin)))", f"(SELECT x FROM {NUMBERS} DISTRIBUTE BY x) d")
    assert result.to_text() == "6\n4\n"


def test_standard_error_is_shown(transform):
    assert "careful" in transform("print('careful', file=sys.stderr)").notices[0].text
    with pytest.raises(HiveError, match=r"(?s)Error 20003.*status 1.*ZeroDivisionError"):
        transform("1 / 0")


def test_a_script_that_was_not_added_is_named(session):
    with pytest.raises(HiveError, match=r"(?s)Error 20000.*ADD FILE mine\.py"):
        session.sql(f"SELECT TRANSFORM(x) USING 'mine.py' FROM {NUMBERS}")


def test_endless_output_is_cut_off(transform, monkeypatch):
    monkeypatch.setattr("hive_kernel.executor.script.memory_limit", lambda: 1 << 20)
    with pytest.raises(HiveError, match="wrote more than"):
        transform("while True: print('y')")


def test_an_interrupt_ends_the_script(transform, monkeypatch):
    started, start = [], Script._start

    def start_and_interrupt(*arguments):
        started.append(start(*arguments))
        _thread.interrupt_main()
        return started[0]

    monkeypatch.setattr(Script, "_start", start_and_interrupt)
    with pytest.raises(KeyboardInterrupt):
        transform("while True: pass")
    assert started[0].wait(10) != 0
