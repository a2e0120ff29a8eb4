"""What makes a function of `api/` one of the library's: a full signature, and checked keywords."""

import os
from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature
from typing import Any, ParamSpec, TypeVar

from knn_cli.api.common.options import Options
from knn_cli.api.common.result import Result
from knn_cli.errors import InputError

P = ParamSpec("P")
R = TypeVar("R", bound=Result)


def job(function: Callable[P, R]) -> Callable[P, R]:
    """Checks the keywords, fills them in from `like`, and tells the result what was read."""
    signature = _spelt_out(function)

    @wraps(function)
    def checked(*values: P.args, **keywords: P.kwargs) -> R:
        for keyword in keywords:
            if keyword not in signature.parameters:
                from knn_cli.reading.roles.names import did_you_mean

                hint = did_you_mean(keyword, list(signature.parameters))
                raise InputError(f"{function.__name__} has no keyword {keyword}.{hint}")
        if keywords.get("like") is not None:
            keywords.update(_from_model(keywords))
        result = function(*values, **keywords)
        given = [*values, *(keywords.get(name) for name in ("data", "queries", "test"))]
        paths = [os.path.abspath(path) for path in given if isinstance(path, str | os.PathLike)]
        result.inputs = [*result.inputs, *paths]
        return result

    checked.__signature__ = signature  # type: ignore[attr-defined]
    return checked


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


def _from_model(keywords: dict[str, Any]) -> dict[str, Any]:
    """The options that the model sets and the caller doesn't."""
    from knn_cli.api.common.scikit_learn import options_like

    stated = {name for name, value in keywords.items() if value is not None}
    # Each of these pairs is one choice.
    for pair in ({"metric", "p"}, {"weights", "bandwidth"}):
        if stated & pair:
            stated |= pair
    mirrored = options_like(keywords["like"])
    return {name: value for name, value in mirrored.items() if name not in stated}
