"""The ways to train that a run can compare. Pages, commands and docs follow this catalogue."""

from dataclasses import dataclass

from ..training.plan import WHOLE_BATCH, Objective, Plan

PUBLISHED_STEPS, PUBLISHED_SIDE = 501, 14
QUICK_PUBLISHED_IMAGES = 5000


@dataclass(frozen=True)
class Published:
    """Settings that a method's authors tuned on Colored MNIST's test domain."""

    objective: Objective
    hidden: int
    learning_rate: float
    l2: float

    def plan(self, usual: Plan, effort: str) -> Plan:
        if usual.backbone:  # their small network would learn nothing from photographs
            return usual.but(objective=self.objective)
        most = QUICK_PUBLISHED_IMAGES if effort == "quick" else None
        return Plan(
            network="wide-mlp",
            side=min(usual.side, PUBLISHED_SIDE),
            epochs=PUBLISHED_STEPS,
            batch_size=WHOLE_BATCH,
            schedule="constant",
            validation_share=0.02,
            images_per_domain=min(filter(None, (most, usual.images_per_domain)), default=None),
            **vars(self),
        )


@dataclass(frozen=True)
class Method:
    title: str
    subject: str  # its name in a sentence
    assumes: str
    selects: bool = False
    objective: str | None = None
    # To choose from, gentlest first.
    weights: tuple[float, ...] = ()
    published: Published | None = None

    @property
    def compares_domains(self) -> bool:
        return self.objective not in (None, "mixup")


_AS_PUBLISHED = "with the settings that its authors found by looking at Colored MNIST’s test domain."

METHODS = {
    "erm": Method(
        "No augmentation (ERM)", "no augmentation", "Assumes that the new domain is like the old ones."
    ),
    "sda": Method(
        "SDA’s selection",
        "SDA’s selection",
        "Assumes that some augmentation imitates how domains differ, and spares the label.",
        selects=True,
    ),
    "sda-paper": Method(
        "SDA by the paper’s rule",
        "SDA by the paper’s rule",
        "Assumes that whatever hides the domain best is also harmless to the label.",
        selects=True,
    ),
    "recipe": Method("Your recipe", "your recipe", "Assumes that you know how a new domain will differ."),
    "all": Method(
        "All ten augmentations", "all ten augmentations", "Assumes that more augmentation can do no harm."
    ),
    "mixup": Method(
        "Mixup",
        "mixup",
        "Trains on blends of two images. Assumes that a new domain lies between the old ones.",
        objective="mixup",
        weights=(0.2, 1),
    ),
    "dann": Method(
        "DANN",
        "DANN",
        "Learns features that fool a domain classifier. Assumes that every domain has the same mix of "
        "classes.",
        objective="dann",
        weights=(0.1, 0.3),
    ),
    "cdann": Method(
        "CDANN",
        "CDANN",
        "DANN within each class. Assumes that a class can be made to look the same in every domain.",
        objective="cdann",
        weights=(0.1, 0.3),
    ),
    "irm": Method(
        "IRM",
        "IRM",
        "Seeks features on which one classifier is best everywhere. Assumes that shortcuts vary by domain.",
        objective="irm",
        weights=(1, 30, 1000),
    ),
    "rex": Method(
        "REx",
        "REx",
        "Evens out the domains’ errors. Assumes that a shortcut works better in some domains than in others.",
        objective="rex",
        weights=(1, 30, 1000),
    ),
    "irm-published": Method(
        "IRM, tuned on the test domain",
        "test-tuned IRM",
        f"IRM {_AS_PUBLISHED}",
        objective="irm",
        published=Published(
            Objective(name="irm", weight=91_257, switch=190 / PUBLISHED_STEPS), 390, 4.9e-4, 1.1e-3
        ),
    ),
    "rex-published": Method(
        "REx, tuned on the test domain",
        "test-tuned REx",
        f"REx {_AS_PUBLISHED}",
        objective="rex",
        # Their code sums two risks where we average them, so their L2 weight of 0.001 is halved.
        published=Published(
            Objective(name="rex", weight=10_000, switch=100 / PUBLISHED_STEPS), 256, 1e-3, 5e-4
        ),
    ),
}
