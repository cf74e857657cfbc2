"""A site's table as it stands after a person's answers, and what a further answer makes of it."""

import math
import secrets
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..data.answers import CANNOT_TELL, CHECKED, NO_CLASS_WORDS
from ..errors import LabError
from ..models.predictions import UNUSUAL, Prediction
from ..results.labelled import Estimate, LabelledSite
from . import bounds, forecast
from .answers import LEAST_TARGET, NO_CLASS, Answers, Labels, Step
from .learner import Floats, Learner
from .proof import LEAST_DRAWS, Proof

ASKED_AT_ONCE, MOST_NEW_CLASSES = 10, 50
# Before each proof, this share of the pictures is taught, or this many if that is less.
TAUGHT_SHARE, TAUGHT_PICTURES = 0.1, 50
# While the table seems right enough, its proof is given up only for a plan that takes less than this share of
# the remaining draws.
PATIENCE = 0.7


@dataclass(frozen=True)
class Count:
    label: str
    # The table gives this many pictures the label, and `count` pictures probably are of the class.
    in_table: int
    count: int
    interval: tuple[int, int] | None

    @property
    def title(self) -> str:
        return self.label or NO_CLASS_WORDS

    @property
    def text(self) -> str:
        return f"{self.count:,}" + (" ({:,} to {:,})".format(*self.interval) if self.interval else "")


@dataclass(frozen=True)
class Review:
    site: LabelledSite
    trained_classes: tuple[str, ...]
    answers: Answers
    # The basis is the site's features with the model's probabilities, if the run has them.
    basis: Callable[[], tuple[Floats, Floats] | None] = lambda: None

    @property
    def size(self) -> int:
        return len(self.site.predictions)

    @cached_property
    def rows(self) -> dict[str, int]:
        return {one.file: row for row, one in enumerate(self.site.predictions)}

    @cached_property
    def given(self) -> dict[int, str | None]:
        return self._given_in(None)

    @cached_property
    def left(self) -> list[int]:
        return [row for row in range(self.size) if row not in self.given]

    @cached_property
    def classes(self) -> list[str]:
        """The classes that the model was trained on, and then those that the person named."""
        named = (label for label in self.answers.labels().values() if label)
        return [*dict.fromkeys([*self.trained_classes, *named, *filter(None, self._said)])]

    @cached_property
    def by_the_model(self) -> list[tuple[str, float]]:
        """Each row's label and confidence."""
        return [*self.answers.relearnt] or [(one.label, one.confidence) for one in self.site.predictions]

    @cached_property
    def by_row(self) -> list[Prediction]:
        def line(row: int, first: Prediction) -> Prediction:
            if row not in self.given:
                return Prediction.of(first.file, *self.by_the_model[row], is_unusual=first.remark == UNUSUAL)
            if (label := self.given[row]) is None:
                return Prediction(first.file, *self.by_the_model[row], CANNOT_TELL)
            return Prediction(first.file, label, 1.0, CHECKED)

        return [line(*one) for one in enumerate(self.site.predictions)]

    @property
    def table(self) -> list[Prediction]:
        return sorted(self.by_row)

    @cached_property
    def proof(self) -> Proof | None:
        if (start := self.answers.proof_start) is None:
            return None
        return Proof(
            self._said, self.given, {*self._given_in(start)}, bounds.risk_of(len(self.answers.turns) // 2)
        )

    @cached_property
    def untold(self) -> int:
        """How many answers are “cannot tell”. Each counts as a wrong label."""
        return [*self.given.values()].count(None)

    @cached_property
    def allowed(self) -> int:
        """How many of the pictures without an answer may be wrong."""
        return math.floor(self.size * (1 - self.answers.target) + 1e-9) - self.untold

    @property
    def is_finished(self) -> bool:
        return bool(self.site.predictions) and self._most_wrong_left <= self.allowed

    @property
    def at_least(self) -> float | None:
        if self.is_finished or (self.proof and self.proof.draws) or (self.given and not self.left):
            return (self.size - self.untold - self._most_wrong_left) / self.size
        return None

    @cached_property
    def to_review(self) -> list[int]:
        if self.is_finished or not self.left:
            return []
        if self.proof:
            return [row for row in self.proof.order if row not in self.given][:ASKED_AT_ONCE]
        return self._learner()[0].most_telling(self.left, ASKED_AT_ONCE)

    @cached_property
    def answers_needed(self) -> int:
        """About how many more answers it will take to meet the target."""
        if not (proof := self.proof):
            return sum(self._plan)
        drawn, wrong = len(proof.draws), self._doubts.sum() + proof.corrected
        left, allowed = len(proof.order) - drawn, self.allowed + proof.corrected
        return min(
            forecast.draws_needed(left, wrong, allowed, proof.risk, drawn, proof.found), len(self.left)
        )

    @cached_property
    def counts(self) -> list[Count]:
        in_table, answered = Counter(one.label for one in self.by_row), Counter(self.given.values())
        untold = Counter(self._said[row] for row, label in self.given.items() if label is None)

        def count(label: str) -> Count:
            shown, least = in_table[label], answered[label]
            most = least + len(self.left) + self.untold
            if self.proof and len(self.proof.draws) >= LEAST_DRAWS:
                low, likely, high = np.add(shown, self.proof.miscount(label))
                low, high = low - untold[label], high + self.untold - untold[label]
            elif label in self.answers.intervals:
                (low, high), likely = self.answers.intervals[label], shown
            elif self.is_finished or not self.left:
                low, likely, high = least, shown, most
            else:
                return Count(label, shown, shown, None)
            low, high = np.clip([math.floor(low), math.ceil(high)], least, most).tolist()
            return Count(label, shown, min(max(round(likely), low), high), (low, high))

        return [*map(count, self.classes + [NO_CLASS] * bool(in_table[NO_CLASS]))] if in_table else []

    @cached_property
    def first_proof(self) -> Proof:
        """The proof of the model's own table, as it was before the model was taught any pictures."""
        said = [self.site.untaught.get(one.file, one.label) for one in self.site.predictions]
        return Proof(said, self.given, set(), bounds.risk_of(0))

    @property
    def estimate(self) -> Estimate | None:
        """How often the model is right by itself."""
        for proof in filter(None, (self.proof, self.first_proof)):
            if (drawn := len(proof.draws)) and drawn >= min(LEAST_DRAWS, self.size):
                right = drawn - proof.found
                span = bounds.interval(right, drawn)
                return Estimate(
                    accuracy=right / drawn, interval=span, source="checked pictures", pictures=drawn
                )
        return self.site.estimate

    def answered(self, labels: Labels, step_id: str = "", *, were_asked: bool | None = None) -> "Review":
        """Adds a step. Only pictures that were asked for, and not picked, show how often the model errs."""
        named = {*self.classes, *labels.values()} - {*self.trained_classes, NO_CLASS, None}
        if len(named) > MOST_NEW_CLASSES:
            raise LabError(f"A review can add at most {MOST_NEW_CLASSES} classes to the model’s.")
        earlier = self.answers.labels().items()
        labels = {file: label for file, label in labels.items() if (file, label) not in earlier}
        if not labels:
            return self
        fresh = {
            self.rows[file]: label for file, label in labels.items() if self.rows[file] not in self.given
        }
        outcomes = [(self.by_the_model[row][1], label != self._said[row]) for row, label in fresh.items()]
        if were_asked is None:
            were_asked = fresh.keys() <= {*self.to_review}
        step = Step(
            id=step_id or secrets.token_hex(6), labels=labels, outcomes=tuple(outcomes) if were_asked else ()
        )
        after = self._but(steps=(*self.answers.steps, step))
        return (after if self.proof else after.relearnt()).steered()

    def without(self, step_id: str) -> "Review":
        """Undoes a step, and any turn between teaching and proving that came after it."""
        steps = self.answers.steps
        if (place := {step.id: place for place, step in enumerate(steps)}.get(step_id)) is None:
            return self
        turns = tuple(turn for turn in self.answers.turns if turn <= place)
        after = self._but(steps=steps[:place] + steps[place + 1 :], turns=turns)
        if turns != self.answers.turns:
            return after._but(intervals={}).relearnt()
        return after if self.proof else after.relearnt()

    def aiming_at(self, target: float) -> "Review":
        if not LEAST_TARGET <= target <= 1:
            raise LabError(
                f"The target is a share of the table from {LEAST_TARGET} to 1, and not {target:g}."
            )
        return self if target == self.answers.target else self._but(target=target).steered()

    def relearnt(self) -> "Review":
        """The model learns from every answer that is not part of the present proof."""
        if not self.answers.labels(self.answers.proof_start):
            return self._but(relearnt=())
        learner, classes = self._learner()
        chances = learner.chances.astype(float)
        labels, confidences = [classes[one] for one in chances.argmax(axis=1)], chances.max(axis=1).round(4)
        return self._but(relearnt=tuple(zip(labels, confidences.tolist(), strict=True)))

    def steered(self) -> "Review":
        """Turns from teaching to proving, or back, if that should finish sooner."""
        turns, now = self.answers.turns, len(self.answers.steps)
        if self.is_finished or not self.left:
            return self
        if not self.proof:
            return self if self._plan.to_teach or self.allowed < 0 else self._but(turns=(*turns, now))
        if turns[-1] == now:  # Nothing has been drawn, so the proof can be called off at no cost.
            return self._but(turns=turns[:-1]).steered()
        teaching = self._but(turns=(*turns, now))
        patience = PATIENCE if self._doubts.sum() <= self.allowed else 1
        if self.allowed >= 0 and teaching.answers_needed >= patience * self.answers_needed:
            return self
        intervals = {one.label: one.interval for one in self.counts if one.interval}
        return teaching._but(intervals=intervals).relearnt()

    def _but(self, **changes: object) -> "Review":
        return replace(self, answers=self.answers.model_copy(update=changes))

    def _given_in(self, steps: int | None) -> dict[int, str | None]:
        return {
            self.rows[file]: label for file, label in self.answers.labels(steps).items() if file in self.rows
        }

    @cached_property
    def _said(self) -> list[str]:
        return [label for label, _ in self.by_the_model]

    @cached_property
    def _most_wrong_left(self) -> int:
        return min(self.proof.most_wrong_left, len(self.left)) if self.proof else len(self.left)

    @cached_property
    def _doubts(self) -> Floats:
        confidences = np.array([self.by_the_model[row][1] for row in self.left])
        return forecast.doubts(confidences, [one for step in self.answers.steps for one in step.outcomes])

    @cached_property
    def _plan(self) -> forecast.Plan:
        turns = self.answers.turns
        taught = len(self.given) - len(self._given_in(turns[-1] if turns else 0))
        least = min(round(TAUGHT_SHARE * self.size), TAUGHT_PICTURES)
        return forecast.best_plan(
            self._doubts, self.allowed, bounds.risk_of(len(turns) // 2), max(least - taught, 0)
        )

    def _learner(self) -> tuple[Learner, list[str]]:
        taught = {
            row: one for row, one in self._given_in(self.answers.proof_start).items() if one is not None
        }
        classes = [*dict.fromkeys([*self.trained_classes, *taught.values()])]
        features, chances = self.basis() or self._basis_in_the_table()
        return Learner(features, chances, {row: classes.index(one) for row, one in taught.items()}), classes

    def _basis_in_the_table(self) -> tuple[Floats, Floats]:
        """Without features, all that can be learnt is which classes the model takes for which."""
        _, labels, confidences, _ = map(np.array, zip(*self.site.predictions, strict=True))
        is_label, sure = labels[:, None] == np.array(self.trained_classes), confidences[:, None]
        return np.zeros((len(labels), 0)), np.where(is_label, sure, (1 - sure) / (is_label.shape[1] - 1))
