"""Migrates a report of version 2, which could hold two rounds of screening, and tests of a labelling."""

from contextlib import suppress
from typing import Any

from ..augment.recipe import Recipe


def from_version_2(report: dict[str, Any]) -> dict[str, Any]:
    # What is not laid out as expected is left for validation to refuse.
    with suppress(AttributeError, KeyError, TypeError):
        for fold in report["folds"]:
            for one in ((fold.get("selection") or {}).get("shortlist") or {}).get("contenders", ()):
                if not one.pop("is_finalist", True):
                    one["model"] += ", after the shortest training"
        if rehearsed := (report.get("new_site") or {}).pop("rehearsed", ()):
            note = f"Labelled pictures that were left out gave {'; '.join(map(_test_result, rehearsed))}."
            report["notes"] = [*report.get("notes", ()), note]
    return report


def _test_result(one: dict[str, Any]) -> str:
    recipe, used = Recipe(**one["recipe"]).short_title.lower(), ", used" if one["is_chosen"] else ""
    how = f"with {recipe} on the {one['model'] or 'model'} (adaptation: {one['adaptation']}{used})"
    return f"{one['accuracy']:.1%} ± {one['error']:.1%} {how}"
