"""Slow and obvious Markov chain arithmetic in exact fractions."""

from fractions import Fraction


def reachable_sets(rows):
    """For each state, itself and every state that it can lead to."""
    reach = [{i} | {j for j, chance in enumerate(row) if chance} for i, row in enumerate(rows)]
    for _ in rows:
        reach = [set().union(*(reach[j] for j in found)) for found in reach]
    return reach


def solve_exactly(rows, reward):
    """Solve x = reward + rows · x by Gauss-Jordan elimination."""
    n = len(rows)
    system = [
        [Fraction(int(i == j) - rows[i][j]) for j in range(n)] + [Fraction(reward[i])]
        for i in range(n)
    ]
    for i in range(n):
        pivot = [entry / system[i][i] for entry in system[i]]
        system = [
            [a - row[i] * b for a, b in zip(row, pivot, strict=True)] if row[i] else row
            for row in system
        ]
        system[i] = pivot
    return [row[n] for row in system]
