import csv
import shutil
import subprocess

import pytest

from confoundry import escaping
from confoundry.report.aggregation import summarise
from confoundry.report.formats import to_csv, to_latex, to_markdown
from confoundry.report.measures import MAIN, MEASURES
from confoundry.report.merging import merge
from confoundry.report.significance import paired_tests
from confoundry.report.tables import paired_table, summary_table
from tests.report.stores import ODD_NAMES, claims, random_grid, run, write_store


def table_of(folder, rows, measures=MAIN):
    summary = summarise(merge([write_store(folder, rows)]).runs, ["restricted"])
    return summary_table(
        "overall", "Overall", summary, ["restricted"], [MEASURES[n] for n in measures]
    )


def test_the_best_is_bold_and_failures_are_shown(tmp_path):
    rows = [run("a", repeat, shd=4 + 2 * repeat, **claims(2, 1)) for repeat in range(3)]
    rows += [run("b", repeat, shd=9, **claims(1, 1)) for repeat in range(2)]
    table = table_of(tmp_path, [*rows, run("b", 2, status="crash")], [MAIN[0], "shd"])
    assert to_markdown(table).splitlines()[:4] == [
        "| Method | Finished | Failed | Compared | Confounder precision | SHD |",
        "| :-- | --: | --: | --: | --: | --: |",
        r"| a | 3/3 |  | 2 | 0.50 \[0.13, 0.87\] | **5.0** ± 1.4 |",
        r"| b | 2/3 | 1 crash | 2 | **1.00** \[0.34, 1.00\] | 9.0 ± 0.0 |",
    ]
    assert r"\textbf{5.0} {\scriptsize $\pm$ 1.4}" in to_latex(table)


def test_nothing_is_bold_where_the_methods_share_no_case(tmp_path):
    table = table_of(tmp_path, [run("a", 0, shd=1), run("b", 1, shd=2)])
    assert not any(cell.bold for row in table.rows for cell in row)
    assert "1†" in to_markdown(table)


def test_lifted_conditions_are_always_named(tmp_path):
    assert table_of(tmp_path, [run("a", restricted=False)]).rows[0][0].text == "unrestricted"


def test_names_stay_text_in_csv(tmp_path):
    summary = summarise(merge([write_store(tmp_path, random_grid(ODD_NAMES, 1))]).runs, ["rows"])
    read = csv.DictReader(to_csv(summary).splitlines(keepends=True))
    assert [row["method"] for row in read] == ["'=1+1", *ODD_NAMES[1:]]


def test_names_stay_text_in_markdown():
    assert escaping.markdown("[x]|<b>*y*\n_z_") == r"\[x\]\|&lt;b&gt;\*y\* \_z\_"
    assert escaping.markdown("triangle(both_sides=false)") == "triangle(both_sides=false)"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_with_odd_names(tmp_path):
    letters = [chr(code) for code in [*range(32, 0x250), *range(0x370, 0x400)]]
    names = [*ODD_NAMES, *("n" + "".join(letters[start::12]) for start in range(12))]
    rows = random_grid(names, 2)
    runs = merge([write_store(tmp_path, [*rows[:3], rows[3] | {"status": "crash"}])]).runs
    tests = paired_table(paired_tests(runs, ["shd"]), summarise(runs, ["restricted"]))
    assert "1 crash of 1" in tests.notes[-1]
    body = to_latex(table_of(tmp_path, rows)) + to_latex(tests)
    start = "\\documentclass{article}\\usepackage{booktabs}\\begin{document}\n"
    (tmp_path / "page.tex").write_text(start + body + r"\end{document}", "ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "page.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout[-2000:]
    assert b"Missing character" not in (tmp_path / "page.log").read_bytes()
