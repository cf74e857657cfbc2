"""Steps and recipes, and their short text form: `hue+rotation:-15..15@0.5`."""

import re
from collections.abc import Iterable
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from .. import mistakes
from ..errors import LabError
from ..value import Value
from .catalogue import CATALOGUE, PAPER, REMEDIES, Augmentation, described, find, is_at_hand

MAX_STEPS = 32
NONE = "none"

_NUMBER = r"-?(?:\d+(?:\.\d+)?|\.\d+)"
_STEP = re.compile(rf"(?P<name>[\w-]+)(?::(?P<low>{_NUMBER})\.\.(?P<high>{_NUMBER}))?(?:@(?P<p>{_NUMBER}))?")


def _number(value: float) -> str:
    return np.format_float_positional(value + 0.0, trim="-")


class Step(Value):
    """One augmentation with its range and probability. What is left out takes the catalogue's default.

    A step that states all its fields may name an augmentation that this version lacks, so that a stored run
    still opens. `Recipe.check_known` refuses such a step wherever it would be used.
    """

    name: str = Field(pattern=r"^[\w-]+$", max_length=100, description='an augmentation, such as "hue"')
    range: tuple[float, float] | None = Field(description="two finite numbers, such as [-15, 15]")
    probability: float = Field(description="a number from 0 to 1, such as 0.5")

    @model_validator(mode="before")
    @classmethod
    def _fill_defaults(cls, fields: Any) -> Any:
        if not isinstance(fields, dict) or not isinstance(fields.get("name"), str):
            return fields
        if fields["name"] not in CATALOGUE and "range" in fields and fields.get("probability") is not None:
            return fields
        entry = find(fields["name"])
        defaults = {"range": entry.strength and entry.strength.default, "probability": entry.probability}
        return defaults | {key: value for key, value in fields.items() if value is not None}

    @model_validator(mode="after")
    def _check_limits(self) -> Self:
        if not 0 <= self.probability <= 1:
            raise LabError(f"The probability of {self.name} must be from 0 to 1, not {self.probability:g}.")
        strength = self.augmentation.strength
        if self.range is None or not is_at_hand(self.name):
            return self
        if strength is None:
            raise LabError(f"{self.name} takes no range, only a probability, as in {self.name}@0.5.")
        (low, high), (least, most) = self.range, strength.limits
        if not least <= low <= high <= most:
            raise LabError(
                f"The range of {self.name} must run from low to high within {least:g}..{most:g}, "
                f"not {low:g}..{high:g}."
            )
        return self

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _STEP.fullmatch("".join(text.lower().split()))
        if not match:
            raise LabError(
                f"Cannot read “{text.strip()}” as an augmentation. Write a name such as hue, "
                "with a range as in rotation:-15..15, or with a probability as in hflip@0.3."
            )
        span = match["low"] and (match["low"], match["high"])
        return cls.checked(name=find(match["name"]).name, range=span, probability=match["p"])

    @property
    def augmentation(self) -> Augmentation:
        return described(self.name)

    def _departures(self) -> tuple[tuple[float, float] | None, float | None]:
        """The range and the probability, each None if it is the catalogue's default."""
        entry = self.augmentation
        return (
            None if entry.strength and self.range == entry.strength.default else self.range,
            None if self.probability == entry.probability else self.probability,
        )

    @property
    def text(self) -> str:
        span, probability = self._departures()
        text = self.name + (f":{_number(span[0])}..{_number(span[1])}" if span else "")
        return text if probability is None else f"{text}@{_number(probability)}"

    @property
    def title(self) -> str:
        span, probability = self._departures()
        title, strength = self.augmentation.title, self.augmentation.strength
        if span and strength:
            title += f" {strength.words(span[0])} to {strength.words(span[1])}"
        return title if probability is None else f"{title} ({probability:.0%} of pictures)"


class Recipe(Value):
    """Steps applied in order. With none, images are left as they are."""

    version: Literal[1] = 1
    steps: tuple[Step, ...] = Field(default=(), description='a list such as [{"name": "hue"}]')

    @model_validator(mode="after")
    def _check_length(self) -> Self:
        if len(self.steps) > MAX_STEPS:
            raise LabError(f"A recipe can have at most {MAX_STEPS} steps, not {len(self.steps)}.")
        return self

    @classmethod
    def parse(cls, text: str) -> Self:
        if text.strip().lower() == NONE:
            return cls()
        return cls.checked(steps=[Step.parse(part) for part in text.split("+")])

    @classmethod
    def from_file(cls, content: bytes) -> Self:
        recipe = mistakes.from_json(cls, content, "a recipe", "steps")
        recipe.check_known()
        return recipe

    @property
    def unknown_steps(self) -> list[str]:
        return [step.name for step in self.steps if step.name not in CATALOGUE]

    @property
    def own_steps(self) -> list[Step]:
        return [step for step in self.steps if step.augmentation.is_own]

    @property
    def is_at_hand(self) -> bool:
        """Whether this process can apply every step."""
        return all(is_at_hand(step.name) for step in self.steps)

    def check_known(self) -> None:
        for step in self.steps:
            find(step.name)

    @property
    def in_use(self) -> "Recipe":
        """The steps that a trained model applies to every image."""
        kept = (step for step in self.steps if step.augmentation.is_kept_in_use and step.probability)
        return Recipe(steps=tuple(step.but(probability=1) for step in kept))

    @property
    def turns_freely(self) -> bool:
        return any(step.augmentation.turns_freely and step.probability == 1 for step in self.steps)

    @property
    def is_fitted(self) -> bool:
        return any(step.augmentation.is_fitted for step in self.steps)

    def to_file(self) -> str:
        return self.model_dump_json(indent=2) + "\n"

    @classmethod
    def joined(cls, recipes: Iterable["Recipe"]) -> Self:
        """Gives all their steps. An augmentation that several of them hold is taken from the first alone."""
        if len(recipes := list(recipes)) == 1:
            # A single recipe keeps the order in which it was tried.
            return cls(steps=recipes[0].steps)
        steps: list[Step] = []
        for recipe in recipes:
            taken = {step.name for step in steps}
            steps += [step for step in recipe.steps if step.name not in taken]
        places = {name: place for place, name in enumerate(CATALOGUE)}
        # Users' own transforms come first, so that a step that is kept in use still sees what they did.
        return cls.checked(steps=sorted(steps, key=lambda step: (places.get(step.name, -1), step.name)))

    def changes_nothing(self, channels: int) -> bool:
        """Whether it is certain to leave images of that many channels alone, whatever they show."""
        return all(
            not step.probability or (channels == 1 and step.augmentation.needs_colour) for step in self.steps
        )

    @property
    def text(self) -> str:
        return "+".join(step.text for step in self.steps) or NONE

    @property
    def title(self) -> str:
        return " + ".join(step.title for step in self.steps) or "No augmentation"

    @property
    def short_title(self) -> str:
        """Several steps go without their ranges, which would bury their names."""
        if len(self.steps) < 2:
            return self.title
        return " + ".join(step.augmentation.title for step in self.steps)


def parse_candidates(text: str | Iterable[str]) -> tuple[Recipe, ...]:
    """Recipes separated by commas, among which `paper`, `remedies` and `all` stand for those sets."""
    sets = {"paper": [entry.name for entry in PAPER], "all": list(CATALOGUE), "remedies": [*REMEDIES]}
    parts = [part.strip().lower() for part in (text.split(",") if isinstance(text, str) else text)]
    recipes = (Recipe.parse(name) for part in parts if part for name in sets.get(part, [part]))
    return tuple(dict.fromkeys(recipe for recipe in recipes if recipe.steps))
