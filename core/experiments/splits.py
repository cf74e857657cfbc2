"""Which domains a model learns from when it is tested on training domains that it has not seen."""

from itertools import combinations

from ..data.images import Dataset
from ..trials.fold_setup import Split

# Three splits leave each training domain out at least once, and more would cost more than they tell.
MOST_SPLITS = 3


def leaving_out(dataset: Dataset, held_out: str | None) -> tuple[Split, ...]:
    """The splits that leave some image of a training domain to be scored."""
    return tuple(
        split
        for split in dealt(dataset, held_out)
        if dataset.training_images([name for name in split.scored_on if name != held_out]).without(
            split.copies
        )
    )


def dealt(dataset: Dataset, held_out: str | None) -> tuple[Split, ...]:
    """Domains are dealt into a few groups, and each split leaves out one group beside the held-out domain's.

    The groups do not depend on which domain is held out, so each split serves several held-out domains.
    """
    names = [name for name in dataset.domain_names if name != dataset.test_domain]
    count = min(len(names), MOST_SPLITS + 1 if held_out in names else MOST_SPLITS)
    usable = [group for start in range(count) if held_out not in (group := names[start::count])]
    splits = []
    for groups in combinations(usable, len(usable) - 1) if len(usable) > 1 else ():
        domains = tuple(name for name in names if any(name in group for group in groups))
        others = tuple(name for name in names if name not in domains)
        splits.append(Split(domains, others, dataset.copies_of(domains, others)))
    return tuple(splits)
