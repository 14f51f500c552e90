"""`%import_file` in JupyterLab."""

import pytest
from playwright.sync_api import expect

SALES = """Sales in 2024

Order ID,Customer,Zip,Amount ($),Date,Paid
1,"Smith, Ann",01234,"1,234.50",15/01/2024,true
2,李雷,94110,n/a,03/02/2024,false
""" + "".join(f"{number},José,00501,7.25,28/03/2024,true\n" for number in range(3, 9))


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_rows_and_the_hiveql_are_shown(open_notebook, theme):
    write = f"%%python\nfrom pathlib import Path\nPath('sales.csv').write_bytes({SALES!r}.encode());"
    notebook = open_notebook([write, "%import_file sales.csv\nSELECT sum(amount) AS total FROM sales;"]).run_all()
    notebook.use_theme(theme)
    assert not notebook.errors()
    for text in ("Imported 8 rows from sales.csv", "01234", "CREATE TABLE sales STORED AS ORC AS", "1278.00"):
        expect(notebook.output(1).get_by_text(text)).to_be_visible()
    notebook.screenshot(f"import-{theme}", notebook.cell(1))
