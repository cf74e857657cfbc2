"""Labels for pictures, in the terminal."""

from pathlib import Path
from typing import Any

from ..data.answers import NO_CLASS_WORDS
from ..words import counted, paragraphs
from .output import table

LISTED = 20


def labels_text(found: dict[str, Any], output: Path | None = None) -> str:
    """`found` is the JSON of `label` or of `predict`, and `output` the file that holds its table."""
    predictions, skipped = found["predictions"], found["skipped"]
    rows = [
        (one["file"], one["label"], f"{one['confidence']:.0%}", one["remark"]) for one in predictions[:LISTED]
    ]
    parts = [table(("file", "label", "confidence", ""), rows) if not output else ""]
    if len(predictions) > LISTED and not output:
        parts.append(
            f"These are the first {LISTED} of {len(predictions):,}. --output FILE or --json gives them all."
        )
    if skipped:
        lines = [f"{one['file']}: {one['reason']}" for one in skipped[:LISTED]]
        parts.append("\n".join([f"{counted(len(skipped), 'file')} could not be read.", *lines]))
    differences, method = "\n".join(found.get("differences", ())), found.get("method")
    return paragraphs(*parts, *found["notes"], differences, method, review_text(found, output))


def review_text(found: dict[str, Any], output: Path | None) -> str:
    counts = [
        (one["label"] or NO_CLASS_WORDS, f"{one['count']:,}", "{:,} to {:,}".format(*one["interval"]))
        for one in found.get("counts", ())
        if one["interval"]
    ]
    parts = [found["verdict"], table(("class", "true count", "95% interval"), counts)]
    if files := found.get("to_review"):
        command = f"sda-lab review {found['id']} --answers TABLE"
        parts.append(
            "\n".join([f"Put these in a table with the columns file and label, and run `{command}`:", *files])
        )
    return paragraphs(*parts, f"Wrote {output}." if output else "")
