"""Which node would you intervene on?"""

from collections.abc import Collection

from ...causal.analysis import Analysis, analyse
from ...causal.edits import change_node
from ...causal.graph import Graph, Node, Role
from ...causal.open_paths import spell
from ...causal.pictures import Highlight
from ...words import listing
from .exercise import Drawing, Exercise, Marking, laid_out

DOMAIN, LABEL, LABELS_FEATURE = "lab", "disease", "cells"
CONFOUNDERS, DOMAINS_FEATURES = ("region", "age"), ("stain", "blur")


class Intervening(Exercise):
    title = "Which node would you intervene on?"
    summary = "Close a model’s shortcut with a single experiment."

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.right: list[str] = []
        while not self.right:
            self.graph = self._draw()
            # Intervening on the label always works, and on the domain mostly, which would be too easy.
            fixed = [LABEL, *([DOMAIN] if self.rng.random() < 0.6 else [])]
            self.choices = {name: name for name in self.graph.names if name not in fixed}
            self.right = [name for name in self.choices if self._after(name)[1].status == "closed"]
        self.text = (
            f"A model predicts the {LABEL} from the features {listing(self.graph.with_role('feature'))}. "
            f"The {DOMAIN} is the site. An intervention sets one node by lot, which cuts the arrows into "
            f"it. You cannot set the {listing(fixed, 'or the')}."
        )
        self.question = "Which intervention closes the shortcut?"
        self.drawing = Drawing(self.graph, Highlight())

    def _draw(self) -> Graph:
        confounders, marks = (names[: self.rng.randint(1, 2)] for names in (CONFOUNDERS, DOMAINS_FEATURES))
        arrows = [(LABEL, LABELS_FEATURE)]
        for name in confounders:
            # A second confounder may go past the domain, and then intervening on the domain is not enough.
            goes_past = name != confounders[0] and self.rng.random() < 0.25
            arrows += [(name, marks[0] if goes_past else DOMAIN)]
            arrows += self.rng.choice([[(name, LABEL)], [(name, "diet"), ("diet", LABEL)]])
        for name in marks:
            arrows += self.rng.choice([[(DOMAIN, name)], [(DOMAIN, "scanner"), ("scanner", name)]])
        roles: dict[str, Role] = {DOMAIN: "domain", LABEL: "label", LABELS_FEATURE: "feature"}
        roles.update(dict.fromkeys(confounders, "confounder"), **dict.fromkeys(marks, "feature"))
        names = sorted({name for ends in arrows for name in ends})
        return laid_out([Node(name=name, role=roles.get(name, "other")) for name in names], arrows)

    def _after(self, name: str) -> tuple[Graph, Analysis]:
        treated = change_node(self.graph, name, treatment="noise")
        return treated, analyse(treated)

    def mark(self, chosen: Collection[str]) -> Marking:
        (name,) = chosen
        treated, analysis = self._after(name)
        caption = "The square node is set by lot, and any arrow into it is cut."
        if name in self.right:
            why = f"With the {name} set by lot, no open path ties the site’s features to the {LABEL}."
            if others := [one for one in self.right if one != name]:
                why += f" The {listing(others, 'or the')} would do too."
            marks = Highlight([], analysis.closed_paths)
            return Marking(True, why, Drawing(treated, marks, f"{caption} The closed paths are coloured."))
        path = analysis.spurious_paths[0]
        why = f"The path {spell(treated.digraph(), path)} stays open, so the {path[0]} hints at the {LABEL}."
        if name in path:
            why += f" An intervention cuts only the arrows into the {name}, and this path uses none of them."
        marks = Highlight([path])
        return Marking(False, why, Drawing(treated, marks, f"{caption} The open path is coloured."))
