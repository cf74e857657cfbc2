"""A hand-made model tells bright squares in the top half from those in the bottom half."""

import copy

import numpy as np
import pytest
import torch
from PIL import Image
from sklearn.linear_model import Ridge
from torch import nn

from sda_lab.core.data.unlabelled import open_pictures
from sda_lab.core.models import adapter, batches, familiarity, self_training, voting
from sda_lab.core.models.card import Card, MemberCard
from sda_lab.core.models.model import Model
from sda_lab.core.training.discriminant import linear_layer


def site(labels, light=0.0, noise=0.03):
    rng = np.random.default_rng(0)
    images = rng.normal(0.3 + light, 0.03, (len(labels), 3, 8, 8)) + rng.normal(
        0, noise, (len(labels), 1, 1, 1)
    )
    for image, label in zip(images, labels, strict=True):
        image[:, 4 * label : 4 * label + 4] += 0.2
    return (images.clip(0, 1) * 255).astype(np.uint8)


def model():
    norm = nn.BatchNorm2d(3)
    norm.running_mean.fill_(0.4)
    norm.running_var.fill_(0.01)
    # Only the top half is read, so a brighter site makes everything look like the first class.
    head = linear_layer(torch.tensor([[1.0, 0] * 3, [-1.0, 0] * 3]), torch.zeros(2))
    card = Card(
        classes=("top", "bottom"),
        channels=3,
        stored_side=8,
        members=[MemberCard(network="cnn", side=8, fed_side=8)],
    )
    encoder = nn.Sequential(norm, nn.AdaptiveAvgPool2d((2, 1)), nn.Flatten())
    return Model(card, [encoder], head, familiarity.described(site([0, 1] * 50), 3))


def adapted(first, pixels):
    return adapter.adapted(first, pixels, [first.features_by(first.members[0], pixels)])


def labels_by(model, pixels):
    return model.logits(pixels).argmax(dim=1).numpy()


def test_a_brighter_site_is_put_right_and_the_first_model_is_left_alone():
    labels, first = [0, 1] * 30, model()
    before, pixels = copy.deepcopy(first.state_dict()), site(labels, 0.3)
    assert labels_by(first, pixels).tolist() == [0] * 60
    found = adapted(first, pixels)
    assert found[2:] == ("self-training", "") and labels_by(found.model, pixels).tolist() == labels
    torch.testing.assert_close(first.state_dict(), before)


def test_pictures_that_look_alike_put_each_other_right():
    labels = np.array([0, 1] * 100)
    pixels = site(labels, 0.05, noise=0.06)
    assert (labels_by(model(), pixels) == labels).mean() < 0.92
    assert (labels_by(adapted(model(), pixels).model, pixels) == labels).mean() > 0.96


def test_a_site_of_nearly_one_class_keeps_its_answers():
    labels = [0] * 90 + [1] * 10
    found = adapted(model(), site(labels))
    assert "one class" in found.held_back and labels_by(found.model, site(labels)).tolist() == labels


@pytest.mark.parametrize(
    ("counts", "is_even"),
    [([9] * 10, True), ([40, 40, *[1] * 8], False), ([45, 30, 15, 10], True), ([70, 30], False)],
)
def test_a_site_that_lacks_most_classes_does_not_look_even(counts, is_even):
    assert (
        self_training.looks_even(torch.eye(len(counts)).repeat_interleave(torch.tensor(counts), 0)) == is_even
    )


@pytest.mark.parametrize(("count", "most"), [(20, "colours"), (4, "none"), (1, "none")])
def test_a_few_pictures_allow_little(count, most):
    assert adapted(model(), site([0, 1] * 10, 0.3)[:count]).adaptation == most


def test_each_vote_of_the_others_is_a_fit_without_that_picture():
    rng = np.random.default_rng(0)
    features, targets, weights = rng.normal(size=(12, 5)), rng.normal(size=(12, 2)), rng.uniform(0.5, 2, 12)
    found = self_training.by_the_others(*map(torch.tensor, (features @ features.T, targets, weights)))
    ridge = Ridge(self_training.PENALTY, fit_intercept=False).fit(features[1:], targets[1:], weights[1:])
    assert found[0].numpy() == pytest.approx(ridge.predict(features[:1])[0])


def test_the_head_is_the_weighted_vote_and_never_names_a_class_that_was_not_learnt():
    votes = [linear_layer(torch.tensor([[one], [-one], [0.0]]), torch.zeros(3)) for one in (1.0, -1.0)]
    head = voting.joined(votes, [3, 1], torch.tensor([True, True, False]), expected=0.9)
    assert head(torch.tensor([[1.0, 2.9], [1, 3.1], [0, 0]]))[:2].argmax(dim=1).tolist() == [0, 1]
    assert head(torch.zeros(2)).softmax(dim=0).tolist() == [0.5, 0.5, 0]


@pytest.mark.parametrize("adapt", [False, True])
def test_files_whose_names_are_shown_alike_keep_their_own_labels(adapt, tmp_path):
    (folder := tmp_path / "new").mkdir()
    for place, pixels in enumerate(site([0, 1])):
        Image.fromarray(pixels.transpose(1, 2, 0)).save(folder / f"{place}.png")
    with open_pictures(folder) as pictures:
        pictures.files = ["same.png"] * 2
        found = batches.predict_all(model(), pictures, lambda *_: None, adapt=adapt)
    assert [one.label for one in found.predictions] == ["top", "bottom"]
