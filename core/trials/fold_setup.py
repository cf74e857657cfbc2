"""All that a rule or a method is told about a run. It holds no image, label or count of a held-out domain."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal, NamedTuple, TypeVar

from ..augment.recipe import Recipe
from ..training.plan import Plans
from .trial import DomainSizes, Trial

Effort = Literal["quick", "standard", "paper"]
Kind = TypeVar("Kind", bound=Trial)

# With more training domains than these, folds would differ little and cost much.
USUAL_FOLDS = range(3, 7)


class Split(NamedTuple):
    """Some training domains to learn from, and the other domains, on which a model is then scored."""

    domains: tuple[str, ...]
    scored_on: tuple[str, ...]
    copies: tuple[int, ...]


@dataclass(frozen=True)
class FoldSetup:
    # These are the training domains, with the number of images in each.
    sizes: dict[str, int]
    # A split's `scored_on` may name the held-out domain, so that folds can share trials. A rule must read the
    # marks of its own `domains` alone.
    splits: tuple[Split, ...]
    channels: int
    side: int
    candidates: tuple[Recipe, ...]
    plans: Plans
    effort: Effort
    selection_seeds: int
    training_seeds: int
    # The user may limit the images of each domain, and ask for or against selecting across folds.
    images_per_domain: int | None
    wants_folds: bool | None
    fingerprint: str
    seed: int
    device: str

    @property
    def domains(self) -> tuple[str, ...]:
        return tuple(self.sizes)

    @property
    def folds(self) -> list[tuple[str, ...]]:
        """The sets of domains that the paper's rule tells apart."""
        is_usual = bool(self.plans.selection.backbone) and len(self.domains) in USUAL_FOLDS
        leaves_one_out = is_usual if self.wants_folds is None else self.wants_folds
        return list(combinations(self.domains, len(self.domains) - leaves_one_out))

    def sampled(self, domains: tuple[str, ...], most: int | None) -> list[int]:
        return DomainSizes(self.sizes, {}).sampled(domains, most)

    def trial(self, kind: type[Kind], **fields: Any) -> Kind:
        """A trial of this run, on all its training domains unless `fields` name some."""
        common = {"fingerprint": self.fingerprint, "seed": self.seed, "device": self.device}
        return kind.checked(**{"domains": self.domains, **common, **fields})
