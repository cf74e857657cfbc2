"""Risk extrapolation (Krueger et al. 2021)."""

from torch import Tensor

from ..algorithm import ByDomain
from .penalised import Penalised


class Rex(Penalised, name="rex"):
    def penalty(self, logits: Tensor, labels: Tensor, domains: ByDomain, risks: Tensor) -> Tensor:
        """The variance is the sample variance, because the published weight is on that scale."""
        gaps = (risks - domains.average(risks)) * domains.present
        return gaps.square().sum() / (domains.present.sum() - 1).clamp_min(1)
