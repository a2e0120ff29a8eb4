"""What makes a function of `api/` one of the library's: a full signature, and checked keywords."""

import os
from collections.abc import Callable, Sequence, Sized
from functools import wraps
from inspect import Parameter, Signature
from typing import Any, ParamSpec, TypeVar, cast

from knn_cli.api.common.options import Options
from knn_cli.api.common.result import Result
from knn_cli.errors import InputError
from knn_cli.reading.frames import is_list
from knn_cli.reading.roles.names import did_you_mean

P = ParamSpec("P")
R = TypeVar("R", bound=Result)

# What scikit-learn calls our keywords.
OUR_KEYWORDS = {
    **dict.fromkeys(["cv", "n_splits"], "folds"),
    **dict.fromkeys(["estimator", "model", "pipeline"], "like"),
    **{"n_neighbors": "k", "n_neighbours": "k", "test_size": "split", "random_state": "seed"},
    **{"scaler": "scale", "y_true": "truth", "predict_proba": "probabilities"},
}


def job(function: Callable[P, R]) -> Callable[P, R]:
    """Checks the keywords, fills them in from `like`, and tells the result what was read."""
    signature, name = _spelt_out(function), function.__name__
    unpaired = f"X and y go in together, as one pair in brackets: knn.{name}((X, y), ...)."

    @wraps(function)
    def checked(*values: P.args, **keywords: P.kwargs) -> R:
        for keyword in keywords:
            if keyword in ("X", "y"):
                raise InputError(unpaired)
            if keyword not in signature.parameters:
                hint = _hint(keyword, list(signature.parameters))
                raise InputError(f"{name} has no keyword {keyword}.{hint}")
        try:
            if keywords.get("like") is None:
                result = function(*values, **keywords)
            else:
                from knn_cli.api.common.pipeline import mirrored

                bound = signature.bind(*values, **keywords)
                bound.apply_defaults()
                result = cast(Callable[..., R], function)(**mirrored(bound.arguments))
        except (InputError, TypeError):
            if _are_x_and_y(values):
                raise InputError(unpaired) from None
            raise
        given = [*values, *(keywords.get(name) for name in ("data", "queries", "test"))]
        paths = [os.path.abspath(path) for path in given if isinstance(path, str | os.PathLike)]
        result.inputs = [*result.inputs, *paths]
        return result

    checked.__signature__ = signature  # type: ignore[attr-defined]
    return checked


def _hint(keyword: str, known: list[str]) -> str:
    ours = OUR_KEYWORDS.get(keyword)
    return f" Here it is called {ours}." if ours in known else did_you_mean(keyword, known)


def _are_x_and_y(values: Sequence[Any]) -> bool:
    """Whether a table is followed by one value for each row, and so too many to be a query."""
    if len(values) < 2 or not all(is_list(v) and isinstance(v, Sized) for v in values[:2]):
        return False
    from knn_cli.reading.frames.building import is_flat

    x, y = values[:2]
    first: Any = x.columns if hasattr(x, "columns") else next(iter(x), None)
    width = len(first) if isinstance(first, Sized) else 1
    return not isinstance(x, tuple | dict) and is_flat(y) and len(y) == len(x) > width


def _spelt_out(function: Callable[..., Result]) -> Signature:
    """The signature with each of the Options in place of `**options`.

    Type checkers read `Unpack[Options]`, but `help` and a notebook's Tab key read only this. It
    leaves out the types, which would bury the names of thirty keywords.
    """
    parameters = dict(Signature.from_callable(function).parameters)
    if parameters.pop("options", None):
        for name, kind in Options.__annotations__.items():
            default = False if kind is bool else None
            parameters[name] = Parameter(name, Parameter.KEYWORD_ONLY, default=default)
    return Signature([typed.replace(annotation=Parameter.empty) for typed in parameters.values()])
