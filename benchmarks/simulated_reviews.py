"""Whether a review's bound and counts are true, on made-up sites whose truth is known.

`python -m benchmarks.simulated_reviews [--reviews 1000]`. The user stops as soon as the target is met.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

import numpy as np
from scipy.special import softmax
from tabulate import tabulate

from sda_lab.core.models.predictions import Prediction
from sda_lab.core.results.labelled import LabelledSite
from sda_lab.core.review.answers import Answers
from sda_lab.core.review.review import Review

# Each model has the distance between its classes, and the share of pictures that look like another class.
# The last two are the hard ones, since their mistakes are confident, cannot be learnt, and lie near 5%.
MODELS = {
    "good": (3.5, 0.0),
    "fair": (2.4, 0.0),
    "bad": (1.2, 0.0),
    "3% hidden mistakes": (6.0, 0.03),
    "7% hidden mistakes": (6.0, 0.07),
}


def made_up(
    pictures: int, shares: Sequence[float], model: str, seed: int, width: int = 16
) -> tuple[Review, list[str]]:
    """Gives a review that has not begun, and each row's true class."""
    rng, classes, (distance, hidden) = np.random.default_rng(seed), len(shares), MODELS[model]
    truth = rng.choice(classes, pictures, p=shares)
    looks = (truth + (rng.random(pictures) < hidden) * rng.integers(1, classes, pictures)) % classes
    features = (distance * np.eye(classes, width)[looks] + rng.normal(size=(pictures, width))).astype(
        np.float32
    )
    # The model is biased at this site, which answers can teach away.
    chances = softmax(1.5 * (features[:, :classes] + rng.normal(0, 0.5, classes)), axis=1)
    predictions = [
        Prediction.of(f"{row}.png", str(one.argmax()), float(one.max())) for row, one in enumerate(chances)
    ]
    site, basis = (
        LabelledSite(title="", pictures=pictures, predictions=predictions),
        (features - features.mean(0), chances),
    )
    return Review(site, tuple(map(str, range(classes))), Answers(), lambda: basis), [*map(str, truth)]


def answered(review: Review, truth: Sequence[str], at_once: int, most: int | None = None) -> Review:
    """Answers what is asked, until the review ends or has `most` answers."""
    while rows := review.to_review[:at_once][: None if most is None else most - len(review.given)]:
        review = review.answered(
            {review.site.predictions[row].file: truth[row] for row in rows}, were_asked=True
        )
    return review


def accuracy(review: Review, truth: Sequence[str]) -> float:
    return fmean(one.label == label for one, label in zip(review.by_row, truth, strict=True))


def coverage(review: Review, truth: Sequence[str]) -> float:
    true = Counter(truth)
    return fmean(
        one.interval[0] <= true[one.label] <= one.interval[1] for one in review.counts if one.interval
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reviews", type=int, default=1000)
    mixes, rows = ([0.5, 0.5], [0.9, 0.1], [0.25] * 4, [0.8, 0.1, 0.07, 0.03]), []
    for model in MODELS:
        found = []
        for seed in range(parser.parse_args().reviews // len(MODELS)):
            first, truth = made_up((150, 300, 600)[seed % 3], mixes[seed % 4], model, seed)
            last = answered(first, truth, 5)
            right, share = accuracy(last, truth), len(last.given) / len(truth)
            found.append(
                (accuracy(first, truth), share, right < 0.95, right < last.at_least, coverage(last, truth))
            )
        rows.append([model, *100 * np.mean(found, axis=0)])
    print(
        tabulate(
            rows,
            ["model", "starts at", "answered", "under target", "under bound", "counts covered"],
            floatfmt=".1f",
        )
    )


if __name__ == "__main__":
    main()
