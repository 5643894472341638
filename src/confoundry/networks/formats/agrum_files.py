"""Hugin's NET and GeNIe's older DSL, through pyAgrum."""

import re
from pathlib import Path

import numpy as np

from confoundry.errors import InputError
from confoundry.networks.formats.checks import Declarations
from confoundry.networks.formats.text import read_text

_COMPLAINT = re.compile(r":(\d+): \d+ : (error|warning) : (?:Warning : )?(.*)")


def read_net(path: Path) -> Declarations:
    return _parse(read_text(path), path, "loadNET")


def read_dsl(path: Path) -> Declarations:
    text = read_text(path)
    file = _parse(text, path, "loadDSL")
    # The reader drops the numbers that a table has too many.
    lists = re.findall(r"^[^/\n]*\bPROBABILITIES\s*=\s*\(([^)]*)\)", text, re.MULTILINE)
    if sum(numbers.count(",") + 1 for numbers in lists) > sum(map(np.size, file.numbers.values())):
        raise InputError("a table has more numbers than its states and parents call for")
    return file


def _parse(text: str, path: Path, method: str) -> Declarations:
    import pyagrum

    # The parsers cut a text off at its first letter outside ASCII.
    path = path.with_name("escaped")
    path.write_text(re.sub(r"[^\0-\x7f]", lambda m: f"_u{ord(m[0]):06x}_", text) + "\n", "ascii")
    net = pyagrum.BayesNet()
    try:
        warnings = getattr(net, method)(str(path))
    except Exception as error:
        raise InputError(_first_complaint(str(error).replace(str(path), ""))) from error
    if _COMPLAINT.search(warnings or ""):  # a table of the wrong size
        raise InputError(_first_complaint(warnings))
    nodes = {_unescaped(net.variable(node).name()): node for node in sorted(net.nodes())}
    return Declarations(
        list(nodes),
        {name: list(map(_unescaped, net.variable(v).labels())) for name, v in nodes.items()},
        {name: list(map(_unescaped, net.cpt(v).names[:0:-1])) for name, v in nodes.items()},
        # They round to float32. The shortest decimal that rounds alike is the one in the file.
        {name: net.cpt(v).toarray().astype(np.float32).astype(str) for name, v in nodes.items()},
    )


def _first_complaint(report: str) -> str:
    complaints = _COMPLAINT.findall(report)
    if not complaints:
        return " ".join(report.split())
    line, _, cause = min(complaints, key=lambda complaint: complaint[1] == "warning")
    return f"line {line}: {_unescaped(cause).replace(' : ', ', ')}"


def _unescaped(text: str) -> str:
    return re.sub(r"_u(0[0-9a-f]{5})_", lambda m: chr(int(m[1], 16)), text)
