"""A district's tables laid end to end, and where each distinct row falls in them."""

from typing import NamedTuple

import numpy as np

from confoundry.kernels.arrays import Codes, Floats, Ints
from confoundry.kernels.counting import group_rows
from confoundry.kernels.jit import inner, kernel
from confoundry.models.families.tables import Shape, n_parameters
from confoundry.models.structure import District

_PARENT, _CHILD = 1, 2


class Layout(NamedTuple):
    """A lane is one joint state of the hidden variables. A slot is a table's observed part.

    Distinct row i occurs `weights[i]` times, and takes the slot `slots[i, f]` of table f, which in
    lane k is the cell `cells[slot, k]` of all tables. `causes[f, k]` is that lane's configuration
    of the table's hidden variables. `starts[f]` gives the table's first slot, cell and parameter.
    `groups` gives each row of the data its distinct row, and `margins` counts each slot's rows.
    `strata[i]` numbers the row's configuration of all that is no child of a hidden variable.
    `examples` holds a row of the data for each slot's configuration of the observed parents.
    """

    groups: Ints
    weights: Floats
    strata: Ints
    slots: Ints
    cells: Ints
    causes: Ints
    shapes: Ints
    forms: Ints
    starts: Ints
    margins: Floats
    examples: Ints
    n_hidden: int

    @property
    def n_lanes(self) -> int:
        return self.cells.shape[1]


def lay_out(district: District, codes: Codes, n_states: Ints) -> Layout:
    """The district's hidden families come first. `codes` has no blanks."""
    hidden = [family.node for family in district if family.node < 0]
    nodes = hidden + sorted({v for f in district for v in (f.node, *f.parents) if v >= 0})
    place = {node: index for index, node in enumerate(nodes)}
    roles = np.zeros((len(district), len(nodes)), np.int64)
    for index, family in enumerate(district):
        roles[index, place[family.node]] = _CHILD
        for parent in family.parents:
            roles[index, place[parent]] = _PARENT
    states = np.array([family.states for family in district if family.node < 0], np.int64)
    forms = np.array([family.form for family in district])
    return _lay_out(codes, n_states, np.array(nodes[len(states) :]), states, roles, forms)


@inner
def shape_of(layout: Layout, table: int) -> Shape:
    return layout.shapes[table, 0], layout.shapes[table, 1], layout.shapes[table, 2]


@kernel
def _lay_out(
    codes: Codes, n_states: Ints, observed: Ints, states: Ints, roles: Ints, forms: Ints
) -> Layout:
    groups, rows, sizes = group_rows(codes, n_states, observed)
    n_tables, n_hidden, n_lanes = len(roles), len(states), 1
    for count in states:
        n_lanes *= count
    distinct, widths = np.zeros((len(observed), len(rows)), np.int16), observed.copy()
    weights = np.zeros(len(rows))
    for v in range(len(observed)):
        widths[v] = n_states[observed[v]]
        for row in range(len(rows)):
            distinct[v, row], weights[row] = codes[observed[v], rows[row]], sizes[row]
    slots, starts = np.zeros((len(rows), n_tables), np.int64), np.zeros((n_tables + 1, 3), np.int64)
    shapes, causes = np.zeros((n_tables, 3), np.int64), np.zeros((n_tables, n_lanes), np.int64)
    parents = observed.copy()
    for table in range(n_tables):
        n_parents, child = 0, -1
        for v in range(len(observed)):
            parents[n_parents] = v
            n_parents += roles[table, n_hidden + v] == _PARENT
            child = v if roles[table, n_hidden + v] == _CHILD else child
        configurations, firsts, _ = group_rows(distinct, widths, parents[:n_parents])
        width = widths[child] if child >= 0 else 1
        n_causes = _number(roles[table], states, causes[table])
        for row in range(len(rows)):
            state = distinct[child, row] if child >= 0 else 0
            slots[row, table] = starts[table, 0] + configurations[row] * width + state
        shape = (
            (len(firsts), n_causes, width)
            if child >= 0
            else (len(firsts) * n_causes // states[table], 1, states[table])
        )
        shapes[table, 0], shapes[table, 1], shapes[table, 2] = shape
        starts[table + 1, 0] = starts[table, 0] + len(firsts) * width
        starts[table + 1, 1] = starts[table, 1] + len(firsts) * width * n_causes
        starts[table + 1, 2] = starts[table, 2] + n_parameters(forms[table], shape)
    n_parents = 0
    for v in range(len(observed)):
        parents[n_parents], n_parents = v, n_parents + 1
        for table in range(n_tables):
            n_parents -= roles[table, n_hidden + v] == _CHILD
    strata = group_rows(distinct, widths, parents[:n_parents])[0]
    cells = np.zeros((starts[-1, 0], n_lanes), np.int64)
    examples = np.zeros(starts[-1, 0], np.int64)
    layout = Layout(
        groups,
        weights,
        strata,
        slots,
        cells,
        causes,
        shapes,
        forms,
        starts,
        np.zeros(len(cells)),
        examples,
        n_hidden,
    )
    _locate(layout, rows)
    return layout


@inner
def _number(roles: Ints, states: Ints, causes: Ints) -> int:
    """Number the lanes by the hidden variables in one table, and count those numbers."""
    count = 1
    for role in (_PARENT, _CHILD):
        stride = len(causes)
        for hidden in range(len(states)):
            stride //= states[hidden]
            if roles[hidden] == role:
                count *= states[hidden]
                for lane in range(len(causes)):
                    causes[lane] = causes[lane] * states[hidden] + lane // stride % states[hidden]
    return count


@inner
def _locate(layout: Layout, rows: Ints) -> None:
    for table in range(len(layout.forms)):
        # A hidden variable's own state varies by lane, as a hidden parent's does.
        width = layout.shapes[table, 2] if table >= layout.n_hidden else 1
        first_slot, first_cell = layout.starts[table, 0], layout.starts[table, 1]
        n_causes = layout.causes[table, -1] + 1
        for t in range((layout.starts[table + 1, 0] - first_slot) // width):
            for x in range(width):
                for lane in range(layout.cells.shape[1]):
                    cell = (t * n_causes + layout.causes[table, lane]) * width + x
                    layout.cells[first_slot + t * width + x, lane] = first_cell + cell
        for row in range(len(rows)):
            layout.margins[layout.slots[row, table]] += layout.weights[row]
            layout.examples[layout.slots[row, table]] = rows[row]
