"""What a model answered for each image that it was scored on, so that methods can be compared image by
image."""

import numpy as np
from numpy.typing import NDArray

from ..value import Value


class Marks(Value):
    """Each list has an entry for each image. A row is the image's place in the data set's store."""

    rows: tuple[int, ...]
    labels: tuple[int, ...]
    groups: tuple[int, ...]
    predicted: tuple[int, ...]

    @property
    def is_right(self) -> NDArray[np.bool_]:
        return np.equal(self.labels, self.predicted)
