"""Invariant risk minimisation (Arjovsky et al. 2019)."""

from torch import Tensor
from torch.nn.functional import softmax

from ..algorithm import ByDomain, members
from .penalised import Penalised


class Irm(Penalised, name="irm"):
    def penalty(self, logits: Tensor, labels: Tensor, domains: ByDomain, risks: Tensor) -> Tensor:
        classes, smoothing = self.sizes.classes, self.plan.label_smoothing
        wanted = members(labels, classes).T * (1 - smoothing) + smoothing / classes
        # A loss's slope in a scale on the logits has a closed form, which saves a second backward pass.
        slopes = ((softmax(logits, 1) - wanted) * logits).sum(1)
        return domains.means(slopes).square().sum() / domains.present.sum()
