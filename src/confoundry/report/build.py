"""The whole report, from result folders to files."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from confoundry.output_folder import Content, OutputFolder
from confoundry.pages import render
from confoundry.report.aggregation import summarise
from confoundry.report.breakdowns import CELL, measure_sets, runs_along, table_groupings
from confoundry.report.figures import draw_figures
from confoundry.report.formats import ShownTable, to_csv, to_latex, to_markdown, to_terminal
from confoundry.report.measures import CONFOUNDER
from confoundry.report.merging import Results, merge
from confoundry.report.significance import paired_tests
from confoundry.report.styles import Picture
from confoundry.report.tables import UNSHARED, paired_table, summary_table


def write_report(folders: Sequence[str | Path], out: str | Path) -> str:
    """Write summary.csv, tables/, figures/ and report.html from stored results.

    Parameters
    ----------
    folders
        The `out` folders of one or more `confoundry bench` commands.
    out
        Where to write. Only the unchanged files of an earlier report are ever replaced.

    Returns
    -------
    str
        The overall table and the notes on it, as plain text.

    Examples
    --------
    >>> print(write_report(["outputs/standard", "outputs/unrestricted"], "both"))  # doctest: +SKIP
    """
    results = merge(folders)
    frames, tables = _make_tables(results.runs)
    sections = draw_figures(results)
    notes = results.notes + _comparison_notes(frames["overall"])

    texts = {"summary.csv": to_csv(summarise(results.runs, CELL))}
    texts |= {f"tables/{name}.csv": to_csv(frame) for name, frame in frames.items()}
    for table in tables.values():
        # A table is copied without the page, so it carries the notes on merging.
        alone = replace(table, notes=table.notes + results.notes)
        texts[f"tables/{table.name}.md"] = to_markdown(alone)
        texts[f"tables/{table.name}.tex"] = to_latex(alone)
    texts["report.html"] = _page(results, frames["overall"], notes, tables, sections)
    files: dict[str, Content] = {**texts}
    for picture in (picture for pictures in sections.values() for picture in pictures):
        files[f"figures/{picture.name}.png"] = picture.png
        files[f"figures/{picture.name}.pdf"] = picture.pdf
    OutputFolder(Path(out), "report").write(files)
    printed = [
        to_terminal(tables[name]) for name in ("overall", "overall_hidden") if name in tables
    ]
    return "\n\n".join([*printed, *notes])


def _make_tables(runs: pd.DataFrame) -> tuple[dict[str, pd.DataFrame], dict[str, ShownTable]]:
    frames, tables = {}, []
    kinds = measure_sets(runs)
    for name, columns in table_groupings(runs).items():
        by = ["restricted", *columns]
        frames[name] = _restricted_first(summarise(runs_along(runs, by[-1]), by))
        for ending, measures in kinds.items():
            title = (name + ending.replace("_", ": ")).replace("_", " ").capitalize()
            tables.append(summary_table(name + ending, title, frames[name], by, measures))
    tested = [*CONFOUNDER, "false_confounders", "shd", *kinds.get("_hidden", ())]
    frames["paired_tests"] = _restricted_first(paired_tests(runs, tested))
    if len(frames["paired_tests"]):
        tables.append(paired_table(frames["paired_tests"], frames["overall"]))
    return frames, {table.name: table for table in tables}


def _restricted_first(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.sort_values("restricted", ascending=False, kind="stable")


def _comparison_notes(overall: pd.DataFrame) -> list[str]:
    """What a reader of the overall table must know about the runs that are not in it."""
    notes = []
    for restricted, rows in overall.groupby("restricted", sort=False):
        where = "" if restricted else " unrestricted"
        notes += [
            f"{row.method} finished none of its {row.attempted:,}{where} runs. "
            "The other methods are compared without it."
            for row in rows[rows["finished"] == 0].itertuples()
        ]
        if not rows["same_cases"].all():
            notes.append(UNSHARED)
        elif 0 < rows["compared"].max() < rows["attempted"].max():
            notes.append(
                f"Overall, methods are compared on the {rows['compared'].max():,}{where} data sets "
                "that all of them finished."
            )
    return notes if overall["finished"].any() else ["No run finished."]


def _page(
    results: Results,
    overall: pd.DataFrame,
    notes: list[str],
    tables: dict[str, ShownTable],
    sections: dict[str, list[Picture]],
) -> str:
    runs = results.runs
    return render(
        "bench.html",
        n_runs=overall["attempted"].sum(),
        n_finished=overall["finished"].sum(),
        n_models=runs["model"].nunique(),
        grid={name: sorted(runs_along(runs, name)[name].unique()) for name in CELL[:-1]},
        sources=results.sources,
        notes=notes,
        tables=tables,
        sections=sections,
        encode=lambda png: base64.b64encode(png).decode(),
    )
