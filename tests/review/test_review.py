"""The course of a review, on made-up sites."""

import json
from dataclasses import replace

import pytest

from benchmarks.simulated_reviews import accuracy, answered, made_up
from sda_lab import LabError
from sda_lab.core.review import wording
from sda_lab.core.review.answers import Answers, label_named


def told(review, labels, step=""):
    return review.answered({f"{row}.png": label for row, label in labels.items()}, step)


def until_the_proof(review, truth):
    while not review.proof:
        review = told(review, {row: truth[row] for row in review.to_review})
    return review


def test_chosen_answers_beat_random_ones_and_prove_nothing():
    gains = []
    for seed in range(5):
        first, truth = made_up(400, [0.25] * 4, "fair", seed)
        taught = answered(first.aiming_at(1), truth, 5, most=40)
        gains.append(accuracy(taught, truth) - accuracy(told(first, dict(enumerate(truth[:40]))), truth))
        assert taught.at_least is None and not any(one.interval for one in taught.counts)
    assert sum(gains) / len(gains) > 0.01


def test_a_proof_holds_the_table_still_and_counts_no_draw_after_one_that_was_passed_over():
    first, truth = made_up(400, [0.5, 0.5], "good", 0)
    begun = until_the_proof(first, truth)
    hard, *easy = begun.proof.order[:150]
    skipping = told(begun, {row: truth[row] for row in easy})
    assert skipping.at_least is None and skipping.to_review[0] == hard
    assert skipping.by_the_model == begun.by_the_model
    assert told(skipping, {hard: truth[hard]}).is_finished


def test_correcting_the_wrong_draws_first_does_not_hide_them():
    first, truth = made_up(400, [0.5, 0.5], "7% hidden mistakes", 0)
    begun = until_the_proof(first, truth)
    drawn = begun.proof.order[:80]
    wrong = {row: truth[row] for row in drawn if truth[row] != begun.by_row[row].label}
    labels = [{f"{row}.png": truth[row] for row in rows} for rows in (wrong, drawn)]
    steps = (*begun.answers.steps, *(Answers.given_at_first(one, are_learnt=True).steps[0] for one in labels))
    assert replace(begun, answers=begun.answers.but(steps=steps)).proof.found == len(wrong) > 2


def test_a_failed_proof_goes_back_to_teaching_and_undo_retraces_every_step():
    first, truth = made_up(600, [0.5, 0.5], "bad", 0)
    states = [replace(first, answers=Answers(turns=(0,), steps=told(first, {0: truth[0]}).answers.steps))]
    while not (last := states[-1]).is_finished:
        states.append(told(last, {row: truth[row] for row in last.to_review}, str(len(states))))
    assert len(last.answers.turns) >= 2 and accuracy(last, truth) >= 0.95
    teaching = next(one for one in states if not one.proof)
    assert all(one.interval for one in teaching.counts) and teaching.at_least is None
    for step, before in reversed([*enumerate(states[:-1], 1)]):
        last = last.without(str(step))
        assert (last.table, last.at_least, last.to_review) == (
            before.table,
            before.at_least,
            before.to_review,
        )


def test_cannot_tell_counts_as_wrong():
    first, truth = made_up(100, [0.5, 0.5], "good", 0)
    whole = told(first, dict(enumerate(truth)) | dict.fromkeys(range(6)))
    assert (whole.at_least, whole.is_finished, whole.to_review) == (0.94, False, [])
    assert "out of reach" in wording.verdict(whole) and whole.by_row[0].flagged
    assert [one.interval[1] - one.interval[0] for one in whole.counts] == [6, 6]
    assert whole.aiming_at(0.94).is_finished


def test_a_class_that_was_never_trained_on_is_learnt():
    first, truth = made_up(400, [0.4, 0.4, 0.2], "good", 0)
    features, chances = first.basis()
    chances = chances[:, :2] / chances[:, :2].sum(axis=1, keepdims=True)
    lines = [
        one._replace(label=str(own.argmax()))
        for one, own in zip(first.site.predictions, chances, strict=True)
    ]
    blind = replace(
        first,
        site=first.site.but(predictions=lines),
        trained_classes=("0", "1"),
        basis=lambda: (features, chances),
    )
    taught = answered(blind, truth, 5, most=40)
    assert (
        accuracy(blind, truth) < 0.85 and accuracy(taught, truth) > 0.94 and taught.classes == ["0", "1", "2"]
    )
    with pytest.raises(LabError, match="at most 50 classes"):
        told(blind, {row: f"class {row}" for row in range(51)})


def test_a_run_without_features_is_reviewed_too():
    first, truth = made_up(300, [0.5, 0.5], "fair", 1)
    last = answered(replace(first, basis=lambda: None), truth, 10)
    assert last.is_finished and accuracy(last, truth) >= 0.95 and len(last.given) < 250


def test_a_target_that_takes_nearly_every_picture_is_known_at_once():
    first, _ = made_up(300, [0.5, 0.5], "good", 0)
    assert "nearly every picture" in wording.verdict(first.aiming_at(0.999))
    assert "nearly every picture" not in wording.verdict(first)
    with pytest.raises(LabError, match="a share of the table"):
        first.aiming_at(float("nan"))


@pytest.mark.parametrize(("passed_over", "counted"), [(0, 30), (1, None)])
def test_stored_checks_correct_only_their_own_rows_and_count_if_they_were_drawn(passed_over, counted):
    first, truth = made_up(100, [0.5, 0.5], "bad", 0)
    drawn = {f"{row}.png": truth[row] for row in first.first_proof.order[passed_over:30]}
    review = replace(
        first, answers=Answers.from_json(json.dumps({"version": 1, "drawn": drawn, "picked": {}}))
    )
    assert [one.label for one in review.table] == [drawn.get(one.file, one.label) for one in first.table]
    assert (review.estimate and review.estimate.pictures) == counted and bool(review.at_least) == bool(
        counted
    )


def test_a_class_goes_before_our_own_words():
    assert [label_named(one, ["Cat"]) for one in ("cat ", "None of these", "Cannot tell", "dog")] == [
        "Cat",
        "",
        None,
        "dog",
    ]
    assert label_named("cannot tell", ["Cannot tell"]) == "Cannot tell"
