"""The ways to train that a run can compare. Pages, commands and docs follow this catalogue.

Related methods have related colours.
"""

from .. import palette
from ..augment.recipe import Recipe, parse_candidates
from .method import CHANGES_LEARNING, Assignment, Method, Published

ALL_TEN = Recipe.joined(parse_candidates("paper"))


def _selected(assignment: Assignment) -> Recipe:
    """Until the selection is in, any candidate serves to estimate the time."""
    selection = assignment.selection
    return selection.recipe if selection and selection.recipe else assignment.brief.candidates[0]


def _selected_by_the_paper(assignment: Assignment) -> Recipe:
    selection = assignment.selection
    return (
        Recipe.joined(selection.paper_selected) if selection and selection.recipe else _selected(assignment)
    )


METHODS: dict[str, Method] = {
    "erm": Method(
        title="No augmentation (ERM)",
        subject="no augmentation",
        assumes="Assumes that the new domain is like the old ones.",
        colour=palette.BASELINE,
        is_baseline=True,
    ),
    "sda": Method(
        title="SDA’s selection",
        subject="SDA’s selection",
        assumes="Assumes that some augmentation imitates how domains differ, and spares the label.",
        colour=palette.SELECTED,
        recipe=_selected,
        selects=True,
    ),
    "sda-paper": Method(
        title="SDA by the paper’s rule",
        subject="SDA by the paper’s rule",
        assumes="Assumes that whatever hides the domain best is also harmless to the label.",
        colour="#7FCDBB",
        recipe=_selected_by_the_paper,
        selects=True,
    ),
    "recipe": Method(
        title="Your recipe",
        subject="your recipe",
        assumes="Assumes that you know how a new domain will differ.",
        colour=palette.LABEL,
        recipe=lambda assignment: assignment.users_recipe or Recipe(),
        takes_users_recipe=True,
    ),
    "all": Method(
        title="All ten augmentations",
        subject="all ten augmentations",
        assumes="Assumes that more augmentation can do no harm.",
        colour="#B8A800",
        recipe=lambda _: ALL_TEN,
    ),
    "mixup": Method(
        title="Mixup",
        subject="mixup",
        assumes="Trains on blends of two images. Assumes that a new domain lies between the old ones.",
        colour="#A0714F",
        algorithm="mixup",
        weights=(0.2, 1),
    ),
    "dann": Method(
        title="DANN",
        subject="DANN",
        assumes="Learns features that fool a domain classifier. Assumes that every domain has the same mix "
        "of classes.",
        colour="#56B4E9",
        group=CHANGES_LEARNING,
        compares_domains=True,
        algorithm="dann",
        weights=(0.1, 0.3),
    ),
    "cdann": Method(
        title="CDANN",
        subject="CDANN",
        assumes="DANN within each class. Assumes that a class can be made to look the same in every domain.",
        colour="#7A7FE0",
        group=CHANGES_LEARNING,
        compares_domains=True,
        algorithm="cdann",
        weights=(0.1, 0.3),
    ),
    "coral": Method(
        title="CORAL",
        subject="CORAL",
        assumes="Matches the means and covariances of the domains’ features. Assumes that every domain has "
        "the same mix of classes.",
        colour="#2FB5C4",
        group=CHANGES_LEARNING,
        compares_domains=True,
        algorithm="coral",
        weights=(0.1, 1, 10),
    ),
    "groupdro": Method(
        title="GroupDRO",
        subject="GroupDRO",
        assumes="Trains hardest on the domain that does worst. Assumes that a new domain is a mixture of "
        "the old ones.",
        colour="#E8735A",
        group=CHANGES_LEARNING,
        compares_domains=True,
        algorithm="groupdro",
        weights=(0.001, 0.01, 0.1),
    ),
    "irm": Method(
        title="IRM",
        subject="IRM",
        assumes="Seeks features on which one classifier is best everywhere. Assumes that shortcuts vary by "
        "domain.",
        colour="#E69F00",
        group=CHANGES_LEARNING,
        compares_domains=True,
        algorithm="irm",
        weights=(1, 30, 1000),
    ),
    "rex": Method(
        title="REx",
        subject="REx",
        assumes="Evens out the domains’ errors. Assumes that a shortcut works better in some domains than "
        "in others.",
        colour="#CC79A7",
        group=CHANGES_LEARNING,
        compares_domains=True,
        algorithm="rex",
        weights=(1, 30, 1000),
    ),
    "irm-published": Published(
        title="IRM, tuned on the test domain",
        subject="test-tuned IRM",
        assumes="IRM with the settings that its authors found by looking at Colored MNIST’s test domain.",
        colour=palette.WARNING,
        group=CHANGES_LEARNING,
        compares_domains=True,
        algorithm="irm",
        weight=91_257,
        switch_step=190,
        hidden=390,
        learning_rate=4.9e-4,
        l2=1.1e-3,
    ),
    "rex-published": Published(
        title="REx, tuned on the test domain",
        subject="test-tuned REx",
        assumes="REx with the settings that its authors found by looking at Colored MNIST’s test domain.",
        colour="#8E44E8",
        group=CHANGES_LEARNING,
        compares_domains=True,
        algorithm="rex",
        weight=10_000,
        switch_step=100,
        hidden=256,
        learning_rate=1e-3,
        # Their code sums two risks where we average them, so their L2 weight of 0.001 is halved.
        l2=5e-4,
    ),
}


def method_of(name: str) -> Method:
    """A stored run may name a method that this version lacks, and its figures must still be shown."""
    return METHODS.get(name) or Method(
        title=name,
        subject=name,
        assumes="This version of SDA Lab lacks this method.",
        colour=palette.BASELINE,
    )
