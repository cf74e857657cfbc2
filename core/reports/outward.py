"""A run as a report or a bundle tells of it. Those are passed on, so they hold nothing that gives access."""

from .. import hosting
from ..data import sharing
from ..data.names import is_built_in
from ..experiments.spec import RunSpec


def spec_of(spec: RunSpec) -> RunSpec:
    """Whoever knows a scheduler's address can run code there, so that is left out too."""
    site = spec.new_site
    return spec.but(
        data=spec.data if is_built_in(spec.data) else sharing.alias(spec.data),
        # Only a command can open a site by its id, and visitors have no commands.
        new_site=site.but(id=sharing.alias(site.id)) if site and hosting.limits() else site,
        scheduler=None,
    )
