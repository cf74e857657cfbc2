"""What a run is asked to do. The app, the command line and Python callers build the same spec."""

import re
from typing import Literal, Self, get_args

from pydantic import model_validator

from ..augment.recipe import Recipe, parse_candidates
from ..errors import LabError
from ..selection.rules import DEFAULT_RULE, RULES
from ..trials.fold_setup import Effort
from ..value import Value, omitted_by_default
from ..words import listing
from .method import Trying
from .methods import METHODS, method_of

Device = Literal["auto", "cpu", "cuda", "mps"]
Tuning = Literal["frozen", "fine-tuned"]
EFFORTS: tuple[Effort, ...] = get_args(Effort)
DEVICES: tuple[Device, ...] = get_args(Device)
TUNINGS: tuple[Tuning, ...] = get_args(Tuning)

MAX_SEED = 2**32 - 1
MAX_SEEDS = 100
MAX_CANDIDATES = 200
SIZES = (16, 512)
MIN_IMAGES_PER_DOMAIN = 5
# This variable of the environment names the scheduler that the app starts with.
SCHEDULER_VARIABLE = "SDA_LAB_SCHEDULER"
SCHEDULER_ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[\da-f:.]+\]):\d{1,5}", re.ASCII | re.IGNORECASE)


class NewSite(Value):
    """Unlabelled pictures to label, by the id under which they are kept."""

    id: str
    adapts: bool = True
    # An earlier release retrained on these files and classes. A review learns from them now.
    taught: tuple[tuple[str, str], ...] = ()
    # The labels are from a model that was there already, and the run trained nothing.
    is_predicted: bool = omitted_by_default(False)


class RunSpec(Value):
    """With `methods`, a run trains and scores them on a held-out domain.

    With a `new_site`, it labels that. With neither, it only selects.
    """

    version: Literal[1] = 1
    data: str
    hold_out: str | None = None
    methods: tuple[str, ...] = ()
    rule: str = DEFAULT_RULE
    candidates: tuple[Recipe, ...] = parse_candidates("paper")
    recipe: Recipe | None = None
    effort: Effort = "quick"
    seed: int = 0
    seeds: int | None = None
    model: str = "auto"
    device: Device = "auto"
    # Given the address of a Dask scheduler, its workers carry out the trials.
    scheduler: str | None = None
    # A run on all domains holds none out, and scores on images set aside from them.
    all_domains: bool = False
    # What is left empty follows from the effort, the model and the images.
    tuning: Tuning | None = None
    size: int | None = None
    images_per_domain: int | None = None
    folds: bool | None = None
    # As in the authors' code, contrast and saturation are selected in 0..11 and trained with in 0..2.
    authors_ranges: bool = False
    # Each candidate's affinity and diversity are measured too, which takes a short training each.
    affinity: bool = omitted_by_default(False)
    new_site: NewSite | None = omitted_by_default(None)

    @property
    def selects(self) -> bool:
        return not self.methods or any(method_of(method).selects for method in self.methods)

    @property
    def is_attempt(self) -> bool:
        """Whether it is for the scoreboard."""
        return any(isinstance(method_of(name), Trying) for name in self.methods)

    @property
    def recipes(self) -> list[Recipe]:
        """The candidates, and any recipe to train with."""
        return [*filter(None, (*self.candidates, self.recipe))]

    @property
    def machine(self) -> str:
        """The name under which its speed is remembered."""
        return f"{self.device} at {self.scheduler}" if self.scheduler else self.device

    def check_runnable(self) -> None:
        """Names are checked here and not on reading, because a stored spec may hold some that we lack."""
        if self.rule not in RULES:
            raise LabError(f"There is no rule called “{self.rule}”. Choose from {listing(RULES)}.")
        for recipe in self.recipes:
            recipe.check_known()
            if self.scheduler and (own := recipe.own_steps):
                raise LabError(
                    f"“{own[0].title}” exists only in this Python process, so a cluster’s workers cannot "
                    "apply it. Leave out the scheduler, or that transform."
                )
        for method in self.methods:
            if method not in METHODS and not isinstance(method_of(method), Trying):
                raise LabError(f"There is no method called “{method}”. Choose from {listing(METHODS)}.")
        if any(method_of(name).takes_users_recipe for name in self.methods) != (self.recipe is not None):
            raise LabError(
                "The method “recipe” and a recipe to train with go together: give one with --recipe."
            )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.selects and not self.candidates:
            raise LabError("SDA needs at least one candidate augmentation to try.")
        if len(self.candidates) > MAX_CANDIDATES:
            raise LabError(f"A run can try at most {MAX_CANDIDATES} candidates, not {len(self.candidates)}.")
        if not 0 <= self.seed <= MAX_SEED:
            raise LabError(f"The seed must be from 0 to {MAX_SEED}, not {self.seed}.")
        if self.seeds is not None and not 1 <= self.seeds <= MAX_SEEDS:
            raise LabError(f"The number of repeats must be from 1 to {MAX_SEEDS}, not {self.seeds}.")
        if self.size is not None and (self.size % 2 or not SIZES[0] <= self.size <= SIZES[1]):
            raise LabError(f"The size must be an even number from {SIZES[0]} to {SIZES[1]}, not {self.size}.")
        if self.images_per_domain is not None and self.images_per_domain < MIN_IMAGES_PER_DOMAIN:
            raise LabError(f"Training needs at least {MIN_IMAGES_PER_DOMAIN} pictures of each site.")
        if self.scheduler is not None and not SCHEDULER_ADDRESS.fullmatch(self.scheduler):
            raise LabError(f"“{self.scheduler}” is not a scheduler’s address, such as tcp://node1:8786.")
        if self.new_site and self.methods:
            raise LabError("A run that labels a new site compares no methods.")
        if self.all_domains and self.hold_out is not None:
            raise LabError("A run that trains on all sites cannot leave one out.")
        return self
