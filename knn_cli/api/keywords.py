"""The keywords that jobs share. Each also takes the text that its option would: `"Age,Pay"`."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeAlias, TypedDict, TypeVar

from knn_cli.errors import InputError

if TYPE_CHECKING:
    from knn_cli.api.result import Result

P = ParamSpec("P")
R = TypeVar("R", bound="Result")

# A path, a bundled table's name, a frame, a list of rows or of dicts, or (X, y).
Data: TypeAlias = Any
Query: TypeAlias = str | float | Iterable[Any] | Mapping[Any, Any]
File: TypeAlias = str | os.PathLike[str]
Whole: TypeAlias = int | str
Wholes: TypeAlias = int | str | Iterable[int]
Names: TypeAlias = str | Sequence[str | int]
ByFeature: TypeAlias = str | Sequence[str] | Mapping[Any, Any]
# Called now and then with the work done and the work in all.
Progress: TypeAlias = Callable[[int, int], None]


class Repeated(tuple[str, ...]):
    """The texts of an option that was given more than once."""


class Options(TypedDict, total=False):
    """How to measure and vote, and how to read the table."""

    metric: str | None
    p: float | str | None
    scale: str | None
    weights: str | None
    bandwidth: float | str | None
    ties: str | None
    scale_by: ByFeature | None
    feature_weights: ByFeature | None
    order: ByFeature | None
    missing: str | None
    like: Any

    target: str | int | None
    no_target: bool
    id: str | int | None
    features: Names | None
    task: str | None
    header: bool | None
    decimal: str | None
    encoding: str | None
    sheet: str | int | None
    exact_labels: bool
    transpose: bool


def job(function: Callable[P, R]) -> Callable[P, R]:
    """Checks the keywords, fills them in from `like`, and tells the result what was read."""
    code = function.__code__
    own = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    known = [*own, *Options.__annotations__] if "options" in function.__annotations__ else own

    @wraps(function)
    def checked(*values: P.args, **keywords: P.kwargs) -> R:
        for keyword in keywords:
            if keyword not in known:
                from knn_cli.reading.roles.names import did_you_mean

                hint = did_you_mean(keyword, known)
                raise InputError(f"{function.__name__} has no keyword {keyword}.{hint}")
        if keywords.get("like") is not None:
            keywords.update(_mirrored(keywords))
        result = function(*values, **keywords)
        given = [*values, *(keywords.get(name) for name in ("data", "queries", "test"))]
        paths = [os.path.abspath(one) for one in given if isinstance(one, str | os.PathLike)]
        result.inputs = [*result.inputs, *paths]
        return result

    return checked


def _mirrored(keywords: dict[str, Any]) -> dict[str, Any]:
    """What the model sets and the caller doesn't."""
    from knn_cli.api.like import options_like

    stated = {name for name, value in keywords.items() if value is not None}
    # Each of these pairs is one choice.
    for pair in ({"metric", "p"}, {"weights", "bandwidth"}):
        if stated & pair:
            stated |= pair
    return {name: one for name, one in options_like(keywords["like"]).items() if name not in stated}
