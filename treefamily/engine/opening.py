"""Choosing the store for some rows. The choice affects speed and memory, and never the tree."""

from .binned.store import BinnedRows
from .policies import Policies
from .sample import NUMERIC, Sample
from .sorted.store import SortedRows
from .store import RowStore


def open_store(sample: Sample, policies: Policies, is_watched: bool = False) -> RowStore:
    """The store of the roots. An observer, and a side column, need the rows that bins would pool."""
    has_numbers = len(sample.by_kind[NUMERIC]) > 0
    needs_rows = is_watched or bool(sample.data.side)
    if sample.is_large and has_numbers and not needs_rows and policies.obstacle_to_bins is None:
        return BinnedRows.at_roots(sample)
    return SortedRows.at_roots(sample)
