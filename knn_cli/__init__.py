"""K-nearest neighbours, worked out the way you would by hand.

>>> import knn_cli as knn
>>> knn.explain("fitness", query=[160, 60], k=3).prediction
'Fit'

A table is a path, a bundled table's name, a pandas, polars or pyarrow frame, a list of rows or of
dicts, or `(X, y)`. Keywords are the commands' options, with Python values:

    metric, p, scale, weights, bandwidth, ties     how to measure and vote
    scale_by, feature_weights, order, missing      what an exercise says about single features
    target, no_target, id, features, task          what each column is for
    header, transpose, sheet, decimal, encoding, exact_labels    how a file is written
    like                                           a scikit-learn model to take the method from
"""

# Python names a subpackage here when it is first imported. Done now, that can't hide the function.
__import__("practice", globals(), level=1)
del globals()["practice"]

__version__ = "0.4.1"
__all__ = ["InputError", "Result"]
__all__ += ["check", "compare", "distance", "explain", "plot", "practice", "predict", "tune"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from knn_cli.api.check import check
    from knn_cli.api.common.result import Result
    from knn_cli.api.compare import compare
    from knn_cli.api.distance import distance
    from knn_cli.api.explain import explain
    from knn_cli.api.plot import plot
    from knn_cli.api.practice import practice
    from knn_cli.api.predict import predict
    from knn_cli.api.tune import tune
    from knn_cli.errors import InputError
else:

    def __getattr__(name: str) -> object:
        """Each name is loaded on first use, so that a command starts with only what it needs."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = {"InputError": "errors", "Result": "api.common.result"}.get(name, f"api.{name}")
        return getattr(__import__(f"{__name__}.{home}", fromlist=[name]), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
