"""A flattened table to a matrix whose rows are probability distributions."""

from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy from scipy.sparse import csr_array

from math_ai_agents.inputs.errors import path_text
from math_ai_agents.inputs.limits import MAX_FAULTS_OF_A_KIND, ROW_TOLERANCE
from math_ai_agents.inputs.tables import Table
from math_ai_agents.models.arrays import Bools, Floats, Ints, Matrix

_ROUNDING = 1e-12  # a sum this near to 1 is floating-point noise, not the user's rounding
_ALWAYS_DENSE = 40_000  # cells


@dataclass(frozen=True)
class Rows:
    """The nonzero probabilities of the rows that were written, as a compressed sparse matrix.

    `ids` is each row's flat position along the leading axes, in rising order; row n has the
    entries from `starts[n]` up to `starts[n + 1]`.
    """

    ids: Ints
    starts: Ints
    columns: Ints
    values: Floats
    width: int

    @staticmethod
    def gather(positions: Ints, values: Floats, width: int) -> Rows:
        """Sort entries, given by their flat positions in the whole table, into rows."""
        if not values.all():
            positions, values = positions[values != 0], values[values != 0]
        if (positions[1:] < positions[:-1]).any():
            order = positions.argsort(kind="stable")
            positions, values = positions[order], values[order]
        row = positions // width
        edge = np.ones(len(row) + 1, bool)
        np.not_equal(row[1:], row[:-1], out=edge[1:-1])
        starts = edge.nonzero()[0]
        return Rows(row[starts[:-1]], starts, positions - row * width, values, width)

    def per_entry(self, per_row: NDArray[Any]) -> NDArray[Any]:
        return per_row.repeat(np.diff(self.starts))

    @property
    def positions(self) -> Ints:
        return np.asarray(self.per_entry(self.ids * self.width) + self.columns)

    def sums(self, per_entry: Floats) -> Floats:
        return np.add.reduceat(per_entry, self.starts[:-1])

    def only(self, kept_rows: Bools) -> Rows:
        if kept_rows.all():
            return self
        kept = self.per_entry(kept_rows)
        return Rows.gather(self.positions[kept], self.values[kept], self.width)

    def adding(self, positions: Ints, value: float) -> Rows:
        values = np.append(self.values, np.full(len(positions), value))
        return Rows.gather(np.append(self.positions, positions), values, self.width)

    def matrix(self) -> Matrix:
        """One row for each id: dense if it is small or mostly full, and otherwise sparse."""
        height = len(self.ids)
        if height * self.width > max(_ALWAYS_DENSE, 4 * len(self.values)):
            return self.sparse()
        full = np.zeros((height, self.width))
        full[self.per_entry(np.arange(height)), self.columns] = self.values
        return full

    def sparse(self) -> csr_array:
        index = np.int32 if len(self.values) < 2**31 else np.int64
        parts = (self.values, self.columns.astype(index), self.starts.astype(index))
        return csr_array(parts, shape=(len(self.ids), self.width))


def read_matrix(table: Table, notes: list[str]) -> Matrix:
    """A table that needs all its rows. One that is full and right is only reshaped."""
    if table.full and not table.faults:
        matrix = table.entries[1].reshape(-1, table.axes[-1].size)
        if matrix.min() >= 0 and np.abs(matrix.sum(axis=1) - 1).max() <= _ROUNDING:
            return matrix
    return read_rows(table, notes, complete=True).matrix()


def read_rows(table: Table, notes: list[str], *, complete: bool) -> Rows:
    """Check that each row sums to 1, and rescale those that nearly do, saying so in `notes`.

    A row of zeros counts as left out, which is a fault if the table must be `complete`.
    """
    depth, width = len(table.axes) - 1, max(table.axes[-1].size, 1)
    positions, values = table.entries
    if values.min(initial=0) < 0:
        negative = values[values < 0]
        remedy = "Write a probability between 0 and 1."
        table.refuse(
            depth + 1, positions[values < 0], lambda n: (f"found {negative[n]:.12g}", remedy)
        )
    rows = Rows.gather(positions, values, width)
    sums = rows.sums(rows.values)
    error = np.abs(sums - 1)
    if error.max(initial=0) > _ROUNDING:
        wrong = (error > ROW_TOLERANCE + _ROUNDING) & ~np.isin(rows.ids, table.spoilt_rows)
        _refuse_sums(table, rows, wrong.nonzero()[0], sums)
        table.check()
        notes.append(_rescaled(table, rows.ids[error > _ROUNDING], sums[error > _ROUNDING]))
        rows = replace(rows, values=rows.values / rows.per_entry(sums))
    table.check()
    if complete and len(rows.ids) < (height := prod(table.shape[:-1])):
        first = np.arange(min(height, len(rows.ids) + MAX_FAULTS_OF_A_KIND))
        require_rows(table, rows, first)
    return rows


def require_rows(table: Table, rows: Rows, needed: Ints) -> None:
    """Refuse a table that lacks any of these rows."""
    missing = needed[~np.isin(needed, rows.ids)][:MAX_FAULTS_OF_A_KIND]
    remedy = f"Give probabilities over the {table.axes[-1].field} that sum to 1."
    table.refuse(len(table.axes) - 1, missing, lambda _: ("is missing or sums to 0", remedy))
    table.check()


def _refuse_sums(table: Table, rows: Rows, wrong: Ints, sums: Floats) -> None:
    column_sums = np.bincount(rows.columns, rows.values, rows.width)
    transposed = len(table.axes) == 2 and np.abs(column_sums - 1).max() <= ROW_TOLERANCE

    def why(n: int) -> tuple[str, str]:
        row, total = wrong[n], sums[wrong[n]]
        terms = rows.values[rows.starts[row] : rows.starts[row + 1]]
        written = " + ".join(f"{term:.10g}" for term in terms[:6]) + " + ..." * (len(terms) > 6)
        if abs(total - 100) < 0.5:
            remedy = 'These look like percentages: write 0.85 or "85%" for 85.'
        elif transposed:
            square = table.axes[0].noun == table.axes[1].noun
            layout = "state by next state" if square else table.layout
            remedy = f"The columns sum to 1, so transpose the table: it must be {layout}."
        elif abs(total - 1) < 0.02:
            remedy = 'Make it sum to 1. Fractions such as "1/3" need no rounding.'
        else:
            remedy = "Make it sum to 1."
        return f"sums to {total:.10g} ({written})", remedy

    table.refuse(len(table.axes) - 1, rows.ids[wrong], why)


def _rescaled(table: Table, ids: Ints, sums: Floats) -> str:
    first = path_text(table.path_to(int(ids[0]), len(table.axes) - 1))
    others = f", as were {len(ids) - 1} more of that table's rows" if len(ids) > 1 else ""
    return f"{first} summed to {sums[0]:.13g} and was rescaled to 1{others}."
