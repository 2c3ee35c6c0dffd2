"""Exact weakest-link pruning: the price of a leaf at which each split stops paying for itself.

A *link* is some splits that fall together. Its price is the risk that they save for each leaf that they add. Going up
the tree, a node absorbs the links below it that would outlast it, since they can only fall together with it. The links
of a subtree wait in a skew heap, which is a heap that is quick to merge with another.
"""

import numpy as np

from ...tree.arrays import TIE, FloatArray, IntArray, Records
from ...tree.compiled import inlined, kernel
from ...tree.tree import Tree

#: The link that a node heads, and the two links under it in its heap.
LINK = np.dtype([*[(name, float) for name in ("price", "saving", "n_leaves")], ("left", np.intp), ("right", np.intp)])
NO_LINK = -1


def weakest_links(tree: Tree, savings: FloatArray) -> FloatArray:
    """For each node, the least price of a leaf at which its split is pruned away."""
    links = np.zeros(tree.n_nodes, LINK)
    _find_links(tree.families, savings, links)
    prices = links["price"].copy()
    prices[prices <= TIE * tree.risks / tree.leaves_by_root[tree.roots]] = 0.0
    for level in tree.levels[1:]:
        prices[level] = np.minimum(prices[level], prices[tree.parents[level]])
    return prices


@kernel
def _find_links(families: IntArray, savings: FloatArray, links: Records) -> None:
    for node in range(len(links) - 1, -1, -1):
        if families[node] == families[node + 1]:
            continue
        dearest = NO_LINK
        for child in range(families[node], families[node + 1]):
            if families[child] < families[child + 1]:
                dearest = _merge(links, dearest, child)
        saving = savings[node]
        n_leaves = families[node + 1] - families[node] - 1.0
        while dearest != NO_LINK and links[dearest]["price"] > saving / n_leaves:
            saving += links[dearest]["saving"]
            n_leaves += links[dearest]["n_leaves"]
            dearest = _merge(links, links[dearest]["left"], links[dearest]["right"])

        # No link that is left is dearer than the node's own, so that heads the heap of its subtree.
        link = links[node]
        link["price"] = saving / n_leaves
        link["saving"] = saving
        link["n_leaves"] = n_leaves
        link["left"] = dearest
        link["right"] = NO_LINK


@inlined
def _merge(links: Records, one: int, other: int) -> int:
    """The head of the union of two heaps. Swapping the sides on the way down keeps the heap shallow."""
    head = above = NO_LINK
    while one != NO_LINK or other != NO_LINK:
        if one == NO_LINK or (other != NO_LINK and links[other]["price"] > links[one]["price"]):
            one, other = other, one
        if above == NO_LINK:
            head = one
        else:
            links[above]["left"] = one
        if other == NO_LINK:
            break
        above = one
        one = links[above]["right"]
        links[above]["right"] = links[above]["left"]
    return head
