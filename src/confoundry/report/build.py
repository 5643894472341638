"""The whole report, from result folders to files."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from confoundry.output_folder import Content, OutputFolder
from confoundry.pages import render
from confoundry.report.breakdowns import (
    lists_networks,
    measure_sets,
    runs_with,
    table_groupings,
)
from confoundry.report.figures import draw_figures
from confoundry.report.formats import ShownTable, to_csv, to_latex, to_markdown, to_terminal
from confoundry.report.measures import MAIN, MEASURES
from confoundry.report.merging import CELL, Results, merge
from confoundry.report.significance import paired_tests
from confoundry.report.styles import Picture
from confoundry.report.sweeps import in_order
from confoundry.report.tables import matrix_table, paired_table, summary_table
from confoundry.store.table import written

# These open the page, and are printed.
_LEADING = ("overall", "overall_hidden", "overall_own", "shd_by_kind", "false_hidden_by_kind")
_BALANCED = "Only the conditions that were run at every value count here."


def write_report(folders: Sequence[str | Path], out: str | Path) -> str:
    """Write summary.csv, tables/, figures/ and report.html from stored results.

    Parameters
    ----------
    folders
        The `out` folders of one or more `confoundry bench` commands, multiruns among them.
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
    frames, tables = _make_tables(results)
    sections = draw_figures(results)
    notes = results.notes + _comparison_notes(frames["overall"])

    texts = {"summary.csv": to_csv(results.summary(*CELL, *results.simulation_settings))}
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
    printed = [_printed(tables[name]) for name in _LEADING if name in tables]
    return "\n\n".join([*printed, *notes])


def _printed(table: ShownTable) -> str:
    """A table whose columns are methods needs its title, and the meaning of its marks."""
    if table.name.startswith("overall"):
        return to_terminal(table)
    return "\n".join([table.title, to_terminal(table), *table.notes[1:]])


def _make_tables(results: Results) -> tuple[dict[str, pd.DataFrame], dict[str, ShownTable]]:
    frames, tables = {}, []
    sets, measures = measure_sets(results), results.measures
    for name, (columns, runs) in table_groupings(results).items():
        by, title = ["restricted", *columns], name.replace("_", " ").capitalize()
        frames[name] = summary = _restricted_first(results.among(runs).summary(*by))
        in_part = len(runs) < len(runs_with(results.runs, by[-1])) and bool(columns)
        for ending, names in sets.items():
            heading = title + ending.replace("_", ": ")
            table = summary_table(name + ending, heading, summary, by, [measures[n] for n in names])
            tables.append(replace(table, notes=table.notes + [_BALANCED] * in_part))
        if name == "by_kind" or (name == "by_network" and lists_networks(runs)):
            for measure in (MEASURES["shd"], MEASURES["false_hidden"]):
                heading = f"{measure.title} {title.lower()}"
                tables.append(matrix_table(f"{measure.name}_{name}", heading, summary, by, measure))
    tested = [*(n for n in MAIN if n != "seconds"), *sets.get("_hidden", ()), *results.own_metrics]
    frames["paired_tests"] = _restricted_first(paired_tests(results.runs, tested, measures))
    if len(frames["paired_tests"]):
        tables.append(paired_table(frames["paired_tests"], frames["overall"], measures))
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
        if len(apart := rows.loc[~rows["same_cases"], "method"]):
            notes.append(
                f"† Overall, shown on their own{where} data sets, as they share too few finished "
                f"ones with the others: {', '.join(apart)}."
            )
        n_shared = rows.loc[rows["same_cases"], "compared"].max()
        if 0 < n_shared < rows["attempted"].max():
            notes.append(
                f"Overall, methods are compared on the {n_shared:,}{where} data sets that all of "
                f"them{'' if rows['same_cases'].all() else ' without †'} finished."
            )
    if len(binned := overall.loc[overall["binned"] > 0, "method"].unique()):
        notes.append(f"These methods were given numeric columns as bins: {', '.join(binned)}.")
    return notes if overall["finished"].any() else ["No run finished."]


def _page(
    results: Results,
    overall: pd.DataFrame,
    notes: list[str],
    tables: dict[str, ShownTable],
    sections: dict[str, list[Picture]],
) -> str:
    runs = results.runs
    axes = [name for name in CELL if name != "restricted"]
    axes += [*results.simulation_settings, *results.method_settings]
    return render(
        "bench.html",
        n_runs=overall["attempted"].sum(),
        n_finished=overall["finished"].sum(),
        n_models=runs["unit"].nunique(),
        grid={name: [*map(written, in_order(runs_with(runs, name)[name]))] for name in axes},
        leading=[name for name in _LEADING if name in tables],
        unfolded=["shd_by_network" if lists_networks(runs) else "by_network", "by_rows"],
        sources=results.sources,
        notes=notes,
        tables=tables,
        sections=sections,
        encode=lambda png: base64.b64encode(png).decode(),
    )
