"""One link for each cause. A mark or a border sways the measures around it, so those are taken without it."""

from collections.abc import Callable, Sequence
from functools import partial

from ..balance import Floats
from ..data.images import ImageSet
from . import association, cues, saving
from .association import Link
from .cues import Measure

Tester = Callable[[Sequence[Measure]], list[Link]]

# A link that holds at every site stands for its cue, unless another is this much stronger.
AGREEMENT = 0.1
# A border is at most this share of the picture's side wide.
WIDEST_BORDER = 1 / 6
# A border or a background leaves faint traces in the corners, so a mark beside them must be this bold.
BOLD_MARK = 0.12
# This much light is added to a background before it is divided by, because it may be black.
LEAST_LIGHT = 0.05


def of(floats: Floats, of_files: list[Measure], images: ImageSet) -> list[Link]:
    """The strongest link of each cue, in the order in which to report them."""
    one = floats[:1]
    in_pixels = [*cues.corners(one), *cues.edges(one, ()), *cues.textures(one, ()), *cues.subject(one, ())]
    # Every test is corrected for the number of all the measures, which one picture is enough to count.
    test = partial(association.links, images=images, among=len(in_pixels) + len(of_files))
    links = [*_in_pixels(floats, test), *test(of_files)]
    # Resizing and compression change a picture's grain, and a border leaves ripples in a JPEG.
    if any(one.measure.cue == cues.BORDER or one.measure.detail in saving.SETTINGS for one in links):
        links = [one for one in links if one.measure.detail != cues.GRAIN]
    # Whatever else marks a picture changes its bytes too.
    others = [one for one in links if one.measure.detail not in saving.OF_BYTES]
    if not all(one.measure.cue.may_be_real for one in others):
        links = others
    return sorted(_strongest(links), key=lambda one: (one.measure.cue.may_be_real, -round(one.strength, 2)))


def _in_pixels(floats: Floats, test: Tester) -> list[Link]:
    marks = test(cues.corners(floats))
    marked = _corners_of(marks)
    outer, is_background = test(cues.edges(floats, marked)), False
    # What tells the class at the edge and further in too is the background, and no border.
    if outer and (is_background := bool(test(cues.inner_background(floats, marked[:1])))):
        outer = [
            link._replace(measure=link.measure._replace(cue=cues.BACKGROUND, detail="its colour"))
            for link in outer
        ]
    elif outer:
        floats = _without_border(floats, marked, test)
    if outer:
        marks = test([one._replace(least=max(one.least, BOLD_MARK)) for one in cues.corners(floats)])
        marked = _corners_of(marks)
    grains, colours = test(cues.textures(floats, marked)), test(cues.subject(floats, marked))
    if is_background and colours:
        # A light that tints the whole picture is no colour of the subject's own.
        light = cues.inner_colours(floats, marked[:1])[..., None, None] + LEAST_LIGHT
        own = {*map(_direction, test(cues.subject(floats * light.mean(axis=0) / light, marked)))}
        colours = [link for link in colours if _direction(link) in own]
    is_all_around = (outer or grains) and len(marked) > len(cues.CORNERS) / 2
    return [*([] if is_all_around else marks), *outer, *grains, *colours]


def _corners_of(marks: list[Link]) -> list[str]:
    """The corner that tells most comes first."""
    return [*dict.fromkeys(link.measure.detail for link in sorted(marks, key=_rank))]


def _without_border(floats: Floats, marked: list[str], test: Tester) -> Floats:
    depths = range(int(WIDEST_BORDER * floats.shape[2]))
    width = 1 + max((depth for depth in depths if test(cues.edges(floats, marked, [depth]))), default=0)
    return floats[:, :, width:-width, width:-width]


def _direction(link: Link) -> tuple[int, int, bool]:
    return link.measure.part, link.label, link.higher > 0.5


def _strongest(links: list[Link]) -> list[Link]:
    by_cue: dict[str, Link] = {}
    for link in sorted(links, key=_rank):
        by_cue.setdefault(link.measure.cue.subject, link)
    return [*by_cue.values()]


def _rank(link: Link) -> tuple[bool, float]:
    is_agreed = link.other is None and link.domain is None
    return link.measure.cue.may_be_real, -link.strength - AGREEMENT * is_agreed
