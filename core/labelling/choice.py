"""What the rehearsals say: which recipe and model, how far to adapt, and how sure to be."""

from collections.abc import Sequence
from functools import cached_property
from statistics import fmean

from ..models.adaptations import ADAPTATIONS, Adaptation
from ..trials.standing import Bar, Standing
from .rehearsal import TEMPERATURES, Rehearsed

# Adapting fully helps at most real sites, and a rehearsal is rough, so less wins only by a clear lead.
OVER_FULL_ADAPTATION = Bar(0.01, 2)
# The first attempt is the likeliest to be right, so another needs a clear lead too.
OVER_THE_FIRST_ATTEMPT = Bar(0.02, 2)


class Outcome:
    """The finished rehearsals of one recipe on one model, over all splits."""

    def __init__(self, rehearsed: Sequence[Rehearsed], domains: Sequence[str]):
        self._answers = [
            (domains.index(name), by_adaptation)
            for one in rehearsed
            for name, by_adaptation in one.by_domain.items()
        ]

    @cached_property
    def standings(self) -> dict[Adaptation, Standing]:
        """It is empty if there is too little to judge by."""
        return {
            adaptation: standing
            for adaptation in ADAPTATIONS
            if (
                standing := Standing.if_telling(
                    [(place, own[adaptation].marks) for place, own in self._answers if adaptation in own]
                )
            )
        }

    @cached_property
    def adaptation(self) -> Adaptation:
        fullest_first = [*self.standings][::-1]
        return fullest_first[best([self.standings[one] for one in fullest_first], OVER_FULL_ADAPTATION)]

    @property
    def standing(self) -> Standing:
        return self.standings[self.adaptation]

    def temperature(self, adaptation: Adaptation) -> float:
        """The temperature at which the model was, on average, as confident as it was right."""
        if adaptation not in self.standings:
            return 1
        answers = [own[adaptation] for _, own in self._answers]
        # Half an error is added, since a sample without errors does not show that there are none.
        marks = [one.marks for one in answers]
        accuracy = fmean((one.accuracy * len(one.rows) + 0.5) / (len(one.rows) + 1) for one in marks)
        confidences = map(fmean, zip(*(one.confidences for one in answers), strict=True))
        return min(zip(TEMPERATURES, confidences, strict=True), key=lambda pair: abs(pair[1] - accuracy))[0]


def best(standings: Sequence[Standing], bar: Bar) -> int:
    """The place of the best of those that clearly lead the first, or else of the first."""
    leading = (place for place, one in enumerate(standings) if one.leads(standings[0], bar))
    return max(leading, key=lambda place: standings[place].accuracy, default=0)
