"""Invariant risk minimisation (Arjovsky et al. 2019)."""

from torch import Tensor
from torch.nn.functional import softmax

from ..algorithm import ByDomain, members
from ..plan import WHOLE_BATCH
from .penalised import Penalised


class Irm(Penalised, name="irm"):
    def penalty(self, logits: Tensor, labels: Tensor, domains: ByDomain, risks: Tensor) -> Tensor:
        classes, smoothing = self.sizes.classes, self.plan.label_smoothing
        wanted = members(labels, classes).T * (1 - smoothing) + smoothing / classes
        # A loss's slope in a scale on the logits has a closed form, which saves a second backward pass.
        slopes = ((softmax(logits, 1) - wanted) * logits).sum(1)
        if self.plan.batch_size == WHOLE_BATCH:
            # A batch of all the images is no sample, and the authors tuned their settings on its square.
            return domains.average(domains.means(slopes).square())
        # The square of a sample's slope includes its variance, which even an invariant predictor has. The
        # product of two halves' slopes does not. A domain with one image has an empty half, and is left out.
        odd = domains.members * (domains.members.cumsum(1) % 2)
        first, second = (half @ slopes / half.sum(1).clamp_min(1) for half in (odd, domains.members - odd))
        return (first * second).sum() / (domains.counts > 1).sum().clamp_min(1)
