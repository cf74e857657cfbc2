"""The ways to train that a run can compare. Pages, commands and docs follow this catalogue.

Related methods have related colours.
"""

from contextlib import suppress
from functools import partial

from .. import palette
from ..augment.recipe import Recipe, parse_candidates
from ..errors import LabError
from .method import Assignment, AtConstantRate, Method, Projecting, Published, Trying, WithExperts

ALL_TEN = Recipe.joined(parse_candidates("paper"))
ON_PIXELS = "erm-unfrozen"
# The method of an attempt on the scoreboard is named by this prefix, and then a recipe or "sda".
TRY, SDA = "try:", "sda"

# The methods of a group have these settings in common.
MakesImages = partial(Method, group="Learn to make pictures", needs_pixels=True)
Aligns = partial(Method, group="Make the sites look alike", compares_domains=True)
HOLDS_EVERYWHERE, LEARNS_DIFFERENTLY = "Keep what holds at every site", "Train in another way"


def _selected(assignment: Assignment) -> Recipe:
    """Until the selection is in, any candidate serves to estimate the time."""
    selection = assignment.selection
    return selection.recipe if selection and selection.recipe else assignment.setup.candidates[0]


def _selected_by_the_paper(assignment: Assignment) -> Recipe:
    selection = assignment.selection
    return (
        Recipe.joined(selection.paper_selected) if selection and selection.recipe else _selected(assignment)
    )


METHODS: dict[str, Method] = {
    "erm": Method(
        title="No augmentation",
        in_a_sentence="no augmentation",
        assumes="Assumes that the new site is like the old ones.",
        colour=palette.BASELINE,
        is_baseline=True,
        references=("vapnik1992principles",),
    ),
    ON_PIXELS: Method(
        title="No augmentation, not frozen",
        in_a_sentence="no augmentation on a model that is not frozen",
        assumes="The baseline for methods that need pixels or inner layers, on the model that they get.",
        colour="#B8BCC4",
        needs_pixels=True,
        references=("vapnik1992principles",),
    ),
    "sda": Method(
        title="SDA’s selection",
        assumes="Assumes that some augmentation imitates how sites differ, and spares the class.",
        colour=palette.SELECTED,
        recipe=_selected,
        selects=True,
    ),
    "sda-paper": Method(
        title="SDA by the paper’s rule",
        assumes="Assumes that whatever hides the site best is also harmless to the class.",
        colour="#7FCDBB",
        recipe=_selected_by_the_paper,
        selects=True,
        compares_domains=True,
    ),
    "recipe": Method(
        title="Your recipe",
        in_a_sentence="your recipe",
        assumes="Assumes that you know how a new site will differ.",
        colour=palette.LABEL,
        recipe=lambda assignment: assignment.users_recipe or Recipe(),
        takes_users_recipe=True,
    ),
    "all": Method(
        title="All ten augmentations",
        in_a_sentence="all ten augmentations",
        assumes="Assumes that more augmentation can do no harm.",
        colour="#B8A800",
        recipe=lambda _: ALL_TEN,
    ),
    "mixup": Method(
        title="Mixup",
        in_a_sentence="mixup",
        assumes="Trains on blends of two pictures. Assumes that a new site lies between the old ones.",
        colour="#A0714F",
        algorithm="mixup",
        weights=(0.2, 1),
        references=("zhang2018mixup",),
    ),
    "randaugment": Method(
        title="RandAugment",
        assumes=(
            "Gives each picture two of fourteen changes. Assumes that broad, random changes cover a new site."
        ),
        colour="#8FAF3A",
        needs_pixels=True,
        algorithm="randaugment",
        weights=(5, 9),
        references=("cubuk2019randaugment",),
    ),
    "trivialaugment": Method(
        title="TrivialAugment",
        assumes=(
            "Gives each picture one change of any strength. Assumes that no tuning beats luck, and that "
            "none of the changes harms the class."
        ),
        colour="#C9C25A",
        needs_pixels=True,
        algorithm="trivialaugment",
        weights=(0.5, 1),
        references=("muller2021trivialaugment",),
    ),
    "neural-augmentation": MakesImages(
        title="Neural augmentation",
        in_a_sentence="neural augmentation",
        assumes=(
            "Learns to merge two pictures of a class. Assumes that what is easy to classify is also good to "
            "learn from."
        ),
        colour="#D9A066",
        pictures="two pictures of one class, and their merger",
        algorithm="neural-augmentation",
        weights=(1, 10),
        references=("perez2017effectiveness",),
    ),
    "adversarial-mixing": MakesImages(
        title="Adversarial mixing",
        in_a_sentence="adversarial mixing",
        assumes=(
            "Redraws pictures in the hardest styles of others. Assumes that a new site is a new style, and "
            "that style never holds the class."
        ),
        colour="#B5651D",
        pictures="a picture, another that lends its style, and the first as it was redrawn",
        algorithm="adversarial-mixing",
        weights=(0.5, 1),
        references=("gowal2019achieving",),
    ),
    "mixstyle": MakesImages(
        title="MixStyle",
        assumes=(
            "Blends two pictures’ styles in early layers. Assumes that a site shows in those layers’ means "
            "and spreads."
        ),
        colour="#C98B8B",
        algorithm="mixstyle",
        weights=(0.1, 0.3),
        references=("zhou2021domain",),
    ),
    "dann": Aligns(
        title="DANN",
        assumes=(
            "Learns features that fool a site classifier. Assumes that every site has the same mix of "
            "classes."
        ),
        colour="#56B4E9",
        algorithm="dann",
        weights=(0.1, 0.3),
        references=("ganin2016domain",),
    ),
    "cdann": Aligns(
        title="CDANN",
        assumes="DANN within each class. Assumes that a class can be made to look the same at every site.",
        colour="#7A7FE0",
        algorithm="cdann",
        weights=(0.1, 0.3),
        references=("li2018deep",),
    ),
    "coral": Aligns(
        title="CORAL",
        assumes=(
            "Matches the means and covariances of the sites’ features. Assumes that every site has the same "
            "mix of classes."
        ),
        colour="#2FB5C4",
        algorithm="coral",
        weights=(0.1, 1, 10),
        references=("sun2016deep",),
    ),
    "groupdro": Method(
        title="GroupDRO",
        assumes=(
            "Trains hardest on the site that does worst. Assumes that a new site is a mixture of the old "
            "ones."
        ),
        colour="#E8735A",
        group=HOLDS_EVERYWHERE,
        compares_domains=True,
        algorithm="groupdro",
        weights=(0.001, 0.01, 0.1),
        references=("sagawa2020distributionally",),
    ),
    "irm": Method(
        title="IRM",
        assumes=(
            "Seeks features on which one classifier is best everywhere. Assumes that shortcuts vary by site."
        ),
        colour="#E69F00",
        group=HOLDS_EVERYWHERE,
        compares_domains=True,
        algorithm="irm",
        weights=(1, 30, 1000),
        references=("arjovsky2019invariant",),
    ),
    "rex": Method(
        title="REx",
        assumes=(
            "Evens out the sites’ errors. Assumes that a shortcut works better at some sites than in others."
        ),
        colour="#CC79A7",
        group=HOLDS_EVERYWHERE,
        compares_domains=True,
        algorithm="rex",
        weights=(1, 30, 1000),
        references=("krueger2020out",),
    ),
    "core": Method(
        title="CoRe",
        assumes=(
            "Gives pictures of one thing the same answer. Assumes that what varies within a group, or under "
            "augmentation, is no part of the class."
        ),
        colour="#F0B860",
        group=HOLDS_EVERYWHERE,
        needs_pixels=True,
        algorithm="core",
        weights=(0.1, 1),
        references=("heinzedeml2019conditional",),
    ),
    "irm-published": Published(
        title="IRM, tuned on the test site",
        in_a_sentence="test-tuned IRM",
        assumes="IRM with the settings that its authors found by looking at Colored MNIST’s test site.",
        colour=palette.WARNING,
        group=HOLDS_EVERYWHERE,
        compares_domains=True,
        algorithm="irm",
        weight=91_257,
        switch_step=190,
        hidden=390,
        learning_rate=4.9e-4,
        l2=1.1e-3,
        references=("arjovsky2019invariant",),
    ),
    "rex-published": Published(
        title="REx, tuned on the test site",
        in_a_sentence="test-tuned REx",
        assumes="REx with the settings that its authors found by looking at Colored MNIST’s test site.",
        colour="#8E44E8",
        group=HOLDS_EVERYWHERE,
        compares_domains=True,
        algorithm="rex",
        weight=10_000,
        switch_step=100,
        hidden=256,
        learning_rate=1e-3,
        # The authors' code sums two risks where we average them, so their L2 weight of 0.001 is halved.
        l2=5e-4,
        references=("krueger2020out",),
    ),
    "l2g": Method(
        title="L2G",
        assumes=(
            "Takes steps on some sites that also help on another. Assumes that a new site differs as the "
            "old ones do."
        ),
        colour="#6A9BD1",
        group=LEARNS_DIFFERENTLY,
        compares_domains=True,
        algorithm="l2g",
        weights=(0.5, 1),
        references=("li2017learning",),
    ),
    "metareg": Method(
        title="MetaReg",
        assumes=(
            "Learns which weights to keep small. Assumes that features which fail between the old sites "
            "fail at a new one."
        ),
        colour="#9A8FD0",
        group=LEARNS_DIFFERENTLY,
        compares_domains=True,
        algorithm="metareg",
        weights=(0.3, 1),
        references=("balaji2018metareg",),
    ),
    "jigsaw": Method(
        title="JigSaw",
        assumes=(
            "Also solves puzzles of the pictures. Assumes that shapes carry over to a new site better than "
            "textures."
        ),
        colour="#5FA8A0",
        group=LEARNS_DIFFERENTLY,
        needs_pixels=True,
        algorithm="jigsaw",
        weights=(0.3, 0.9),
        references=("carlucci2019domain",),
    ),
    "ssn": WithExperts(
        title="SSN",
        assumes="Mixes a classifier for each site. Assumes that a new site resembles some of the old ones.",
        colour="#B07AA1",
        group=LEARNS_DIFFERENTLY,
        compares_domains=True,
        algorithm="ssn",
        weights=(0.25, 0.75),
        references=("mancini2018best",),
    ),
    "glcm": Projecting(
        title="GLCM",
        assumes=(
            "Discounts what texture alone explains. Assumes that texture marks the site, and never the class."
        ),
        colour="#9C9C6B",
        group=LEARNS_DIFFERENTLY,
        needs_pixels=True,
        algorithm="glcm",
        weights=(0.5, 1),
        references=("wang2018learning",),
    ),
    "swad": AtConstantRate(
        title="SWAD",
        assumes=(
            "Averages the weights over much of the training. Assumes that a flat minimum survives a shift."
        ),
        colour="#7F9FB5",
        group=LEARNS_DIFFERENTLY,
        algorithm="swad",
        weights=(1.2, 1.5),
        references=("cha2021swad",),
    ),
}

PAPERS_TABLE = ("erm", "cdann", "l2g", "glcm", "ssn", "irm", "rex", "metareg", "jigsaw")
PRESETS = {
    "A first look": ("erm", "sda", "all", "dann", "irm"),
    "The paper’s table": (*PAPERS_TABLE, "sda"),
    "Strong baselines": ("erm", "sda", "randaugment", "trivialaugment", "mixstyle", "coral", "swad"),
}


def _trying(text: str) -> Method:
    if text == SDA:
        return Trying(**vars(METHODS[SDA]))
    recipe = Recipe.parse(text)
    return Trying(
        title=recipe.title,
        in_a_sentence=recipe.title.lower(),
        assumes=METHODS["recipe" if recipe.steps else "erm"].assumes,
        colour=palette.LABEL if recipe.steps else palette.BASELINE,
        is_baseline=not recipe.steps,
        recipe=lambda _: recipe,
    )


def method_of(name: str) -> Method:
    """A stored run may name a method that this version lacks, and its figures must still be shown."""
    if name.startswith(TRY):
        with suppress(LabError):
            return _trying(name.removeprefix(TRY))
    lacking = "This version of SDA Lab lacks this method."
    return METHODS.get(name) or Method(title=name, assumes=lacking, colour=palette.BASELINE)
