"""A recipe as the engine knows it. Its policies are read once, into this record, and nothing probes them later."""

from typing import Protocol

import attrs

from ..tree.arrays import TIE
from ..tree.lazy import lazy
from ..tree.packed import PackedSplits
from ..tree.routing import Fallback
from ..views.claims import Policy, name_of
from .nodes import NodeBatch
from .outcomes import Target
from .search.splitters import Splitter
from .store import Job, MissingPlace, Segments


class MissingPolicy(Protocol):
    """Says where a row goes that a split cannot place."""

    @property
    def fallback(self) -> Fallback: ...

    @property
    def joins_search(self) -> bool:
        """Whether rows without a value take a branch as part of each candidate split."""

    def complete(self, nodes: NodeBatch, splits: PackedSplits) -> PackedSplits:
        """The chosen splits, with what they need in order to place such rows."""


@attrs.frozen(eq=False, kw_only=True, slots=False)
class Policies:
    """Everything that settles how a tree is grown.

    Attributes:
        splitters: For numeric, categorical and ordered features.
        min_rows: The least number of rows in a branch, whatever the splitter. It is 0 where a stopping rule limits
            size by weight, which takes the place of the default of one row.
    """

    target: Target
    criterion: Policy
    penalty: Policy | None
    features: Policy | None
    splitters: tuple[Splitter, ...]
    missing: MissingPolicy
    stopping: tuple[Policy, ...]
    leaf: Policy
    pruners: tuple[Policy, ...]
    min_rows: int

    def reading_rows(self) -> "Policies":
        """The same, for a criterion that has turned out to read rows."""
        return attrs.evolve(self, criterion=self.criterion.reading_rows())

    def segments(self, nodes: NodeBatch, job: Job) -> Segments:
        """The segments of a job, with their missing values where the search is to have them."""
        segments = nodes.rows.segments(job)
        return segments.placed(MissingPlace.LAST) if self.missing.joins_search else segments

    @property
    def max_leaves(self) -> int | None:
        return self.pruners[0].claims.max_leaves if self.pruners else None

    @property
    def forced_levels(self) -> int:
        return self.features.claims.forced_levels if self.features else 0

    @lazy
    def is_concave(self) -> bool:
        """Whether the criterion's claim of concavity holds. It is about the sums of the target alone."""
        claims = self.criterion.claims
        return bool(claims.concave) and not claims.reads_rows

    @lazy
    def has_near_ties(self) -> bool:
        """Whether the criterion's tolerance is far above rounding, so that a cut can win that is only near the best."""
        return self.criterion.claims.tolerance >= TIE

    @lazy
    def compares_features(self) -> bool:
        """Whether the choice at a node looks at each feature's best split, and not only at the highest score."""
        return any([self.criterion.rank, self.criterion.score_alone, self.penalty])

    @property
    def obstacle_to_bins(self) -> str | None:
        """Why bounds on the score cannot stand in for most cuts, or None if they can."""
        if not self.is_concave:
            return f"the criterion {self.criterion.name} is not declared concave, or reads rows"
        if self.compares_features or self.has_near_ties:
            return f"the criterion {self.criterion.name} needs more than the best cut of a node"
        for splitter in self.splitters:
            if splitter.needs_every_value:
                return f"the splitter {name_of(splitter)} needs every value of a column"
        return None
