"""Which augmentation undoes this world?"""

from collections.abc import Collection

import numpy as np

from ...augment.catalogue import CATALOGUE
from ...causal.graph import Graph, Look, Node
from ...causal.pictures import Highlight
from ...data.images import Pixels
from ...data.mnist import digits
from ...data.worlds.generate import as_pixels, canvas
from ...data.worlds.looks import LOOKS, render
from ...data.worlds.world import DOMAINS, World
from ..lesson import NOTHING
from .exercise import Drawing, Exercise, Marking, laid_out

# The domain's look and the label's come from different families, so that the eye can tell them apart.
FAMILIES: tuple[tuple[Look, ...], ...] = (
    ("hue", "exposure", "blur", "noise"),
    ("rotation", "position", "size"),
)
DOMAIN, LABEL, CONFOUNDER = "site", "digit", "town"
UNMARKED = 0.15
COLUMNS, DRAWS, FURTHER_CHOICES = 6, 900, 2


class Undoing(Exercise):
    title = "Which augmentation undoes this world?"
    summary = "Find what marks the site, and spare what shows the class."

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        first, second = (self.rng.choice(family) for family in self.rng.sample(FAMILIES, 2))
        # In an unmarked world nothing causes the first look, which then varies at random in every row.
        self.causes: dict[Look, str | None] = {
            first: None if self.rng.random() < UNMARKED else DOMAIN,
            second: LABEL,
        }
        self.world = World(graph=self._graph(), confounding=0.3, classes=COLUMNS, effect=1.2)
        further = self.rng.sample([look for look in LOOKS if look not in self.causes], FURTHER_CHOICES)
        self.offered = {LOOKS[look].undone_by: look for look in LOOKS if look in (*self.causes, *further)}
        self.choices = {name: CATALOGUE[name].title for name in self.offered} | {NOTHING: "None is needed"}
        self.text = (
            "Each row is a site, and each column is a class. The handwriting is real, and the looks are "
            "planted. The right augmentation scrambles what differs from row to row, and nothing else."
        )
        self.question = "Which augmentation hides the site?"
        self.pictures = self._pictures(np.random.default_rng(seed))

    def _graph(self) -> Graph:
        nodes = [
            Node(name=CONFOUNDER, role="confounder"),
            Node(name=DOMAIN, role="domain"),
            Node(name=LABEL, role="label"),
            *(Node(name=look, role="feature", shows=look) for look in self.causes),
        ]
        arrows = [(cause, look) for look, cause in self.causes.items() if cause]
        return laid_out(nodes, [(CONFOUNDER, DOMAIN), (CONFOUNDER, LABEL), *arrows])

    def _pictures(self, rng: np.random.Generator) -> dict[str, list[Pixels]]:
        handwriting, kinds = digits("train")
        domains, labels, looks = self.world.draw(DRAWS, rng, is_test=False)
        # A column shows one handwritten digit throughout, so that the rows differ by the planted looks alone.
        columns = [
            canvas(handwriting[rng.choice(np.flatnonzero(kinds == kind))], looks) for kind in range(COLUMNS)
        ]

        def picture(domain: int, label: int) -> Pixels:
            row = np.flatnonzero((domains == domain) & (labels == label))[0]
            return as_pixels(render(columns[label], {look: looks[look][row] for look in looks}, rng))

        return {
            f"Site {name}": [picture(domain, label) for label in range(COLUMNS)]
            for domain, name in enumerate(DOMAINS)
        }

    def mark(self, chosen: Collection[str]) -> Marking:
        (name,) = chosen
        look = self.offered.get(name)
        mark = next((one for one, cause in self.causes.items() if cause == DOMAIN), None)
        paths = [(mark, DOMAIN, CONFOUNDER, LABEL)] if mark else []
        ringed = [look] if look in self.causes else []
        if not mark:
            why = f"No arrow leads from the {DOMAIN} to any look, so there is nothing to hide."
        elif look == mark:
            why = f"The {DOMAIN} sets the {mark}. Scrambling that closes the coloured path to the {LABEL}."
        else:
            why = f"The {DOMAIN} still shows in the {mark}, so the coloured path stays open."
        if look and look != mark:
            why = f"{self._why_not(look)} {why}"
        marks = Highlight([], paths, ringed) if look == mark else Highlight(paths, [], ringed)
        caption = "This graph made the pictures." + (" What you scrambled has a ring." if ringed else "")
        return Marking(look == mark, why, Drawing(self.world.graph, marks, caption))

    def _why_not(self, look: Look) -> str:
        if look not in self.causes:
            return f"The {LOOKS[look].title.lower()} is the same everywhere, so it marks nothing."
        if self.causes[look]:
            return f"The {look} goes with the {LABEL}, so scrambling it throws an honest clue away."
        return f"The {look} varies, but in every row alike."
