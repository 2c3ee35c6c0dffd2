"""Tsallis's entropies as kernels measure them. Order 1 is Shannon's entropy, and order 2 is Gini's impurity.

They depend on a branch only through its mass and a sum with one *term* for each class, which a row changes in one term.
"""

import math

import numpy as np

from ...tree.compiled import inlined

TINY = np.finfo(np.float64).tiny
#: Most counts are small whole numbers, and looking up their terms is several times as fast as a logarithm.
SHANNON_TERMS = np.array([count * math.log(count + TINY) for count in range(4096)])


@inlined
def term(count: float, order: float) -> float:
    if order == 2:
        return count * count
    if order != 1:
        return count**order
    if count < len(SHANNON_TERMS) and int(count) == count:
        return SHANNON_TERMS[np.uintp(int(count))]
    return count * math.log(count + TINY)


@inlined
def impurity(mass: float, terms: float, order: float) -> float:
    """The entropy of a branch, times its mass."""
    if order == 1:
        return term(mass, order) - terms
    if order == 2:
        return mass - terms / (mass + TINY)
    return mass * (1 - terms / (mass**order + TINY)) / (order - 1)
