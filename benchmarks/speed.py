"""Every ratio of speed, from one run. Needs the `benchmarks` extra and an idle machine."""

import torch

from benchmarks import augmentations, gpu, scaling, training
from benchmarks.common import show

if __name__ == "__main__":
    on_a_card = gpu.figures() if torch.cuda.is_available() else []
    # The augmentations come last, because they leave the process with one thread.
    show([*training.figures(), *scaling.figures(), *on_a_card, *augmentations.figures()])
    if not on_a_card:
        print("No CUDA graphics card was found, so none was measured.")
