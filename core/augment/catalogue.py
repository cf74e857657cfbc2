"""Every augmentation, described without torch. Pages, the command line and the docs follow from this."""

import re
from dataclasses import dataclass
from difflib import get_close_matches

from ..errors import LabError


@dataclass(frozen=True)
class Strength:
    """The number that is drawn, uniformly, for each image."""

    meaning: str
    default: tuple[float, float]
    limits: tuple[float, float]
    increment: float
    # With no unit, the number is a share, which is shown as a percentage.
    unit: str = ""
    # The neutral value changes nothing, and the reach is the furthest that a domain is likely to lie from it.
    neutral: float = 0
    reach: float = 0

    def words(self, value: float) -> str:
        return f"{value:z.3g}{self.unit}" if self.unit else f"{value * 100:z.3g}%"

    def at(self, share: float) -> float:
        """The value at that share of the way from neutral to the reach, or away from it if negative."""
        value = self.reach**share if self.neutral else self.reach * share
        return min(max(value, self.limits[0]), self.limits[1])


@dataclass(frozen=True)
class Augmentation:
    name: str
    title: str
    simulates: str
    strength: Strength | None = None
    probability: float = 1.0
    # An augmentation that needs colour hands back images of one channel as they are.
    needs_colour: bool = False
    # A fitted augmentation learns from the training domains, so its result depends on which those are.
    is_fitted: bool = False
    # A step that is kept in use is applied to every image that the model sees, after training too.
    is_kept_in_use: bool = False
    # A model that trains with every turn and mirror image may average its answer over several of them.
    turns_freely: bool = False
    # A user's own transform exists only in the Python process that it was given to.
    is_own: bool = False
    # These are keys of assets/references.bib.
    references: tuple[str, ...] = ()


PAPER = (
    Augmentation(
        "brightness",
        "Brightness",
        "More or less light, or another exposure.",
        Strength("times as bright", (0, 2), (0, 4), 0.05, "×", neutral=1, reach=4),
    ),
    Augmentation(
        "contrast",
        "Contrast",
        "Haze, hard light, or another scanner's tone curve.",
        Strength("times the contrast", (0, 11), (0, 11), 0.05, "×", neutral=1, reach=4),
    ),
    Augmentation(
        "saturation",
        "Saturation",
        "Faded or vivid colour, as from a weak or a strong stain.",
        Strength("times as vivid", (0, 11), (0, 11), 0.05, "×", neutral=1, reach=6),
        needs_colour=True,
    ),
    Augmentation(
        "hue",
        "Hue",
        "Another colour of light, paint or dye.",
        Strength("share of the way round the colour wheel", (-0.5, 0.5), (-0.5, 0.5), 0.01, reach=0.5),
        needs_colour=True,
    ),
    Augmentation(
        "rotation",
        "Rotation",
        "A tilted camera, or a slide laid down at any angle.",
        Strength("clockwise angle", (0, 359), (-360, 360), 1, "°", reach=180),
    ),
    Augmentation(
        "translate",
        "Translation",
        "A subject that is off centre.",
        Strength("shift as a share of each side", (-0.2, 0.2), (-1, 1), 0.01, reach=0.4),
    ),
    Augmentation(
        "scale",
        "Scale",
        "A camera that is nearer or further away.",
        Strength("times as large", (0.8, 1.2), (0.1, 4), 0.05, "×", neutral=1, reach=2),
    ),
    Augmentation(
        "shear",
        "Shear",
        "A slanted camera angle, or slanted handwriting.",
        Strength("angle on each axis", (-10, 10), (-60, 60), 1, "°", reach=45),
    ),
    Augmentation("vflip", "Vertical flip", "A sensor or a slide mounted upside down.", probability=0.5),
    Augmentation("hflip", "Horizontal flip", "A mirror, or a subject facing the other way.", probability=0.5),
)

FURTHER = (
    Augmentation(
        "channel-permutation",
        "Swapped colours",
        "Red, green and blue stored in another order.",
        needs_colour=True,
    ),
    Augmentation(
        "greyscale",
        "Greyscale",
        "A black-and-white camera, or a pencil drawing.",
        probability=0.5,
        needs_colour=True,
    ),
    Augmentation("invert", "Inversion", "A negative, as some X-ray machines store it.", probability=0.5),
    Augmentation(
        "gamma",
        "Gamma",
        "A sensor or a screen with another response to light.",
        Strength(
            "under 100% lightens greys, and over it darkens", (0.5, 2), (0.1, 5), 0.05, neutral=1, reach=3
        ),
    ),
    Augmentation(
        "blur",
        "Blur",
        "A cheaper lens, or one out of focus.",
        Strength("radius, against the shorter side", (0, 4), (0, 15), 0.1, "%", reach=8),
    ),
    Augmentation(
        "noise",
        "Noise",
        "Grain from a small sensor or from dim light.",
        Strength("grain, against the span from black to white", (0, 0.2), (0, 1), 0.01, reach=0.4),
    ),
    Augmentation(
        "cutout",
        "Cut-out",
        "Something in the way: a label, a hand, a fold in the tissue.",
        Strength("share of the area covered", (0.02, 0.25), (0, 1), 0.01, reach=0.5),
    ),
    Augmentation(
        "crop",
        "Crop",
        "Tighter framing, or a higher magnification.",
        Strength("share of the area kept", (0.3, 1), (0.01, 1), 0.01, neutral=1, reach=5),
    ),
    Augmentation("quarter-turn", "Quarter turns", "A slide or a satellite tile that has no “up”."),
    Augmentation(
        "stain",
        "Pink or purple tint",
        "A cast of pink or purple, as from another laboratory’s H&E stain (Tellez et al. 2019).",
        Strength("change in each tint", (-0.2, 0.2), (-0.5, 0.5), 0.01, reach=0.5),
        needs_colour=True,
        references=("tellez2019quantifying",),
    ),
    Augmentation(
        "random-convolution",
        "Random texture",
        "Other textures and colours on the same shapes.",
        Strength("share of the filtered picture", (0, 1), (0, 1), 0.05, reach=1),
    ),
    Augmentation(
        "fourier",
        "Reweighted detail",
        "Another imaging style: coarse and fine detail change in weight, and edges stay put.",
        Strength("about how much each detail changes in weight", (0, 0.5), (0, 2), 0.05, reach=1),
    ),
)

# These are the steps that practitioners try first. A joined recipe applies them in this order.
PRACTICAL = (
    Augmentation(
        "any-angle",
        "Any angle",
        "A cell or a tile that lies any way round, mirrored or not, a little larger or off centre.",
        Strength("zoom, where 20% is about a fifth larger", (-0.2, 0.2), (-1, 1), 0.01, reach=0.7),
        turns_freely=True,
    ),
    Augmentation(
        "wobble",
        "Small tilts",
        "A subject that keeps its “up”, but is a little tilted, stretched, nearer or off centre.",
        Strength("25% tilts by 12°, and zooms by about a quarter", (-0.25, 0.25), (-1, 1), 0.01, reach=0.7),
    ),
    Augmentation(
        "colour-transfer",
        "Borrowed colours",
        "The colours and light of another training picture (Reinhard et al. 2001).",
        Strength("share of the way to the other picture’s colours", (1, 1), (0, 1), 0.05, reach=1),
        is_fitted=True,
        references=("reinhard2001color",),
    ),
    Augmentation(
        "fourier-mix",
        "Borrowed style",
        "The style of another training picture: its coarse and fine detail, on this picture’s edges (Xu et "
        "al. 2021).",
        Strength("share of the other picture’s style", (0, 1), (0, 1), 0.05, reach=1),
        is_fitted=True,
        references=("xu2021fourier",),
    ),
    Augmentation(
        "colour-jitter",
        "Colour shifts",
        "Another exposure, white balance, contrast and saturation, all at once.",
        Strength("strength of each change", (-1, 1), (-3, 3), 0.05, reach=2),
    ),
    Augmentation(
        "any-tone",
        "Tone changes",
        "Another scanner’s tones: harder, flatter, coarser or partly reversed, as in TrivialAugment.",
        Strength("strength of the change", (-1, 1), (-1, 1), 0.05, reach=1),
        references=("muller2021trivialaugment",),
    ),
    Augmentation(
        "standardise",
        "Evened colours",
        "Every picture gets the same overall colour and contrast, in training and in use.",
        is_kept_in_use=True,
    ),
)

CATALOGUE = {augmentation.name: augmentation for augmentation in (*PAPER, *FURTHER, *PRACTICAL)}
# A search finds a step by these words too.
ALSO_CALLED = {
    "brightness": "light, exposure",
    "hue": "colour",
    "rotation": "turn, rotate",
    "translate": "shift, move",
    "scale": "zoom, size",
    "hflip": "mirror",
    "blur": "focus, sharpness",
    "noise": "grain",
    "crop": "zoom in",
    "any-angle": "turn, flip, zoom",
    "wobble": "shift, zoom",
    "stain": "H&E stain",
    "colour-jitter": "jitter",
}

# These recipes are the usual remedies for a new site, the simplest first. `--candidates remedies` names them.
REMEDIES = (
    "wobble+colour-jitter:-0.3..0.3",
    "any-angle+colour-jitter:-0.3..0.3",
    "wobble+colour-jitter:-0.3..0.3+any-tone+standardise",
    "any-angle+colour-jitter:-0.3..0.3+any-tone+standardise",
)


# The name of a user's own transform holds its title and its fingerprint. Nothing else of it is stored.
OWN_NAME = re.compile(r"own-(?P<title>[\w-]+)-[0-9a-f]{12}")
# These are the names of the users' own transforms that this process can apply.
OWN_AT_HAND: set[str] = set()


def is_at_hand(name: str) -> bool:
    return name in CATALOGUE or name in OWN_AT_HAND


def described(name: str) -> Augmentation:
    """A stored run may name a step that cannot be applied here, and must still be shown."""
    if name in CATALOGUE:
        return CATALOGUE[name]
    if own := OWN_NAME.fullmatch(name):
        title = f"Your {own['title'].replace('-', ' ')}"
        return Augmentation(name, title, "A transform of your own, from Python.", is_own=True)
    return Augmentation(name, name, "Not in this version of SDA Lab.")


def find(name: str) -> Augmentation:
    entry = described(name)
    if is_at_hand(name):
        return entry
    if entry.is_own:
        raise LabError(
            f"“{entry.title}” is a transform that was given in Python, and SDA Lab stores no code. Make the "
            "call in Python again, with that transform. It reuses whatever was finished."
        )
    close = get_close_matches(name, CATALOGUE, n=1)
    hint = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(CATALOGUE)}."
    raise LabError(f"There is no augmentation called “{name}”. {hint}")
