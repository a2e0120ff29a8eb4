"""The parts that the jobs' JSON records share. Numbers are in full, however many are shown."""

from collections.abc import Sequence
from typing import Any

from knn_cli.api.method_options import options_of
from knn_cli.core.method import Method
from knn_cli.core.ranking import Ranked
from knn_cli.core.working import Working
from knn_cli.errors import as_flag, spelt
from knn_cli.reading.problem import Problem

Record = dict[str, Any]


def reading_record(problem: Problem, more_notes: Sequence[str] = ()) -> Record:
    dataset, options = problem.dataset, problem.table.options
    less_common = {
        "order": dict(options.order),
        "missing": options.keep_gaps and "skip",
        "transpose": options.transpose,
    }
    return {
        "task": dataset.task,
        "target": dataset.target and dataset.target.name,
        "features": dataset.feature_names,
        "rows_used": len(dataset),
        "rows_skipped": problem.rows_skipped,
        "notes": [spelt(note, as_flag) for note in (*problem.notes, *more_notes)],
        **{name: value for name, value in less_common.items() if value},
        **({} if problem.truth is None else {"truth": problem.truth}),
    }


def method_record(method: Method) -> Record:
    return {"k": method.k, **options_of(method)}


def ranked_record(ranked: Ranked) -> Record:
    return {
        "rank": ranked.rank,
        "row": ranked.row.number,
        "name": ranked.row.name,
        "terms": ranked.measurement.terms,
        "distance": ranked.measurement.distance,
        "target": ranked.row.target,
    }


def decision_record(working: Working) -> Record:
    decision = working.decision
    return {
        "neighbours": [neighbour.row.number for neighbour in working.neighbours],
        "votes": decision.votes,
        "distance_tie": decision.distance_tie,
        "vote_tie": decision.vote_tie,
        "prediction": decision.prediction,
    }
