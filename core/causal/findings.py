"""Sentences that say what a simulation found."""

import math

from ..words import listing
from .scm import Array
from .simulation import Estimate, Score, Simulation

NOTICEABLE = 0.02  # A difference below this share of the baseline is called a tie, however certain it is.
ALIKE = 0.1  # Errors that differ by more than this share are not called alike, however uncertain that is.


def direction(errors: Array, baseline: Array) -> int:
    """Gives -1 if the errors are clearly lower than the baseline, 1 if clearly higher, and otherwise 0.

    The two are compared repeat by repeat, because within a repeat they share their matrices.
    """
    gap = Estimate.over_repeats(errors - baseline)
    if abs(gap.mean) <= max(2 * gap.standard_error, NOTICEABLE * baseline.mean()):
        return 0
    return 1 if gap.mean > 0 else -1


def _compare(score: Score, baseline: Score) -> int:
    return direction(score.tests, baseline.tests)


def _is_alike(score: Score, other: Score) -> bool:
    return not _compare(score, other) and math.isclose(score.test.mean, other.test.mean, rel_tol=ALIKE)


def _change(score: Score, baseline: Score) -> str:
    before, after = baseline.test.mean, score.test.mean
    if sign := _compare(score, baseline):
        return f"{'raises' if sign > 0 else 'lowers'} the test error from {before:#.3g} to {after:#.3g}"
    return f"makes no clear difference to the test error ({before:#.3g} before, {after:#.3g} after)"


def _chosen(simulation: Simulation) -> str:
    names = simulation.chosen
    return listing(names) if len(names) <= 5 else f"{len(names)} features"


def about_grid(simulation: Simulation, most_damaged: float = math.inf) -> str:
    """`most_damaged` is as far as the chart beside these sentences goes."""
    erm, label_only = simulation.erm, simulation.label_features_only
    sentences = []
    if observed := simulation.without_interventions:
        sentences.append(f"Intervening {_change(erm, observed)}.")
    if not simulation.chosen:
        return " ".join([*sentences, "The site causes no feature here, so there is nothing to augment."])
    what = _chosen(simulation) + (" as well" if observed else "")
    sentences.append(f"Augmenting all of {what} {_change(simulation.augmented, erm)}.")
    rival = f"a model given only the class’s features ({label_only.test.mean:#.3g})"
    if sign := _compare(simulation.augmented, label_only):
        sentences.append(f"That is {'worse' if sign > 0 else 'better'} than {rival}.")
    elif _is_alike(simulation.augmented, label_only):
        sentences.append(f"That is about as good as {rival}.")
    else:
        sentences.append(f"It takes more repeats to tell whether that differs from {rival}.")

    every = max(domain_dims for domain_dims, _ in simulation.grid)
    helping = [
        label
        for (domain, label), score in simulation.grid.items()
        if domain == every and label <= most_damaged and _compare(score, erm) < 0
    ]
    if damaged := max(helping, default=0):
        sentences.append(
            f"Augmenting the site still pays with {damaged} of the class’s dimensions damaged too."
        )
    dag = simulation.graph.digraph()
    uncaused = not any(dag.in_degree(name) for name in simulation.graph.with_role("domain"))
    if uncaused and simulation.settings.new_domain_spread == 1:
        sentences.append(
            "Nothing causes the site in this graph, so the new site looks just like the old one. Raise the "
            "spread of the new site to make them differ."
        )
    return " ".join(sentences)


def about_strength(simulation: Simulation) -> str:
    erm, scores = simulation.erm, simulation.by_strength
    widest = max(scores)
    sentence = (
        f"Noise of ±{widest:g} on {_chosen(simulation)} {_change(scores[widest], erm)}, while the training "
        f"error goes from {erm.training.mean:#.3g} to {scores[widest].training.mean:#.3g}."
    )
    best = min(scores.values(), key=lambda score: score.test.mean)
    if _compare(best, erm) >= 0:
        return f"{sentence} No strength clearly beats leaving the data alone."
    enough = next(strength for strength, score in scores.items() if _is_alike(score, best))
    return f"{sentence} From about ±{enough:.2g}, the test error matches the best on this curve."


def about_reliance(simulation: Simulation) -> str:
    def share(score: Score) -> float:
        pulls = {name: estimate.mean for name, estimate in simulation.reliance(score).items()}
        return sum(pulls[name] for name in simulation.features.of_domain) / (sum(pulls.values()) or 1)

    return (
        f"The site’s features supply {share(simulation.erm):.0%} of the pull on the prediction without "
        f"augmentation, and {share(simulation.augmented):.0%} with {_chosen(simulation)} augmented."
    )
