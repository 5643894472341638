"""One stored run in words and as a figure."""

from typing import Any

from confoundry.errors import InputError
from confoundry.escaping import one_line
from confoundry.graphs.bitsets import members
from confoundry.graphs.causal import CausalGraph, Pair
from confoundry.graphs.dag import observed_children
from confoundry.graphs.marks import ARROW, CIRCLE, TAIL
from confoundry.report.examples import describe_case
from confoundry.report.merging import Results
from confoundry.report.side_by_side import side_by_side
from confoundry.report.styles import Picture, house_style
from confoundry.report.wrong_edges import Fault, wrong_edges
from confoundry.store.reading import read_graphs
from confoundry.store.records import Store

_LEFT = {TAIL: "-", CIRCLE: "o", ARROW: "<"}
_RIGHT = {TAIL: "-", CIRCLE: "o", ARROW: ">"}
_TITLES = {Fault.MISSING: "Missing", Fault.EXTRA: "Extra", Fault.WRONG_MARK: "Wrong marks"}


def show_run(results: Results, run: dict[Any, Any]) -> tuple[str, Picture]:
    """`run` is a row of the results. One that did not finish is an `InputError` that says why."""
    folder = results.sources[run["source"]].folder
    title = one_line(f"{run['method']} on {describe_case(run, results)}")
    if run["status"] != "ok":
        record = Store(folder).load(run["key"])
        detail = f"\n{record.detail}" if record and record.detail else ""
        raise InputError(f"There is no graph for {title}. Its status is {run['status']}.{detail}")
    truth, learnt = read_graphs(folder, run["key"])
    faults = wrong_edges(truth, learnt)
    figures = f"SHD {len(faults)}, false hidden variables {run['false_hidden']:g}, "
    figures += f"{run['seconds']:.3g} seconds." + " Numbers were given as bins." * run["binned"]
    parts = [f"{title}\n{figures}"]
    for fault, heading in _TITLES.items():
        lines = [_line(truth, learnt, pair) for pair in faults if faults[pair] == fault]
        parts += _section(heading, lines)
    parts += _section("True hidden variables, by their children", _hidden(truth))
    parts += _section("Learnt hidden variables, by their children", _hidden(learnt))
    with house_style():
        return "\n\n".join(parts), side_by_side("show", title, truth, {run["method"]: learnt})


def _section(heading: str, lines: list[str]) -> list[str]:
    listed = [one_line(line) for line in sorted(lines)]
    return ["\n  ".join([f"{heading} ({len(lines)}):", *listed])] * bool(lines)


def _line(truth: CausalGraph, learnt: CausalGraph, pair: Pair) -> str:
    """The true edge, the learnt one, or both, turned so that the first reads left to right."""
    graphs = [graph for graph in (truth, learnt) if graph.pag[pair]]
    a, b = sorted(pair, key=lambda node: truth.variables[node])
    if list(_LEFT).index(graphs[0].pag[b, a]) > list(_LEFT).index(graphs[0].pag[a, b]):
        a, b = b, a
    names = truth.variables
    return ", learnt as ".join(
        f"{names[a]} {_LEFT[graph.pag[b, a]]}-{_RIGHT[graph.pag[a, b]]} {names[b]}"
        for graph in graphs
    )


def _hidden(graph: CausalGraph) -> list[str]:
    return [
        ", ".join(sorted(graph.variables[child] for child in members(children))) or "(none)"
        for children in observed_children(len(graph.variables), graph.hidden)
    ]
