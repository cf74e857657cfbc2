"""What a model answered for each image that it was scored on, so that methods can be compared image by
image."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..data.images import ImageSet, Indices
from ..data.splits import mix_weights
from ..value import Value


class Marks(Value):
    """Each list has an entry for each image. A row is the image's place in the data set's store."""

    rows: tuple[int, ...]
    labels: tuple[int, ...]
    groups: tuple[int, ...]
    predicted: tuple[int, ...]
    # Where a sample holds more than its share of a rare class, these restore the domain's own mix.
    weights: tuple[float, ...] = ()

    @classmethod
    def of(cls, images: ImageSet, predicted: Indices) -> Self:
        columns: dict[str, np.ndarray] = {
            "rows": images.rows,
            "labels": images.labels,
            "groups": images.groups,
            "predicted": predicted,
        }
        if np.ptp(weights := mix_weights(images)):
            columns["weights"] = weights
        return cls.checked(**{name: one.tolist() for name, one in columns.items()})

    @property
    def is_right(self) -> NDArray[np.bool_]:
        return np.equal(self.labels, self.predicted)

    @property
    def accuracy(self) -> float:
        """The plain accuracy, at the domain's own mix of classes."""
        return float(np.average(self.is_right, weights=self.weights or None))
