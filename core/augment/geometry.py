"""Kernels that move pixels.

Each gives, for every image, the 3×3 matrix that takes a position in the output to the position to read
in the input. Positions are in pixels from the centre, with y downwards. Matrices multiply, so any number
of steps resample once. They stay on the CPU, where looking at them makes no GPU wait.
"""

import torch
from torch import Tensor
from torch.nn.functional import grid_sample, pad

from . import opencv
from .kernel import draw_position, kernel


def _matrices(images: Tensor, **entries: Tensor | float) -> Tensor:
    """Changes the named entries of identities: `xy` is how much of the output's y goes into the input's x."""
    matrices = torch.eye(3).repeat(len(images), 1, 1)
    for (row, column), value in entries.items():  # type: ignore[str-unpack]
        matrices[:, "xy".index(row), "xyc".index(column)] = value
    return matrices


@kernel(geometric=True)
def rotation(images: Tensor, degrees: Tensor) -> Tensor:
    angle = degrees[:, 0].deg2rad()
    return _matrices(images, xx=angle.cos(), xy=angle.sin(), yx=-angle.sin(), yy=angle.cos())


@kernel(values=2, geometric=True)
def translate(images: Tensor, shares: Tensor) -> Tensor:
    height, width = images.shape[2:]
    return _matrices(images, xc=-(shares[:, 0] * width).round(), yc=-(shares[:, 1] * height).round())


@kernel(geometric=True)
def scale(images: Tensor, factor: Tensor) -> Tensor:
    return _matrices(images, xx=1 / factor[:, 0], yy=1 / factor[:, 0])


@kernel(values=2, geometric=True)
def shear(images: Tensor, degrees: Tensor) -> Tensor:
    along_x, along_y = degrees.deg2rad().tan().unbind(1)
    return _matrices(images, xx=1 + along_x * along_y, xy=along_x, yx=along_y)


@kernel(values=0, geometric=True)
def vflip(images: Tensor, _: Tensor) -> Tensor:
    return _matrices(images, yy=-1)


@kernel(values=0, geometric=True)
def hflip(images: Tensor, _: Tensor) -> Tensor:
    return _matrices(images, xx=-1)


@kernel(extra=draw_position, geometric=True)
def crop(images: Tensor, area: Tensor, position: Tensor) -> Tensor:
    height, width = images.shape[2:]
    zoom = area[:, 0].sqrt()
    # The crop stays between the outermost pixel centres, so that no black is blended in.
    right, down = ((position - 0.5) * (1 - zoom[:, None])).unbind(1)
    return _matrices(images, xx=zoom, yy=zoom, xc=right * (width - 1), yc=down * (height - 1))


def _draw_quarters(shape: torch.Size, generator: torch.Generator) -> Tensor:
    return 90.0 * torch.randint(4, (shape[0], 1), generator=generator)


@kernel(values=0, extra=_draw_quarters, geometric=True)
def quarter_turn(images: Tensor, _: Tensor, degrees: Tensor) -> Tensor:
    return rotation(images, degrees).round_()


def _draw_orientation(shape: torch.Size, generator: torch.Generator) -> Tensor:
    """Draws an angle in degrees, and -1 for a mirror image or else 1."""
    angle, side = torch.rand(2, shape[0], generator=generator)
    return torch.stack([360 * angle, torch.where(side < 0.5, -1.0, 1.0)], dim=1)


def _moved(images: Tensor, degrees: Tensor, across: Tensor, down: Tensor, shifts: Tensor) -> Tensor:
    """Stretches each axis by a factor, turns, and shifts by a share of each side."""
    height, width = images.shape[2:]
    shift = _matrices(images, xc=shifts[:, 0] * width, yc=shifts[:, 1] * height)
    return shift @ rotation(images, degrees) @ _matrices(images, xx=1 / across, yy=1 / down)


@kernel(values=3, extra=_draw_orientation, geometric=True, fills_with_edge=True)
def any_angle(images: Tensor, values: Tensor, orientation: Tensor) -> Tensor:
    zoom = values[:, 0].exp()
    return _moved(images, orientation[:, :1], zoom * orientation[:, 1], zoom, values[:, 1:] / 4)


@kernel(values=5, geometric=True, fills_with_edge=True)
def wobble(images: Tensor, values: Tensor) -> Tensor:
    zoom, stretch = values[:, 0], 0.4 * values[:, 1]
    return _moved(
        images, 48 * values[:, 2:3], (zoom + stretch).exp(), (zoom - stretch).exp(), 0.3 * values[:, 3:]
    )


def keeps_pixels_whole(matrices: Tensor) -> bool:
    """Whether they only mirror, and shift by whole pixels."""
    linear, shifts = matrices[:, :2, :2], matrices[:, :2, 2]
    return bool((linear.abs() == torch.eye(2)).all()) and torch.equal(shifts, shifts.round())


def move_whole_pixels(images: Tensor, matrices: Tensor) -> Tensor:
    """What `resample` gives for such matrices, by copying alone. It takes any type of pixel.

    On a CPU it indexes with NumPy, which copies a line at a time where torch copies a pixel.
    """
    if opencv.suits(images):
        return opencv.move_whole_pixels(images, matrices)
    signs = matrices.diagonal(dim1=1, dim2=2)[:, :2]
    for sign, axis in zip(signs.T, (3, 2), strict=True):
        if (is_mirrored := sign < 0).any():
            images = _mirrored(images, is_mirrored, axis)
    height, width = images.shape[2:]
    sides = torch.tensor([width, height])
    shifts = (matrices[:, :2, 2] * signs).long().clamp(-sides, sides)
    if not shifts.any():
        return images
    across, down = (margins := shifts.abs().amax(0)).tolist()
    windows = pad(images, (across, across, down, down)).unfold(2, height, 1).unfold(3, width, 1)
    rows, (left, top) = torch.arange(len(images)), (shifts + margins).T
    if images.is_cpu:
        return torch.from_numpy(windows.numpy()[rows.numpy(), :, top.numpy(), left.numpy()])
    rows, top, left = torch.stack([rows, top, left]).to(images.device)
    return windows[rows, :, top, left]


def _mirrored(images: Tensor, which: Tensor, axis: int) -> Tensor:
    if not images.is_cpu:
        return torch.where(which.to(images.device)[:, None, None, None], images.flip(axis), images)
    result, rows = images.clone(), which.nonzero()[:, 0]
    result.numpy()[rows.numpy()] = images.index_select(0, rows).flip(axis).numpy()
    return result


def resample(images: Tensor, matrices: Tensor, with_edge: bool = False) -> Tensor:
    """Resampling is bilinear, with black or the edge outside the image. It may overwrite `images`."""
    return (opencv.resample if opencv.suits(images) else sample_grid)(images, matrices, with_edge)


def sample_grid(images: Tensor, matrices: Tensor, with_edge: bool) -> Tensor:
    height, width = images.shape[2:]
    xs = torch.arange(width, device=images.device) - (width - 1) / 2
    ys = torch.arange(height, device=images.device)[:, None] - (height - 1) / 2
    rows = torch.stack([matrices[:, 0] * (2 / width), matrices[:, 1] * (2 / height)], dim=1)
    of_x, of_y, offset = rows.to(images.device)[..., None, None].unbind(2)
    # One broadcast sum is several times faster on a CPU than affine_grid's batched product.
    grid = of_x * xs + (of_y * ys + offset)
    outside = "border" if with_edge else "zeros"
    moved = grid_sample(images, grid.permute(0, 2, 3, 1), padding_mode=outside, align_corners=False)
    return moved.clamp_(0, 1)
