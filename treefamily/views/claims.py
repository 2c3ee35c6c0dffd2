"""What a policy claims about itself, and which of its optional methods count.

Two rules keep a claim from being read where nobody made it. A setting is no claim, whatever its name. And a claim
holds only for the code that made it: not for a subclass that overrides that code, nor for a function that wraps it.
"""

import inspect
from collections.abc import Callable
from functools import lru_cache, partial
from types import FunctionType, MethodType
from typing import Any, TypeVar

import attrs

from ..tree.lazy import lazy
from ..tree.schema import Task

F = TypeVar("F", bound=Callable[..., Any])

#: The claims that a class may also make one by one, as in `concave = True`.
CLASS_CLAIMS = ("concave", "task", "tolerance", "vectorized", "counts_weight", "entropy_order")
#: Overriding one of these changes nothing that a claim is about.
_BESIDE_THE_CODE = {
    *CLASS_CLAIMS,
    "claims",
    "rank",
    "score_alone",
    "review",
    "working",
    "remarks",
    "describe",
    "reason",
}


@attrs.frozen(kw_only=True)
class Claims:
    """Facts about a policy that the builder relies on. A function gets them from `declare`.

    A class has an attribute or a property `claims` that holds them. The first six may also be class attributes of
    their own, as in `concave = True`.

    Attributes:
        concave: For a criterion: it is the decrease of a concave impurity, or is otherwise convex in the counts of
            one branch. For regression it must also depend on nothing but the branches' weights and means. The search
            then skips most cuts. A false claim can hide the best split, so test it with `check_criterion`. It is
            ignored for a criterion that reads side columns or rows.
        task: It works only for `"classification"` or only for `"regression"`.
        tolerance: For a criterion: scores closer than this are tied, and the first wins. For regression it is in units
            of the node's variance. Scores within a relative 1e-9 are always tied.
        vectorized: It takes many nodes at once, perhaps of several trees. For a stopping rule, a leaf or a choice of
            features, each field of the `NodeView` then has a leading axis of nodes, and so must the result. A pruner
            gets one `Tree` with `n_roots` roots.
        counts_weight: It takes a unit of weight for one row, so a fit warns of weights on a much smaller scale.
        entropy_order: For an impurity of classes: it is a positive multiple of the Tsallis entropy of this order, which
            is 1 for Shannon's and 2 for Gini's. For a criterion: it is the decrease of such an impurity, times the
            share of the weight whose value is known. The search then scores only the leading cuts. For a number only 2
            makes sense: the variance.
        grows_with_rows: For a criterion: whether its score is a total over the rows, as chi-square is, and not a figure
            for each unit of weight, as a gain is. Importances and `max_leaf_nodes` need to know. None has the fit find
            out, by doubling a table.
        reads_rows: For a criterion or a pruner: it reads side columns or rows. Without this claim the fit finds that
            out, and starts again.
        penalty: For a criterion: a penalty to use in place of the recipe's, or False for none.
        tree_seeded: While its own seed is None, it takes that of the tree from `node.draw`, `column.draw` or
            `training.seed`. The trees of a forest can then grow together.
        forced_levels: For a choice of features: the number of levels at the top whose splits a pruner must not replace.
        max_leaves: For a recipe's first pruner: it keeps so many leaves, best splits first. The builder then grows
            only those.
    """

    concave: bool = False
    task: Task | None = None
    tolerance: float = 0.0
    vectorized: bool = False
    counts_weight: bool = False
    entropy_order: float | None = None
    grows_with_rows: bool | None = None
    reads_rows: bool = False
    penalty: Any = None
    tree_seeded: bool = False
    forced_levels: int = 0
    max_leaves: int | None = None

    @classmethod
    def of(cls, policy: object) -> "Claims":
        """What a policy claims. A wrapper that leaves the policy's results as they are can pass them on."""
        stored = getattr(policy, "__dict__", ())
        described = _describing_names(type(policy))  # type: ignore[arg-type]
        together = attribute(policy, "claims")
        claims = together if isinstance(together, Claims) else NO_CLAIMS
        names = [
            name for name in CLASS_CLAIMS if (name in stored or name in described) and not _is_setting(policy, name)
        ]
        made = {name: value for name in names if (value := attribute(policy, name)) is not None}
        if not made:
            return claims
        return Claims(**made) if claims is NO_CLAIMS else attrs.evolve(claims, **made)


NO_CLAIMS = Claims()


@attrs.frozen(eq=False, slots=False)
class Policy:
    """The function in a slot, with what it claims and the optional methods that it has.

    Attributes:
        rank: A criterion's second stage.
        score_alone: A criterion's final score for a split by itself.
        review: What a choice of features has to say about the finished tree.
    """

    function: Callable[..., Any]
    claims: Claims
    rank: Callable[..., Any] | None = None
    score_alone: Callable[..., Any] | None = None
    review: Callable[..., Any] | None = None

    @classmethod
    def of(cls, function: Callable[..., Any]) -> "Policy":
        methods = method(function, "rank"), method(function, "score_alone"), method(function, "review")
        return cls(function, Claims.of(function), *methods)

    @lazy
    def name(self) -> str:
        return name_of(self.function)

    def reading_rows(self) -> "Policy":
        """The criterion, once it is known to read side columns or rows."""
        return attrs.evolve(self, claims=attrs.evolve(self.claims, reads_rows=True))


def declare(**claims: Any) -> Callable[[F], F]:
    """Decorate a function or a class with `Claims`, as in `@declare(concave=True)`."""
    declared = Claims(**claims)

    def mark(policy: Any) -> Any:
        policy.claims = declared
        return policy

    return mark


def attribute(policy: object, name: str) -> Any:
    """An attribute that describes a policy's code. None if it has none, or if it was written for other code."""
    if name not in getattr(policy, "__dict__", ()) and name not in _describing_names(type(policy)):  # type: ignore[arg-type]
        return None
    value = getattr(policy, name, None)
    wrapped = getattr(policy, "__wrapped__", None)  # functools.wraps sets this, and copies all attributes
    return None if value is getattr(wrapped, name, None) else value


def method(policy: object, name: str) -> Any:
    """An optional method of a policy, or None. A setting of that name is no method."""
    found = getattr(policy, name, None)
    return found if callable(found) and not _is_setting(policy, name) else None


def name_of(policy: object) -> str:
    """What to call a policy in a message."""
    return getattr(policy, "__name__", None) or repr(policy)


def _is_setting(policy: object, name: str) -> bool:
    """Whether an object keeps this attribute for itself, or takes it as an argument. A function has no settings."""
    if isinstance(policy, FunctionType | MethodType | partial):
        return False
    return name in getattr(policy, "__dict__", ()) or name in _setting_names(type(policy))  # type: ignore[arg-type]


@lru_cache(maxsize=1024)
def _setting_names(kind: type) -> frozenset[str]:
    """The slots of a class, and the arguments of its constructor."""
    constructors = [getattr(kind, name) for name in ("__init__", "__new__")]
    arguments = {name for own in filter(inspect.isfunction, constructors) for name in inspect.signature(own).parameters}
    slots = {name for name in dir(kind) if inspect.ismemberdescriptor(getattr(kind, name, None))}
    return frozenset(arguments | slots)


@lru_cache(maxsize=1024)
def _describing_names(kind: type) -> frozenset[str]:
    """The attributes of a class, without those that it inherits from a base whose code it overrides."""
    names: set[str] = set()
    later_code: set[str] = set()
    for base in kind.__mro__:
        if not any(name in dir(base) for name in later_code):
            names.update(vars(base))
        later_code.update(name for name, member in vars(base).items() if _is_code(name, member))
    return frozenset(names)


def _is_code(name: str, member: object) -> bool:
    if name in _BESIDE_THE_CODE or (name.startswith("__") and name != "__call__"):
        return False
    return callable(member) or isinstance(member, property | staticmethod | classmethod)
