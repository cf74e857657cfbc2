"""What must be adjusted for?"""

from collections.abc import Collection

import networkx as nx

from ...causal.adjustment import Adjustment
from ...causal.open_paths import spell
from ...causal.pictures import Highlight
from ...words import listing
from .exercise import LETTERS, Drawing, Exercise, Marking, random_questions

# This share of the exercises needs no adjustment, so that ticking something is not always right.
NONE_NEEDED = 0.2


class Adjusting(Exercise):
    title = "What must be adjusted for?"
    summary = "Block every misleading path, and leave the real effect alone."
    takes_several = True

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        needs_some = self.rng.random() >= NONE_NEEDED
        for graph, exposure, outcome in random_questions(self.rng):
            self.graph, self.dag, self.exposure, self.outcome = graph, graph.digraph(), exposure, outcome
            if not nx.has_path(self.dag, exposure, outcome):
                continue
            self._rule = Adjustment(self.dag, [exposure], [outcome])
            self.minimal = self._rule.minimal_sets()
            self.choices = {name: name for name in LETTERS if name not in (self.exposure, self.outcome)}
            # Ticking everything must not do, or there would be nothing to think about.
            if bool(self.minimal[0]) == needs_some and not self._rule.will_do(self.choices):
                break
        self.text = (
            f"We want the whole effect of {self.exposure} on {self.outcome}, from observed cases alone. "
            "To adjust for a node is to compare only cases that agree on it. That can block a path, or open "
            "one at a collider."
        )
        self.question = "Tick a set of nodes that is enough to adjust for. It may be empty."
        self._causal = [tuple(path) for path in nx.all_simple_paths(self.dag, self.exposure, self.outcome)]
        self._tags = {self.exposure: "exposure", self.outcome: "outcome"}
        self.drawing = Drawing(self.graph, Highlight(tags=self._tags))

    def mark(self, chosen: Collection[str]) -> Marking:
        rings = " What you adjusted for has a ring." if chosen else ""
        if self._rule.will_do(chosen):
            smallest = next(names for names in self.minimal if set(names) <= set(chosen))
            why = "No misleading path is open, and nothing that you ticked carries the effect."
            if len(smallest) < len(chosen):
                fewer = listing(smallest)
                why += f" {fewer} alone would do too." if fewer else " Nothing was needed, though."
            marks = Highlight([], self._causal, chosen, self._tags)
            return Marking(True, why, Drawing(self.graph, marks, f"The effect is coloured.{rings}"))
        if spoilers := sorted(self._rule.forbidden.intersection(chosen)):
            path, why = self._spoilt_by(spoilers[0])
        else:
            path = self._rule.biasing_paths(chosen).paths[0]
            why = f"The path {spell(self.dag, path)} is open, and it is no effect of {self.exposure}."
            if path not in self._rule.biasing_paths().paths:
                why += " Adjusting opened it, at a collider."
        caption = f"The path that spoils the estimate is coloured.{rings}"
        return Marking(False, why, Drawing(self.graph, Highlight([path], [], chosen, self._tags), caption))

    def _spoilt_by(self, name: str) -> tuple[tuple[str, ...], str]:
        if through := [path for path in self._causal if name in path]:
            path = min(through, key=len)
            along = spell(self.dag, path)
            return path, f"{name} carries the effect along {along}, so adjusting for it hides that."
        carriers = {one for path in self._causal for one in path[1:]}
        onward = [tuple(path) for path in nx.all_simple_paths(self.dag, self.exposure, name)]
        path = min((path for path in onward if carriers.intersection(path)), key=len)
        cause = [one for one in path if one in carriers][-1]
        return path, (
            f"{name} comes after the effect, along {spell(self.dag, path)}. Adjusting for it partly holds "
            f"{cause} still, and so distorts the effect."
        )
