import json
import re
from pathlib import Path

from tests.installed.wheel import CHECKOUT


def test_the_checkout_cannot_be_seen(installed, tmp_path):
    paths = json.loads(installed.run("python", "-c", "import json, sys; print(json.dumps(sys.path))", cwd=tmp_path))
    assert not {CHECKOUT, CHECKOUT / "magics"} & {Path(path) for path in paths}


def test_the_command_queries_the_samples(installed, tmp_path):
    query = "SELECT count(*) > 0 FROM samples.staff"
    assert installed.run("hiveql", "-e", query, cwd=tmp_path) == "true\n"


def test_jupyter_finds_the_kernels(installed, tmp_path):
    listing = installed.run("python", "-m", "jupyter_client.kernelspecapp", "list", "--json", cwd=tmp_path)
    kernels = json.loads(listing)["kernelspecs"]
    for name in ("hive", "hive3", "hive4"):
        assert Path(kernels[name]["resource_dir"]).resolve().is_relative_to(installed.prefix.resolve())


def test_the_tutorials_are_copied_and_a_learners_work_is_kept(installed, tmp_path):
    def notebooks(folder):
        found = (path.relative_to(folder) for path in folder.rglob("*.ipynb"))
        return {path for path in found if ".ipynb_checkpoints" not in path.parts}

    installed.run("hiveql", "tutorials", cwd=tmp_path)
    folder = tmp_path / "tutorials"
    assert notebooks(folder) == notebooks(CHECKOUT / "tutorials")
    assert not list(folder.rglob("hive-warehouse"))

    (folder / "01_first_queries.ipynb").write_text("my answers")
    (folder / "00_contents.ipynb").unlink()
    assert installed.run("hiveql", "tutorials", cwd=tmp_path).startswith("Copied 1 file to tutorials, and kept")
    assert (folder / "01_first_queries.ipynb").read_text() == "my answers"
    assert (folder / "00_contents.ipynb").exists()


def test_every_link_in_a_copy_of_the_tutorials_leads_somewhere(installed, tmp_path):
    installed.run("hiveql", "tutorials", "course", cwd=tmp_path)
    pages = [path for path in (tmp_path / "course").rglob("*") if path.suffix in (".ipynb", ".md")]
    link = re.compile(r"\]\(([\w./-]+\.(?:md|ipynb|png))[#)]")
    targets = {page.parent / name for page in pages for name in link.findall(page.read_text(encoding="utf-8"))}
    assert tmp_path / "course/docs/samples.md" in targets
    assert [target for target in targets if not target.exists()] == []
