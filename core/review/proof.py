"""One attempt to prove a table, by drawing at random from the pictures that had no answer when it began."""

from collections.abc import Mapping, Sequence
from itertools import takewhile

import numpy as np

from . import bounds

# With fewer draws than this, an estimate says next to nothing.
LEAST_DRAWS = 10


class Proof:
    """`said` is the table that is proved, `given` holds all answers by row, and `earlier` the rows of some.

    The order of the draws is fixed at the start, and they count only as far as none was passed over. So
    nobody can flatter the bound by choosing which pictures to answer, or when.
    """

    def __init__(self, said: Sequence[str], given: Mapping[int, str | None], earlier: set[int], risk: float):
        shuffled = np.random.default_rng(len(earlier)).permutation(len(said)).tolist()
        self.order, self.risk = [row for row in shuffled if row not in earlier], risk
        # Each pair is what the table said, and the answer.
        self.draws = [(said[row], given[row]) for row in takewhile(given.__contains__, self.order)]
        self._out_of_turn = [(said[row], given[row]) for row in self.order[len(self.draws) :] if row in given]
        self.found, self.corrected = (sum(a != b for a, b in one) for one in (self.draws, self._out_of_turn))

    @property
    def most_wrong_left(self) -> int:
        """The most wrong labels that there can be among the pictures without an answer."""
        most = bounds.most_wrong([said != answer for said, answer in self.draws], len(self.order), self.risk)
        # Corrections can outnumber the bound if it was unlucky, which is no ground for claiming perfection.
        return max(most - self.found - self.corrected, 1)

    def miscount(self, label: str) -> tuple[float, float, float]:
        """How many more of the unanswered pictures are of a class than the table says, with an interval.

        This is prediction-powered inference (Angelopoulos et al., 2023). Mistakes are too few for its normal
        interval, so those for and against the class get one each, and their widths add in squares.
        """
        (gained, unknown_gains, lost, unknown_losses), (known_gains, _, known_losses, _) = (
            _confusions(pairs, label) for pairs in (self.draws, self._out_of_turn)
        )
        sizes = len(self.draws), len(self.order)
        gains = (bounds.among_the_rest(gained, unknown_gains, *sizes) - known_gains).clip(0)
        losses = (bounds.among_the_rest(lost, unknown_losses, *sizes) - known_losses).clip(0)
        down, up = np.hypot(np.diff(gains), np.diff(losses)[::-1])
        return (likely := gains[1] - losses[1]) - down, likely, likely + up


def _confusions(pairs: list[tuple[str, str | None]], label: str) -> tuple[int, int, int, int]:
    """How many pictures the class gains, may gain, loses and may lose."""
    of_others = [answer for said, answer in pairs if said != label]
    own = [answer for said, answer in pairs if said == label]
    return (
        of_others.count(label),
        of_others.count(None),
        len(own) - own.count(label) - own.count(None),
        own.count(None),
    )
