"""On images whose answer is planted by other code than the rule's: scikit-image and plain numpy."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from skimage import color, transform

from sda_lab import select
from sda_lab.core.augment.recipe import Recipe, parse_candidates
from sda_lab.core.data.images import ImageSet
from sda_lab.core.data.mnist import digits
from sda_lab.core.selection.guarded import signal, wording
from sda_lab.core.selection.guarded.constants import QUICK_LOOK
from sda_lab.core.selection.guarded.sample import Sample
from sda_lab.core.selection.guarded.search import search


def planted(change, count=450, classes=(2, 4, 7), skew=0.0, seed=0):
    """`change(image, domain, label)` makes each picture. With `skew`, the domain follows the label."""
    rng, (pictures, kinds) = np.random.default_rng(seed), digits("test")
    rows = rng.choice(np.flatnonzero(np.isin(kinds, classes)), count, replace=False)
    labels = np.searchsorted(classes, kinds[rows])
    domains = np.where(rng.random(count) < skew, labels % 3, rng.integers(3, size=count))
    images = [change(*one) for one in zip(pictures[rows] / 255, domains, labels, strict=True)]
    store = np.stack([np.moveaxis(np.atleast_3d(one), 2, 0) for one in images])
    return ImageSet((store * 255).round().astype(np.uint8), np.arange(count), labels, domains, rows)


def tinted(image, hue):
    return color.hsv2rgb(np.stack(np.broadcast_arrays(hue, 0.9, image), axis=2))


def find(images, candidates="paper"):
    return search(images, parse_candidates(candidates), QUICK_LOOK._replace(side=28), [0, 1])


def picked(findings):
    return {part.candidate.text for part in findings.parts}


def test_a_flip_is_preferred_to_the_rotation_that_would_also_hide_it():
    findings = find(planted(lambda image, domain, _: image[::-1] if domain == 1 else image))
    assert picked(findings) == {"vflip"} and findings.chosen.removed > 0.9
    rotation = Recipe.parse("rotation")
    assert findings.weighing_of(rotation).removed > 0.3
    assert wording.reason(findings, rotation).startswith("Dropped")


def test_exposure_is_seen_and_laid_to_brightness_and_not_contrast():
    images = planted(lambda image, domain, _: image * (0.45, 0.7, 1)[domain])
    assert picked(find(images, "contrast,brightness,scale")) == {"brightness"}


def test_two_marks_are_both_found_and_the_range_follows_the_data():
    images = planted(lambda image, domain, _: tinted(transform.rotate(image, 15 * domain), domain / 3))
    findings = find(images, "hue,rotation,hflip,brightness")
    assert picked(findings) == {"hue", "rotation"}
    low, high = findings.recipe.steps[1].range
    assert low == -high and 25 <= high <= 90  # the domains lie 30° apart


def test_a_listed_strength_is_judged_as_it_is():
    images = planted(lambda image, domain, _: tinted(transform.rotate(image, 15 * domain), domain / 3))
    findings = find(images, "hue:-0.4..0.4,rotation:-5..5,rotation:-50..50")
    assert findings.recipe.text == "hue:-0.4..0.4+rotation:-50..50"


@pytest.mark.parametrize("seed", range(8))
def test_a_few_slides_that_each_have_their_own_light_are_no_domain_effect(seed):
    images = planted(lambda image, *_: image, count=180, seed=seed)
    slides = images.rows % 3 + 3 * images.domains
    light = np.random.default_rng(seed).uniform(0.4, 1, 9)[slides, None, None, None]
    findings = find(
        replace(images, store=(images.store * light).astype(np.uint8), groups=slides), "brightness"
    )
    assert findings.outcome == "too-few"


def test_marks_of_different_domains_are_both_found():
    images = planted(
        lambda image, domain, _: tinted(image[:, ::-1] if domain == 2 else image, 0.4 * (domain == 1))
    )
    assert picked(find(images, "hue,rotation,hflip,shear")) == {"hue", "hflip"}


@pytest.mark.parametrize("seed", range(5))
def test_class_mix_is_no_mark_even_if_colour_follows_the_class(seed):
    findings = find(planted(lambda image, _, label: tinted(image, label / 3), skew=0.6, seed=seed))
    assert (findings.outcome, findings.parts) == ("alike", ())
    assert "look alike" in wording.verdict(findings)


def test_a_mark_that_no_candidate_hides_is_reported_as_such():
    findings = find(planted(lambda image, domain, _: tinted(image, domain / 3)), "rotation,hflip,scale")
    assert findings.outcome == "unhidden" and "differ, in colour" in wording.verdict(findings)


def test_what_would_erase_the_label_is_refused():
    # Every picture is a 4. Its label is which way up it is, and the third domain has that reversed.
    images = planted(lambda image, *_: image, classes=(4,))
    images = replace(images, labels=np.arange(len(images)) % 2)
    flipped = images.labels ^ (images.domains == 2) == 1
    images.store[flipped] = images.store[flipped][:, :, ::-1]
    findings = find(images[(images.domains != 2) | (np.arange(len(images)) % 6 < 2)], "vflip")
    assert findings.alone[0].removed > 0.9 and findings.alone[0].lost > 0.8 and findings.outcome == "unhidden"


def test_few_images_few_groups_or_no_shared_class_are_too_few_to_tell():
    def same(image, *_):
        return image

    many = planted(same)
    for images in (
        planted(same, count=24),
        replace(many, groups=many.rows % 4 + 4 * many.domains),
        planted(same, skew=1),
    ):
        findings = find(images)
        assert findings.outcome == "too-few" and "too few pictures" in wording.verdict(findings)


def test_the_signal_is_the_share_of_variance_that_a_closed_form_gives():
    generator, count = torch.Generator().manual_seed(0), 6000
    domains, labels = torch.randint(2, (2, count), generator=generator)
    # Class means are far apart and must not matter. Domains one standard deviation apart explain 0.25 / 1.25.
    features = (domains + 5 * labels + torch.randn(count, generator=generator))[:, None]
    sample = Sample(torch.zeros(count), labels, domains, torch.arange(count), lambda: None)
    assert float(signal.measure(sample, [features], generator).domain.mean()) == pytest.approx(0.2, abs=0.02)


def test_more_candidates_raise_the_bar():
    images = planted(lambda image, *_: image, count=60)
    assert find(images, "hue").bar < find(images, "paper").bar < find(images, "all").bar


@pytest.mark.steps(20)
@pytest.mark.usefixtures("no_graph")
def test_colour_that_follows_the_label_is_found_on_colored_mnist():
    found = select("colored-mnist", seeds=1)
    assert (found["rule"], found["selected"], found["recipe"]) == ("tested", ["hue"], "hue")
    assert (found["guarded_recipe"], found["decision"]) == ("hue", "shortcut")
    assert all(one["reason"] for one in found["candidates"][1:]) and found["paper_selected"]
