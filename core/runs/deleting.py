"""Deletes a data set with every copy of its pictures, and says what stays."""

from ..data import sites
from ..data.imports import library
from ..words import counted, listing
from . import leftovers, new_sites, owners, store


def runs_on(entry: library.Entry) -> list[store.Run]:
    return [run for run in store.newest_first() if run.spec.data == entry.id]


def delete_data(entry: library.Entry, *, with_runs: bool = False) -> list[str]:
    """Gives a sentence for each model that could not be rid of its pictures."""
    library.delete(entry)
    for run in runs_on(entry) if with_runs else ():
        owners.delete(run.id)
    # Any site without a run may be a sample of this data set. A page that needs its site makes it again.
    new_sites.forget_waiting()
    return leftovers.remove()


def what_stays(runs: list[store.Run]) -> str:
    """What these runs still hold once their data set has been deleted."""
    if not runs:
        return ""
    kept = {site.id: site for site in sites.every()}
    titles = {
        site.id: f"“{site.title}”"
        for run in runs
        if run.spec.new_site
        and (site := kept.get(run.spec.new_site.id))
        and not site.is_sample_of(run.spec.hold_out)
    }
    said = (
        f"{counted(len(runs), 'run')} on it {'stays' if len(runs) == 1 else 'stay'}, with figures, models "
        "and the names of some files, but none of its pictures."
    )
    if titles:
        said += f" The new pictures that were labelled from it stay too: {listing(titles.values())}."
    return said
