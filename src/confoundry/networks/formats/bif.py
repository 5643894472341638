"""BIF, through pgmpy: pyAgrum's reader refuses labels as common as `<5` and `12+`."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from confoundry.errors import InputError
from confoundry.networks.formats.checks import Declarations
from confoundry.networks.formats.text import read_text

_COMMENT = re.compile(r'("[^"]*")|/\*.*?\*/|//[^\n]*', re.DOTALL)
_PROBABILITY_BLOCK = re.compile(r"(\bprobability ?\([^{};]*\{)([^{}]*)\}")
_DEFAULT_ROW = re.compile(r"(?:^|(?<=;))\s*default ([^;]*);")


def read_bif(path: Path) -> Declarations:
    parse = _reader()
    text = " ".join(_COMMENT.sub(r"\1", read_text(path)).split())
    # pgmpy takes a default row for the whole table, so it is shown none.
    rows = [_DEFAULT_ROW.search(body) for _, body in _PROBABILITY_BLOCK.findall(text)]
    text = _PROBABILITY_BLOCK.sub(lambda m: f"{m[1]}{_DEFAULT_ROW.sub('', m[2])}}}\n", text)
    # It finds statements and the ends of blocks by their line feeds.
    text = re.sub(r"; ?\}", ";}\n", text).replace(";", ";\n")
    try:
        reader = parse(string=text + "\n")
        defaults = [row and list(map(float, row[1].replace(",", " ").split())) for row in rows]
    except KeyError as error:
        raise InputError(f"it uses the variable {error} without declaring it") from error
    except Exception as error:  # the reader has no error of its own
        raise InputError("a block is malformed, or a row has a wrong state or length") from error
    if len(defaults) != len(reader.variable_cpds):
        raise InputError("a variable has two probability blocks, or one is malformed")
    return Declarations(
        reader.variable_names,
        reader.variable_states,
        reader.variable_parents,
        {name: table.T for name, table in reader.variable_cpds.items()},
        {name: row for name, row in zip(reader.variable_cpds, defaults, strict=True) if row},
    )


@cache
def _reader() -> Any:
    """pgmpy's reader, with its grammars built once: they take far longer than a usual file."""
    from pgmpy.readwrite import BIFReader  # takes seconds, so only when a file must be parsed

    variables = BIFReader.get_variable_grammar(None)
    probabilities = BIFReader.get_probability_grammar(None)

    class Reader(BIFReader):
        get_variable_grammar = staticmethod(lambda: variables)
        get_probability_grammar = staticmethod(lambda: probabilities)

    return Reader
