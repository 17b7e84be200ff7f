"""A kernel that draws tables with given margins: Patefield (1981), Appl. Stat. 30, AS 159."""

import math

from rparity._core.random.samplers import uniform
from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.values.arrays import Floats, Ints


@helper
def _hypergeometric(state: Ints, row: int, column: int, total: int, logs: Floats) -> int:
    """A cell, given what is left of its margins. The search goes out from the likeliest value."""
    rest = total - row - column
    start = int(row * (column / total) + 0.5)
    margins = logs[row] + logs[total - row] + logs[total - column] + logs[column] - logs[total]
    cells = logs[start] + logs[column - start] + logs[row - start] + logs[rest + start]
    goal = uniform(state)
    while True:
        high = low = start
        reached = high_mass = low_mass = math.exp(margins - cells)
        if reached >= goal:
            return start
        while high < min(row, column) or low > max(0, -rest):
            if high < min(row, column):
                high_mass *= (column - high) * (row - high) / ((high + 1) * (rest + high + 1))
                high, reached = high + 1, reached + high_mass
                if reached >= goal:
                    return high
            if low > max(0, -rest):
                low_mass *= low * (rest + low) / ((column - low + 1) * (row - low + 1))
                low, reached = low - 1, reached + low_mass
                if reached >= goal:
                    return low
        goal = reached * uniform(state)  # rounding left the masses short of the goal


@lean_kernel
def fill_tables(
    state: Ints, tables: Ints, rows: Ints, columns: Ints, log_factorials: Floats
) -> None:
    """Fill tables of zeros, by rows from the left."""
    last_row, last_column = len(rows) - 1, len(columns) - 1
    for table in tables:
        unplaced = len(log_factorials) - 1
        for j in range(len(columns)):
            table[last_row, j] = columns[j]
        for i in range(last_row):
            in_row, in_block = rows[i], unplaced
            for j in range(last_column):
                if in_block == 0:
                    break
                in_column = table[last_row, j]
                table[i, j] = _hypergeometric(state, in_row, in_column, in_block, log_factorials)
                table[last_row, j] -= table[i, j]
                in_row, in_block = in_row - table[i, j], in_block - in_column
            table[i, last_column] = in_row
            table[last_row, last_column] -= in_row
            unplaced -= rows[i]
