"""Whether `NA` in a column is a missing value, or a label such as North America."""

import re
from collections.abc import Iterable

import pandas as pd

from confoundry.data.encoding.options import missing_option
from confoundry.data.encoding.values import Values
from confoundry.errors import InputError

_REGION = re.compile("AFR?|AN|AP|APAC|APJ|AS|ASIA|AU|EMEA|EUR?|LA|LATAM|MEA?|OC|ROW|SA")
_ION = re.compile("K|Cl|Ca|Mg|Fe|Zn|Li|Cu|Al|Mn")
_TWO_CAPITALS = re.compile("[A-Z]{2}")
_NO_CODES = re.compile("[ACGT]{2}|NO|OK|SI|JA|II|IV|VI")  # genotypes, answers and stages


def na_is_label(name: str, values: Values, others: Iterable[pd.Series]) -> bool:
    """It is one among labels of its own sort, unless the table writes its blanks that way."""
    peers = set(values.labels) - {"NA", "Na"}
    if "Na" in values.labels and any(map(_ION.fullmatch, peers)):
        return True
    if "NA" not in values.labels or not peers:
        return False
    regions = sum(bool(_REGION.fullmatch(peer)) for peer in peers) / len(peers)
    are_codes = all(map(_TWO_CAPITALS.fullmatch, peers)) and not all(
        map(_NO_CODES.fullmatch, peers)
    )
    if regions > 0.5 or not are_codes:
        return regions >= 0.5
    if any(other.dtype.kind == "O" and other.isin(["NA"]).any() for other in others):
        return False
    raise InputError(
        f"Column {name!r} holds 'NA' beside codes such as {min(peers)!r}. If NA means missing, "
        f"give {missing_option(name, ['NA'])}; if it is a code too, {missing_option(name, [])}."
    )
