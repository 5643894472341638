"""No sample of a network, and none of the real tables, is stopped or altered."""

import numpy as np
import pandas as pd
import pytest

from confoundry import read_table
from confoundry.data.encoding.cleaning import clean
from confoundry.data.rows import independent_rows
from confoundry.networks.catalog import load_network
from confoundry.simulate.ancestral import draw_columns
from tests.public_data import PUBLIC_DATA

# Deterministic nodes, sums, duplicate columns, exclusive events and many repeated rows.
NETWORKS = ["asia", "alarm", "hailfinder", "win95pts", "water"]
PUBLISHED = ["emergency", "disputed2", "case", "student2", "BOPfailure1"]


def assert_unaltered(frame, identifiers=()):
    cleaned = clean(frame)
    varying = [name for name in frame if frame[name].nunique() > 1 and name not in identifiers]
    assert list(cleaned.table.names) == varying
    assert not any(record.missing or record.skip for record in cleaned.columns)
    assert independent_rows(cleaned.table) == (cleaned.table, ())


@pytest.mark.parametrize("name", NETWORKS + PUBLISHED)
def test_samples_of_networks(name):
    source = PUBLIC_DATA / "networks" / f"{name}.bif.gz" if name in PUBLISHED else name
    if name in PUBLISHED and not source.exists():
        pytest.skip("the published networks are absent")
    network = load_network(source)
    for rows in (200, 5000):
        codes = np.array(draw_columns(network, rows, 100))
        numbered = pd.DataFrame(codes.T, columns=network.names)
        labelled = map(pd.Categorical.from_codes, codes, network.labels, strict=True)
        for frame in (
            numbered,
            numbered + 1,
            pd.DataFrame(dict(zip(numbered, labelled, strict=True))),
        ):
            assert_unaltered(frame)


@pytest.mark.parametrize("path", sorted(PUBLIC_DATA.glob("*.?sv")), ids=lambda path: path.name)
def test_real_tables(path):
    assert_unaltered(read_table(path)[0], identifiers=["seqn"])
