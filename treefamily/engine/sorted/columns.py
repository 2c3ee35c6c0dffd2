"""Sorted columns. Each is sorted once, and stays sorted within every node as it is partitioned stably."""

from functools import partial
from typing import NamedTuple

import attrs
import numpy as np

from ...tree.arrays import FloatArray, IntArray, Records, filled, offsets
from ...tree.cohort import Cohort
from ...tree.compiled import kernel, prefetch
from ..entries import AHEAD, MEMBER_MASK, PADDING, RANK_MASK
from ..workers import Workers
from .presort import presort

NO_MEMBER = np.iinfo(np.int32).max
#: Where an old member has gone: the new member, its child (or -1 for nowhere), and the next such record (or -1).
COPY = np.dtype([("member", np.int32), ("child", np.int32), ("next", np.int32)])


class Columns(NamedTuple):
    """For each feature, the entries of node `i` lie in order at `entries[feature, bounds[i]:bounds[i + 1]]`."""

    entries: IntArray
    bounds: IntArray
    n_members: int
    #: Whether they are needed after they have been partitioned.
    is_kept: bool = False


def sort_rows(values: FloatArray, rows: IntArray, workers: Workers) -> Columns:
    """The columns of one node, whose members are positions in `rows`."""
    entries = np.empty((values.shape[1], len(rows) + PADDING), np.int64)
    jobs = workers.share_out(np.arange(values.shape[1]), len(rows))
    workers.map(partial(presort, values, rows, entries=entries), jobs)
    return Columns(entries, np.array([0, len(rows)]), len(rows))


def sort_columns(values: FloatArray, cohort: Cohort, workers: Workers) -> Columns:
    """Sort the rows of all nodes together, and then deal them out to the nodes."""
    members = cohort.members
    together = sort_rows(values, cohort.rows[members], workers)
    if len(cohort) == 1 and len(members) == len(cohort.rows):
        return together
    sources = np.empty(len(cohort.rows), np.int32)
    sources[members] = np.arange(len(members))
    return ParentColumns(together, np.zeros(len(cohort), np.intp), sources).partition(cohort, workers)


@attrs.frozen(eq=False)
class DistinctValues:
    """The values of each feature over the whole table.

    Attributes:
        table: (features, rows) the value of each rank, padded with NaN.
        closest: (features,) the distance between the two closest values.
    """

    table: FloatArray
    closest: FloatArray

    @classmethod
    def of(cls, values: FloatArray, features: IntArray) -> "DistinctValues":
        """Only the rows of these features are filled in."""
        table = np.empty(values.shape[::-1])
        closest = np.full(len(table), np.inf)
        for feature in features:
            column = values[:, feature]
            distinct = np.unique(column[~np.isnan(column)])
            table[feature, : len(distinct)] = distinct
            table[feature, len(distinct) :] = np.nan
            with np.errstate(over="ignore"):
                closest[feature] = np.diff(distinct).min(initial=np.inf)
        return cls(table, closest)


@attrs.frozen(eq=False)
class ParentColumns:
    """The parents' columns, waiting to be partitioned among those children that are not leaves.

    Attributes:
        parents: The parent of each child.
        sources: The member of a parent that each member of a child came from.
        divided: Whether a member may have gone to several children.
    """

    columns: Columns
    parents: IntArray
    sources: IntArray
    divided: bool = False

    def take(self, children: IntArray) -> "ParentColumns":
        return ParentColumns(self.columns, self.parents[children], self.sources, self.divided)

    def partition(self, cohort: Cohort, workers: Workers) -> Columns:
        old = self.columns
        parents = self.parents
        bounds = offsets(cohort.sizes)
        two_way = not self.divided and not (parents[2:] == parents[:-2]).any()
        in_place = two_way and not old.is_kept
        entries = old.entries if in_place else np.empty((len(old.entries), bounds[-1] + PADDING), np.int64)
        new = Columns(entries, bounds, len(cohort.rows))
        if two_way:
            new_members = filled(old.n_members, -1, np.int32)
            _find_new_members(self.sources, cohort.starts, cohort.stops, new_members)
            move = partial(_partition_in_two, old, new, (parents, cohort.starts, new_members))
        else:
            n_records = old.n_members + (bounds[-1] if self.divided else 0)
            copies = np.full(3 * n_records, -1, np.int32).view(COPY)
            _find_copies(self.sources, cohort.starts, cohort.stops, copies, old.n_members)
            move = partial(_partition_in_many, old, new, (parents, copies))
        jobs = workers.share_out(np.arange(len(entries)), old.bounds[-1])
        workers.map(lambda features: move(features, np.empty(bounds[-1] + len(bounds), np.int64)), jobs)
        return new


@kernel
def _find_new_members(sources: IntArray, starts: IntArray, stops: IntArray, new_members: IntArray) -> None:
    for child in range(len(starts)):
        for member in range(np.uintp(starts[child]), np.uintp(stops[child])):
            new_members[np.uintp(sources[member])] = member


@kernel
def _partition_in_two(
    old: Columns, new: Columns, links: tuple[IntArray, IntArray, IntArray], features: IntArray, spare: IntArray
) -> None:
    """The new columns may be the old ones, as no child lies beyond its parent."""
    parents, starts, new_members = links
    for feature in features:
        source = old.entries[feature]
        target = new.entries[feature]
        for child in range(len(parents)):
            parent = parents[child]
            if child and parents[child - 1] == parent:
                continue
            has_sibling = child + 1 < len(parents) and parents[child + 1] == parent
            siblings_start = starts[child + 1] if has_sibling else NO_MEMBER
            end = np.uintp(new.bounds[child])
            n_spare = np.uintp(0)
            # Without a branch to mispredict: write each entry to both sides, and let one side keep it.
            for position in range(np.uintp(old.bounds[parent]), np.uintp(old.bounds[parent + 1])):
                prefetch(new_members, source[position + AHEAD] & MEMBER_MASK)
                new_member = new_members[source[position] & MEMBER_MASK]
                target[end] = spare[n_spare] = source[position] & RANK_MASK | new_member
                end += np.uintp(np.uint32(new_member) < siblings_start)
                n_spare += np.uintp(new_member >= siblings_start)
            for position in range(n_spare):
                target[end + position] = spare[position]


@kernel
def _find_copies(sources: IntArray, starts: IntArray, stops: IntArray, copies: Records, n_used: int) -> None:
    """Each old member has a record of its own. Further ones are taken from after the first `n_used`."""
    for child in range(len(starts)):
        for member in range(np.uintp(starts[child]), np.uintp(stops[child])):
            copy = copies[np.uintp(sources[member])]
            if copy["child"] >= 0:
                copies[n_used] = copy
                copy["next"] = n_used
                n_used += 1
            copy["member"] = member
            copy["child"] = child


@kernel
def _partition_in_many(
    old: Columns, new: Columns, links: tuple[IntArray, Records], features: IntArray, ends: IntArray
) -> None:
    """An entry is copied to each child that its member went to."""
    parents, copies = links
    for feature in features:
        source = old.entries[feature]
        target = new.entries[feature]
        for child in range(len(parents)):
            ends[child] = new.bounds[child]
        for position in range(np.uintp(old.bounds[parents[0]]), np.uintp(old.bounds[parents[-1] + 1])):
            prefetch(copies, source[position + AHEAD] & MEMBER_MASK)
            copy = copies[source[position] & MEMBER_MASK]
            while copy["child"] >= 0:
                owner = np.uint32(copy["child"])
                target[np.uintp(ends[owner])] = source[position] & RANK_MASK | copy["member"]
                ends[owner] += 1
                if copy["next"] < 0:
                    break
                copy = copies[np.uint32(copy["next"])]
