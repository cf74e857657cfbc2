"""A recipe as self-contained `torchvision.transforms.v2` code."""

from pathlib import Path

from ..errors import LabError
from .apply import is_geometric, stages
from .recipe import Recipe, Step
from .sources import import_block, needed_for

# The code carries what it needs of these modules, in this order.
MODULES = (
    "viewing",
    "kernel",
    "preparation",
    "colour",
    "geometry",
    "texture",
    "tones",
    "remedies",
    "portable",
)
_AFFINE = "v2.RandomAffine({}, interpolation=v2.InterpolationMode.BILINEAR, fill=None)"
READY_MADE = {
    "brightness": "v2.ColorJitter(brightness=({low}, {high}))",
    "contrast": "v2.ColorJitter(contrast=({low}, {high}))",
    "saturation": "v2.ColorJitter(saturation=({low}, {high}))",
    "hue": "v2.ColorJitter(hue=({low}, {high}))",
    "rotation": _AFFINE.format("({low}, {high})"),
    "translate": _AFFINE.format("0, translate=({high}, {high})"),
    "scale": _AFFINE.format("0, scale=({low}, {high})"),
    "shear": _AFFINE.format("0, shear=({low}, {high}, {low}, {high})"),
    "vflip": "v2.RandomVerticalFlip(p={p})",
    "hflip": "v2.RandomHorizontalFlip(p={p})",
    "channel-permutation": "v2.RandomChannelPermutation()",
    "greyscale": "v2.RandomGrayscale(p={p})",
    "invert": "v2.RandomInvert(p={p})",
}
LOSSLESS = ("vflip", "hflip")


def torchvision_code(recipe: Recipe, channels: int = 3) -> str:
    """Defines `transform`, which takes one Pillow image or tensor and gives floats in 0..1.

    A Pillow image is first made what the app would make of it, which has 1 channel in a grey data set.
    """
    check_exportable(recipe)
    seen = "as_seen" if channels == 3 else "as_seen_in_grey"
    start = [f"v2.Lambda({seen}, Image.Image)", "v2.ToImage()", "v2.ToDtype(torch.float32, scale=True)"]
    lines, names = [*start], {seen, "Image", "torch", "v2"}
    for places in stages(recipe.steps):
        steps = [recipe.steps[place] for place in places]
        if _is_ready_made(steps):
            lines += map(_line, steps)
            continue
        is_warp = is_geometric(steps[0])
        lines.append(_warp(steps) if is_warp else _line(steps[0]))
        names |= {"Warp" if is_warp else "Step", *(step.name.replace("-", "_") for step in steps)}
    imports, definitions = needed_for(names, [Path(__file__).with_name(f"{one}.py") for one in MODULES])
    header = f'"""The SDA Lab recipe {recipe.text}. Call `transform` on one image at a time."""\n\n'
    code = "\n\n\n".join([header + import_block(imports), definitions, _composed("transform", lines)])
    if not recipe.in_use.steps:
        return code
    advice = (
        "# A model that was trained with this recipe needs `in_use` on every image that it is asked about."
    )
    return f"{code}\n{advice}\n{_composed('in_use', [*start, *map(_line, recipe.in_use.steps)])}"


def check_exportable(recipe: Recipe) -> None:
    if own := recipe.own_steps:
        raise LabError(f"“{own[0].title}” is your own code, which SDA Lab cannot write out.")
    recipe.check_known()


def _composed(name: str, lines: list[str]) -> str:
    body = "".join(f"    {line},\n" for line in lines)
    return f"{name} = v2.Compose([\n{body}])\n"


def _line(step: Step) -> str:
    low, high = step.range or (0, 0)
    template = READY_MADE.get(step.name, "Step({name!r}, {low}, {high})")
    line = template.format(name=step.name, low=low, high=high, p=step.probability)
    is_whole = "{p}" in template or step.probability == 1
    return line if is_whole else f"v2.RandomApply([{line}], p={step.probability})"


def _warp(steps: list[Step]) -> str:
    rows = "".join(f"        {(step.name, *(step.range or (0, 0)), step.probability)},\n" for step in steps)
    return f"Warp(\n{rows}    )"


def _is_ready_made(steps: list[Step]) -> bool:
    """Whether torchvision has transforms for a stage that resample at most once, as training does."""
    is_lopsided = any(step.name == "translate" and sum(step.range or ()) for step in steps)
    resamplings = sum(step.name not in LOSSLESS for step in steps)
    return resamplings <= 1 and not is_lopsided and all(step.name in READY_MADE for step in steps)
