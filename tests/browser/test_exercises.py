from playwright.sync_api import expect

OUTSIDE = "%%exercise 1.2\nSELECT name, dept_id FROM staff WHERE dept_id <> 10"


def test_a_learner_runs_all_opens_hints_and_mends_an_answer(open_notebook):
    not_in = "%%exercise 5.3\nSELECT user_id, name FROM users\n"
    not_in += "WHERE users.user_id NOT IN (SELECT user_id FROM orders)"
    notebook = open_notebook(["%%exercise 2.2", "%%exercise 3.1\nSELECT nope", not_in, OUTSIDE]).run_all()
    assert notebook.errors() == []

    question = notebook.output(0)
    expect(question.get_by_text("Hint 2 of 3")).to_be_hidden()
    question.get_by_text("Hint 1 of 3").click()
    expect(question.get_by_text("There is nothing to load.")).to_be_visible()
    expect(question.get_by_text("LOCATION names the directory")).to_be_hidden()
    expect(notebook.output(2)).to_contain_text("not on a variant")
    expect(notebook.output(3).locator(".hq-missing")).to_have_count(2)
    notebook.screenshot("exercises")

    notebook.type_in(3, " OR dept_id IS NULL")
    notebook.command("notebook:run-cell")
    expect(notebook.output(3)).to_contain_text("Right.")
