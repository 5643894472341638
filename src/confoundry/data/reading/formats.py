"""The formats that are not read, so that a refusal can name them."""

import re
from pathlib import Path

from confoundry.errors import InputError

_EXPORT = "Save the table as CSV, .xlsx or .parquet."
_FROM_R = "In R, save the table with write.csv() or haven::write_sav()."

# What the file is, its suffixes, how it starts whatever it is called, and the way out.
_NOT_READ = (
    ("an R data file", ".rda .rdata .rds", rb"RD[ABX][23]\n", _FROM_R),
    ("a Weka ARFF file", ".arff", rb"(?i)(%.*\n|\s)*+@relation\s", _EXPORT),
    ("JSON", ".json .jsonl .ndjson", rb"\s*(\{|\[[{\[\r\n])", _EXPORT),
    ("XML or HTML", ".xml .html .htm", rb"(?i)\s*<(\?xml|!doctype|html|table\b)", _EXPORT),
    ("an Arrow or Feather file", ".arrow .feather", None, _EXPORT),
    ("an HDF5 or NetCDF file", ".h5 .hdf5 .nc", rb"\x89HDF", _EXPORT),
    ("a MATLAB file", "", rb"MATLAB \d\.\d MAT", _EXPORT),
    ("a NumPy file", ".npy .npz", None, _EXPORT),
    ("a Python pickle", ".pkl .pickle", None, _EXPORT),
    ("a database", ".sqlite .sqlite3 .duckdb .mdb .accdb .dbf", rb"SQLite format", _EXPORT),
    ("a document", ".pdf .doc .docx .odt .rtf", None, _EXPORT),
    ("an Apple Numbers file", ".numbers", None, _EXPORT),
    ("a SAS catalogue of labels", ".sas7bcat", None, "Name the .sas7bdat file beside it."),
    ("a compressed file", ".zip .gz .bz2 .xz .zst .7z .rar .tar .tgz", rb"\x1f\x8b", "Unpack it."),
)
_MISNAMED = (
    ("a Stata file", rb"<stata_dta>", ".dta"),
    ("an SPSS file", rb"\$FL[23]@", ".sav"),
    ("a SAS transport file", rb"HEADER RECORD\*{7}LIB", ".xpt"),
)


def refuse_by_suffix(path: Path) -> None:
    for name, suffixes, _, remedy in _NOT_READ:
        if path.suffix.lower() in suffixes.split():
            raise InputError(f"{path} is {name}, a format that is not read. {remedy}")


def refuse_by_content(content: bytes, path: Path) -> None:
    """Refuse a file that its name does not give away, before it is taken for delimited text."""
    head = content[:100_000].removeprefix(b"\xef\xbb\xbf")
    for name, _, start, remedy in _NOT_READ:
        if start and re.match(start, head):
            raise InputError(f"{path} is {name}, a format that is not read. {remedy}")
    for name, start, suffix in _MISNAMED:
        if re.match(start, head):
            raise InputError(f"{path} is {name}. Give it the suffix {suffix}.")
