"""What a stored or downloaded model is, in plain values. Nothing here imports torch."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from ..augment.recipe import Recipe
from ..data.formats.view import FULL_RANGE, View
from ..data.limits import MAX_DOMAINS
from ..training.plan import OnBackbone, Plan, Scratch
from ..training.pretrained import Pretrained
from ..value import Value

VERSION = 3
Side = Annotated[int, Field(ge=8, le=1024)]


class Mistake(Value):
    file: str
    domain: int
    label: int
    predicted: int
    confidence: float


class MemberCard(Value):
    network: Scratch | OnBackbone
    # It is fed images of `fed_side` pixels, and a backbone enlarges them to `side`.
    side: Side
    fed_side: Side
    hidden: int = Field(default=256, ge=1, le=4096)
    experts: int = Field(default=0, ge=0, le=MAX_DOMAINS)
    views: int = Field(default=1, ge=1, le=8)
    # These steps of its recipe are applied to every picture.
    in_use: tuple[Literal["standardise"], ...] = ()
    is_frozen: bool = False
    # A backbone is either among the weights, and built from a blueprint, or else only named.
    blueprint: dict[str, Any] | None = None
    pretrained: Pretrained | None = None

    @classmethod
    def of(
        cls, plan: Plan, recipe: Recipe, stored_side: int, blueprint: dict[str, Any] | None
    ) -> "MemberCard":
        return cls.checked(
            network=plan.network,
            side=plan.side,
            fed_side=plan.fed_side(stored_side),
            hidden=plan.hidden,
            experts=plan.experts,
            views=plan.views_under(recipe),
            in_use=[step.name for step in recipe.in_use.steps],
            is_frozen=plan.is_frozen,
            blueprint=blueprint,
            pretrained=None if blueprint else plan.backbone,
        )


class Card(Value):
    # A card of an earlier version keeps its number, because that says how the weights are named.
    version: Literal[1, 2, 3] = 3
    classes: tuple[str, ...] = Field(min_length=2)
    channels: Literal[1, 3]
    stored_side: Side
    view: View = FULL_RANGE
    recipe: Recipe = Recipe()
    members: tuple[MemberCard, ...] = Field(min_length=1, max_length=8)
    mistakes: tuple[Mistake, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, fields: Any) -> Any:
        """A stored card before version 3 held the plan of one network, which could have a partner."""
        if not (isinstance(fields, dict) and "plan" in fields):
            return fields
        old, recipe, side = fields["plan"], Recipe.model_validate(fields["recipe"]), fields["stored_side"]
        plan = Plan.model_validate({name: old[name] for name in Plan.model_fields if name in old})
        members = [MemberCard.of(plan, recipe, side, fields.get("blueprint"))]
        if partner := old.get("partner"):
            members.append(partner_of(members[0], partner["side"], fields["partners_blueprint"], side))
        kept = {name: fields[name] for name in cls.model_fields if name in fields}
        return kept | {"classes": fields["class_names"], "members": members}


def partner_of(first: MemberCard, side: int, blueprint: dict[str, Any], stored_side: int) -> MemberCard:
    """The second member of a model before version 3."""
    return MemberCard.checked(
        network="discriminant",
        side=side,
        fed_side=min(side, stored_side),
        in_use=first.in_use,
        is_frozen=True,
        blueprint=blueprint,
    )
