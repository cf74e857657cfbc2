"""Ridge regression in closed form. It takes NumPy arrays too, so that the start page need not load torch."""

from typing import TYPE_CHECKING, TypeVar

import numpy as np

if TYPE_CHECKING:
    from torch import Tensor

Matrix = TypeVar("Matrix", np.ndarray, "Tensor")


def slopes(gram: Matrix, products: Matrix, penalty: float) -> Matrix:
    """Solves for the weights, given XᵀX and XᵀY. Leading dimensions hold separate regressions."""
    if isinstance(gram, np.ndarray):
        return np.linalg.solve(gram + penalty * np.eye(gram.shape[-1]), products)
    import torch

    return torch.cholesky_solve(products, torch.linalg.cholesky(gram + penalty * torch.eye(gram.shape[-1])))
