"""A live kernel, started from the installed kernelspec."""

import os
import tempfile
from typing import ClassVar
from unittest import mock

import jupyter_kernel_test


class TestHiveKernel(jupyter_kernel_test.KernelTests):
    kernel_name = "hive"
    language_name = "sql"
    file_extension = ".hql"
    code_hello_world = "%%python\nprint('hello, world')"
    code_stderr = "%%python\nimport sys; print('oh', file=sys.stderr)"
    completion_samples: ClassVar = [
        {"text": "SELEC", "matches": {"SELECT"}},
        {"text": "%%python\nzi", "matches": {"zip"}},
        {"text": "%%hive --page\nSELEC", "matches": {"SELECT"}},
    ]
    complete_code_samples: ClassVar = ["SELECT 1;", "%config"]
    incomplete_code_samples: ClassVar = ["SELECT 1", "SELECT ';"]
    code_page_something = "%%hive?"
    code_generate_error = "SELECT nothing"
    code_execute_result: ClassVar = [{"code": "%%python\n6 * 7", "result": "42"}]
    code_display_data: ClassVar = [{"code": "SELECT 1", "mime": "text/html"}]
    code_inspect_sample = "lpad"
    code_clear_output = "%%python\nfrom IPython.display import clear_output; clear_output()"
    code_history_pattern = "*6 ? 7"
    supported_history_operations = ("tail", "range", "search")

    @classmethod
    def setUpClass(cls):
        home = cls.enterClassContext(tempfile.TemporaryDirectory())
        with mock.patch.dict(os.environ, HIVE_KERNEL_WAREHOUSE=f"{home}/warehouse", IPYTHONDIR=home):
            super().setUpClass()

    def outputs(self, code, **options):
        self.flush_channels()
        _, messages = self.execute_helper(code, **options)
        return [message["content"] for message in messages]

    def test_an_error_is_short_and_points_at_its_line(self):
        [error] = self.outputs("%config HiveMagics.max_rows = 50\n\nSELECT uper('a')")
        assert error["traceback"][0].startswith("FAILED: SemanticException")
        assert error["traceback"][1:] == ["  line 3: SELECT uper('a')", " " * 17 + "^" * 9, "Hint: Did you mean upper?"]

    def test_python_has_the_last_result_and_hiveql_has_pythons_frames(self):
        self.outputs("SELECT 20 AS a;")
        self.outputs("%%python\n%time df = _.to_pandas() + 1")
        [shown] = self.outputs("SELECT a * 2 FROM df")
        assert shown["data"]["text/plain"].split("\n")[1] == "42"

    def test_a_comment_above_the_magic_and_options_under_the_query(self):
        query = "SELECT explode(array(1, 2, 3))"
        for cell in (f"-- why\n%%hive -n 2\n{query}", f"{query};\n%hive -n 2"):
            [shown] = self.outputs(cell)
            assert "1 to 2 of 3" in shown["data"]["text/plain"]

    def test_comments_above_line_magics(self):
        cell = "-- why\n%hive SET hivevar:n=6\n  -- it's\n%hive SET hivevar:m=7\n-- so\nSELECT ${n} * ${m}"
        assert self.outputs(cell)[-1]["data"]["text/plain"].split("\n")[1] == "42"

    def test_an_editors_own_python_is_let_through(self):
        assert self.outputs("print(1)", silent=True)[0]["text"].strip() == "1"
        assert "text/html" in self.outputs("SELECT 1", store_history=False)[0]["data"]

    def test_a_question_mark_gives_help(self):
        reply, _ = self.execute_helper("lpad?")
        assert reply["content"]["payload"][0]["data"]["text/plain"].startswith("lpad(")

    def test_plain_rows_need_no_widgets(self):
        self.outputs("SELECT 1")
        assert self.outputs("%%python\nimport sys; 'ipywidgets' in sys.modules")[0]["data"]["text/plain"] == "False"

    def test_an_interrupt_just_after_the_commit_is_too_late(self):
        self.outputs(
            "%%python\nimport signal\nfrom hive_kernel.storage.metastore.catalog_file import CatalogFile\n"
            "commit = CatalogFile.commit\n"
            "def commit_and_interrupt(file):\n"
            "    CatalogFile.commit = commit; commit(file); signal.raise_signal(signal.SIGINT)\n"
            "CatalogFile.commit = commit_and_interrupt"
        )
        report = self.outputs("CREATE TABLE late AS SELECT 1 AS a")[0]["data"]["text/plain"]
        assert "Created table" in report
        assert "too late" in report
        assert "Dropped" in self.outputs("DROP TABLE late")[0]["data"]["text/plain"]

    def test_slow_work_shows_progress_and_can_be_interrupted(self):
        self.outputs("%%python\nimport time\nhive = %hive\n@hive.udf\ndef nap(n: int) -> int:\n    time.sleep(60)")
        request = self.kc.execute("CREATE TABLE slow AS SELECT nap(1) AS a")
        while "Running for" not in str(message := self.kc.get_iopub_msg(timeout=30)):
            assert message["msg_type"] != "error", message
        self.km.interrupt_kernel()
        reply = self.kc.get_shell_msg(timeout=30)
        assert reply["parent_header"]["msg_id"] == message["parent_header"]["msg_id"] == request
        assert "interrupted" in reply["content"]["traceback"][0]
        while self.kc.get_iopub_msg(timeout=30)["content"].get("execution_state") != "idle":
            pass
        assert "0 rows" in self.outputs("SHOW TABLES")[0]["data"]["text/plain"]
