"""Reports and bundles are passed on, so the spec in them must hold nothing that gives access."""

from .. import hosting
from ..data import sharing
from ..data.names import is_built_in
from ..experiments.spec import RunSpec


def spec_of(spec: RunSpec) -> RunSpec:
    """Ids become aliases. A scheduler is left out, because whoever knows its address can run code there."""
    site = spec.new_site
    return spec.but(
        data=spec.data if is_built_in(spec.data) else sharing.alias(spec.data),
        # Only a command can open a site by its id, and visitors have no commands.
        new_site=site.but(id=sharing.alias(site.id)) if site and hosting.limits() else site,
        scheduler=None,
    )
