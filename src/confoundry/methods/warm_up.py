"""A tiny fit that makes Numba load or compile every kernel, before anything is timed or forked."""

from functools import cache

import numpy as np
from numba.core import event

from confoundry.data.constraints import Constraints
from confoundry.data.table import MISSING, Table
from confoundry.kernels.canonical import canonical_form
from confoundry.kernels.columns import make_columns
from confoundry.kernels.counting import count_extensions
from confoundry.kernels.jit import CompileNotice
from confoundry.scores.pair import PairScore
from confoundry.search.blanks import fill_blanks
from confoundry.search.budget import Budget
from confoundry.search.hill import HillClimbing
from confoundry.search.latents import LatentSearch
from confoundry.search.order.parent_sets import empty_menu, offer_entry
from confoundry.search.structure import Problem

_ROWS = 1500


@cache
def warm_up() -> None:
    with event.install_listener("numba:compile", CompileNotice()):
        canonical, budget = canonical_form(_toy_table()), Budget()
        codes = fill_blanks(canonical.codes, canonical.n_states, budget, 0)
        columns = make_columns(codes, canonical.n_states)
        problem = Problem(columns, Constraints.none(len(codes)), budget, 0)
        LatentSearch(1.0, 1.0, weak_arcs=True, many_children=True).run(problem)
        # Kernels that a search need not reach.
        HillClimbing(problem, "bic", 1.0).run()
        pair = PairScore(columns, np.array([0]), np.array([1]))
        _ = pair.against_arcs, pair.gain, pair.n_states
        offer_entry(empty_menu(1), 0, 0, 0.0)
        count_extensions(columns, np.arange(1), np.arange(1))


def _toy_table() -> Table:
    """A confounded pair with a parent each, four children of one hidden cause, and a blank."""
    coins = np.random.default_rng(0).random((12, _ROWS)) < 0.5
    c, d, pair_cause, cause = coins[:4].astype(np.int16)
    codes = np.stack([c, d, c + pair_cause, d + pair_cause, *(cause + coins[4:8])])
    codes[0, 0] = MISSING
    return Table(tuple("abcdefgh"), (("0", "1", "2"),) * len(codes), codes)
