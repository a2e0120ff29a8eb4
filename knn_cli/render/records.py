"""Results as records for JSON. Numbers are in full, whatever `--digits` says."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from knn_cli.core.dataset import Dataset, target_of
from knn_cli.core.method import CHOICES, Method, Metric
from knn_cli.core.ranking import Ranked
from knn_cli.core.working import Working
from knn_cli.experiments.comparison import Comparison
from knn_cli.experiments.evaluation import Evaluation, Score
from knn_cli.experiments.splits import Folds, TestRows
from knn_cli.experiments.units import UnitsCheck
from knn_cli.lesson.sheet import Sheet

if TYPE_CHECKING:
    from knn_cli.practice.exercises import Exercise
    from knn_cli.practice.marking import Marks

Record = dict[str, Any]


def reading_record(dataset: Dataset, rows_skipped: int, notes: Sequence[str]) -> Record:
    return {
        "task": dataset.task,
        "target": dataset.target and dataset.target.name,
        "features": dataset.feature_names,
        "rows_used": len(dataset),
        "rows_skipped": rows_skipped,
        "notes": notes,
    }


def explain_record(sheet: Sheet, units: UnitsCheck | None) -> Record:
    working = sheet.working
    return {
        "query": working.query,
        **_method(working.method),
        "ranking": [_ranked(ranked) for ranked in sheet.nearest],
        **_decision(working),
        "units_check": units
        and {
            "shares": dict(zip(sheet.dataset.feature_names, units.shares.of_feature, strict=True)),
            "scaled_prediction": units.scaled.decision.prediction,
        },
    }


def distance_record(working: Working) -> Record:
    measurement = working.ranking[0].measurement
    return {
        "features": working.dataset.feature_names,
        "metric": working.method.metric,
        "terms": measurement.terms,
        "distance": measurement.distance,
    }


def comparison_record(comparison: Comparison) -> Record:
    base = comparison.base
    return {
        "query": base.query,
        **_method(base.method),
        "prediction": base.decision.prediction,
        "by_k": [{"k": one.method.k, **_decision(one)} for one in comparison.by_k],
        **{
            f"by_{setting}": [
                {setting: variant.choice, **_decision(variant.working)}
                for variant in comparison.variants
                if variant.setting == setting and variant.working
            ]
            for setting in CHOICES
        },
    }


def tuning_record(evaluation: Evaluation) -> Record:
    split, confusion = evaluation.split, evaluation.confusion()
    test = {Folds: "folds", TestRows: "test"}.get(type(split), "leave-one-out")
    return {
        **{key: value for key, value in _method(evaluation.method).items() if key != "k"},
        "split": test,
        "rows_tested": len(evaluation.tested),
        "best_k": evaluation.best.k,
        "scores": [{"k": score.k, **_score(score)} for score in evaluation.scores],
        "baseline": {"prediction": evaluation.baseline_guess, **_score(evaluation.baseline)},
        "confusion": confusion and asdict(confusion),
    }


def marks_record(marks: "Marks") -> Record:
    return {
        "correct": marks.first_wrong_step is None,
        "first_wrong_step": marks.first_wrong_step,
        "slips": [
            {
                "row": mark.row.number,
                "name": mark.row.name,
                "kind": mark.slip.kind,
                "given": mark.written.value,
                "distance": mark.measurement.distance,
            }
            for mark in marks.distances
            if mark.slip
        ],
        "neighbours": marks.neighbours and marks.neighbours.verdict,
        "answer": marks.answer and marks.answer.verdict,
        "answer_slip": marks.answer and marks.answer.slip and marks.answer.slip.kind,
        "conventions": marks.conventions,
        "prediction": marks.working.decision.prediction,
    }


def exercises_record(
    seed: int, versions: Sequence[Sequence["Exercise"]], *, key: bool = True
) -> Record:
    def solution(working: Working) -> Record:
        return {"ranking": [*map(_ranked, working.ranking)], **_decision(working)} if key else {}

    def record(version: int, exercise: "Exercise") -> Record:
        dataset = exercise.parts[0].dataset
        rows = map(dataset.row, range(len(dataset)))
        return {
            "version": version,
            "topic": exercise.topic,
            "columns": [dataset.name_header, *dataset.feature_names, target_of(dataset).name],
            "rows": [[row.name, *row.point, row.target] for row in rows],
            "query": exercise.parts[0].query,
            "parts": [_method(part.method) | solution(part) for part in exercise.parts],
        }

    numbered = enumerate(versions, start=1)
    return {"seed": seed, "exercises": [record(n, one) for n, sheet in numbered for one in sheet]}


def _method(method: Method) -> Record:
    return {**asdict(method), "p": method.p if method.metric is Metric.MINKOWSKI else None}


def _ranked(ranked: Ranked) -> Record:
    return {
        "rank": ranked.rank,
        "row": ranked.row.number,
        "name": ranked.row.name,
        "terms": ranked.measurement.terms,
        "distance": ranked.measurement.distance,
        "target": ranked.row.target,
    }


def _decision(working: Working) -> Record:
    decision = working.decision
    return {
        "neighbours": [neighbour.row.number for neighbour in working.neighbours],
        "votes": decision.votes,
        "distance_tie": decision.distance_tie,
        "vote_tie": decision.vote_tie,
        "prediction": decision.prediction,
    }


def _score(score: Score) -> Record:
    return {key: value for key, value in asdict(score).items() if key != "k" and value is not None}
