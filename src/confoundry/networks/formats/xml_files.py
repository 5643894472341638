"""XDSL and BIFXML, through pgmpy.

pyAgrum's XDSL reader would scramble the rows of GeNIe's tables.
"""

import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from confoundry.errors import InputError
from confoundry.networks.formats.checks import Declarations

_MALFORMED = "an element is missing, or a table holds something other than its numbers"


def read_bifxml(path: Path) -> Declarations:
    from pgmpy.readwrite import XMLBIFReader  # takes seconds

    root = _tree(path.read_bytes(), "BIF")
    try:
        reader = XMLBIFReader(string=ElementTree.tostring(root, "unicode"))
    except Exception as error:  # the reader has no error of its own
        raise InputError(_MALFORMED) from error
    numbers = {name: table.T for name, table in reader.variable_CPD.items()}
    return Declarations(reader.variables, reader.variable_states, reader.variable_parents, numbers)


def read_xdsl(path: Path) -> Declarations:
    from pgmpy.readwrite import XDSLReader

    content = path.read_bytes()
    # pyAgrum signs its files. It leaves their labels unescaped, and lets a table's first parent
    # run fastest where GeNIe lets the last.
    if by_agrum := re.search(rb"<genie\s[^>]*\bapp=.aGrUM", content):
        content = re.sub(rb'(?<=<state id=")[^"]*', _escaped, content)
    root = _tree(content, "smile")
    for node in root.iterfind("nodes/*"):
        _make_plain(node)
    try:
        reader = XDSLReader(string=ElementTree.tostring(root, "unicode"))
        numbers = {name: np.transpose(table) for name, table in reader.variable_CPD.items()}
    except Exception as error:
        raise InputError(_MALFORMED) from error
    parents = {
        name: nodes[::-1] if by_agrum else nodes for name, nodes in reader.variable_parents.items()
    }
    return Declarations(reader.variables, reader.variable_states, parents, numbers)


def _escaped(label: re.Match[bytes]) -> bytes:
    return label[0].replace(b"&", b"&amp;").replace(b"<", b"&lt;")


def _tree(content: bytes, tag: str) -> ElementTree.Element:
    """The document, with single spaces in its texts, since pgmpy splits at nothing else."""
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, LookupError, ValueError) as error:  # the last two: encodings
        raise InputError(f"its XML is broken ({error})") from error
    if root.tag != tag:
        raise InputError(f"it begins with <{root.tag}>, not <{tag}>")
    for element in root.iter():
        element.text = " ".join((element.text or "").split())
    return root


def _make_plain(node: ElementTree.Element) -> None:
    """Turn a node into one with a full table: pgmpy passes over any other kind in silence."""
    if node.tag == "deterministic":
        states = [state.get("id") for state in node.iterfind("state")]
        results = node.findtext("resultingstates", "").split()
        ones = ("1" if state == result else "0" for result in results for state in states)
        ElementTree.SubElement(node, "probabilities").text = " ".join(ones)
        node.tag = "cpt"
    if node.tag != "cpt":
        raise InputError(
            f"{node.get('id')} is a {node.tag} node, and only general and deterministic chance "
            "nodes are read"
        )
    if (parents := node.find("parents")) is not None and not parents.text:
        node.remove(parents)
