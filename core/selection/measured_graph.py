"""The paper's Figure 1 as measured on some images. Nothing here imports torch."""

from typing import Literal, NamedTuple

from ..augment.recipe import Recipe
from ..causal.graph import Edge, Graph, Look, Node
from ..causal.pictures import Highlight
from ..data.images import Dataset, Pixels
from ..value import Value
from ..words import listing

Name = Literal["colour", "light", "position", "angle", "sharpness", "size", "mirroring", "noise"]


class Aspect(NamedTuple):
    # These are the descriptors in which it shows. The first gives its arrow's weight.
    descriptors: tuple[str, ...]
    # These steps act on it. The first, held at one setting, can imitate it.
    steps: tuple[str, ...]
    look: Look


ASPECTS: dict[Name, Aspect] = {
    "colour": Aspect(("colour",), ("hue", "colour-jitter", "stain", "standardise"), "hue"),
    "light": Aspect(("light",), ("brightness", "any-tone", "standardise"), "exposure"),
    "position": Aspect(("layout",), ("translate", "wobble"), "position"),
    "angle": Aspect(("edges", "layout"), ("rotation", "any-angle"), "rotation"),
    "sharpness": Aspect(("grain",), ("blur", "fourier"), "blur"),
    "size": Aspect(("layout",), ("scale", "crop", "wobble"), "size"),
    "mirroring": Aspect(("edges", "layout"), ("hflip", "any-angle"), "mirror"),
    "noise": Aspect(("grain",), ("noise", "blur"), "noise"),
}
SITE, LABEL, CONFOUNDER, CONTENT, PICTURE = "site", "class", "confounder", "content", "picture"
ROW_HEIGHT = 110
CAPTION = (
    "The weights are measured, and the arrows’ directions are assumed. An aspect’s figure is how much of "
    "the site it explains within a class, and the content’s how much of the class within a site. Both come "
    "from a quick test, and a network can read more. The confounder’s is how closely site and class go "
    "together."
)


class Arrow(Value):
    """An arrow into one node: its signal from 0 to 1, and what the recipe leaves of that."""

    signal: float
    left: float
    # These rows of the data set's store show an aspect: some at one site, and then as many at another.
    examples: tuple[int, ...] = ()


class MeasuredGraph(Value):
    sites: int
    recipe: Recipe
    confounding: float
    aspects: dict[Name, Arrow]
    content: Arrow

    @property
    def sentence(self) -> str:
        if self.sites < 2:
            return "It takes two sites to see what marks a site, and training had one."
        if not self.aspects:
            return "Within a class, nothing was found to mark the site."
        said = f"These {self.sites} sites differ in {listing(self.aspects)}."
        if not self.recipe.steps:
            return said
        cut = [name for name, one in self.aspects.items() if one.left < one.signal / 2]
        kept = min(self.content.left / self.content.signal, 1) if self.content.signal else 1
        hides = f"mostly hides {listing(cut)}" if cut else "hides none of these"
        return f"{said} The recipe {hides}, and keeps {kept:.0%} of the class’s signal."

    def examples(self, dataset: Dataset | None) -> dict[Name, list[tuple[str, Pixels]]]:
        """Each aspect's pictures with their sites' titles. There are none without the data set."""
        return {
            name: [
                (dataset.domain_title(dataset.domain_names[image.domains[0]]), image.pixels()[0])
                for row in one.examples
                if dataset and (image := dataset.pool[dataset.pool.rows == row])
            ]
            for name, one in self.aspects.items()
        }

    def graph(self, data: str = "") -> Graph:
        bottom, arrows = ROW_HEIGHT * max(len(self.aspects), 1), self._arrows
        nodes = [
            Node(name=CONFOUNDER, role="confounder", hidden=True, position=(0, bottom * 0.6)),
            Node(name=SITE, role="domain", position=(170, (bottom - ROW_HEIGHT) / 2)),
            Node(name=LABEL, role="label", position=(170, bottom)),
            Node(name=PICTURE, role="input", position=(820, bottom / 2)),
            Node(name=CONTENT, role="feature", hidden=True, position=(500, bottom)),
        ]
        for row, name in enumerate(self.aspects):
            tied = {"shows": ASPECTS[name].look, "augmentation": ASPECTS[name].steps[0]}
            nodes.append(nodes[4].but(name=name, position=(500, ROW_HEIGHT * row), **tied))
        edges = [Edge(source=ends[0], target=ends[1], strength=one.signal) for ends, one in arrows.items()]
        edges += [Edge(source=name, target=PICTURE) for name in (*self.aspects, CONTENT)]
        return Graph.checked(title="Measured graph", note=CAPTION, data=data, nodes=nodes, edges=edges)

    @property
    def highlight(self) -> Highlight:
        tags = {
            target: f"{one.signal:.0%}" + (f" → {one.left:.0%}" if self.recipe.steps else "")
            for (source, target), one in self._arrows.items()
            if source != CONFOUNDER
        }
        weights = {ends: (one.signal, one.left) for ends, one in self._arrows.items()}
        return Highlight(tags=tags | {CONFOUNDER: f"{self.confounding:.0%}"}, weights=weights)

    @property
    def _arrows(self) -> dict[tuple[str, str], Arrow]:
        tie = Arrow(signal=self.confounding, left=self.confounding)
        of_site: dict[tuple[str, str], Arrow] = {(SITE, name): one for name, one in self.aspects.items()}
        return {(CONFOUNDER, SITE): tie, (CONFOUNDER, LABEL): tie, (LABEL, CONTENT): self.content} | of_site
