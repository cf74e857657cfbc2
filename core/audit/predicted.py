"""Someone else's model, as a table of its predictions."""

import numpy as np

from ..data import answers
from ..data.images import Dataset, ImageSet
from ..errors import LabError
from ..words import counted, quoted
from .result import Finding


def scored(
    dataset: Dataset, table: answers.Table
) -> tuple[tuple[ImageSet, np.ndarray] | None, list[Finding]]:
    """Gives the pictures that can be scored with whether each is right, and what could not be scored."""
    if not (imported := dataset.imported):
        raise LabError(f"A table of predictions names files, and {dataset.title} has none.")
    # The files that were left out are looked up too, or their rows might be taken for their namesakes'.
    left_out = {*imported.unlabelled, *(file for file, _ in imported.skipped)} - {*imported.files}
    files, strays = [*imported.files, *sorted(left_out)], list[str]()
    read = answers.read(table, files, answers.PREDICTIONS, strays)
    strays += (files[row] for row in read if row >= len(imported.files))
    said = {row: text for row, text in read.items() if row < len(imported.files)}
    if not said:
        raise LabError(f"{table.name} names no picture that has a class to compare with.")
    classes = {text: answers.class_named(text, dataset.class_names) for text in sorted({*said.values()})}
    unknown = [text for text, name in classes.items() if name is None]
    doubts = []
    if strays:
        rows = f"{counted(len(strays), 'row')} of the table, such as “{strays[0]}”"
        doubts.append(Finding(f"Not scored: {rows}, for pictures that are not among the labelled ones."))
    verb, known = "is not a class" if len(unknown) == 1 else "are not classes", dataset.class_names
    problem = f"The table says {quoted(unknown)}, which {verb}. The classes are {quoted(known, 20)}."
    is_indices = all(text.isdecimal() and int(text) < len(dataset.class_names) for text in classes)
    if unknown and (is_indices or len(unknown) == len(classes)):
        # An index that happens to be some class's name may stand for any other, so none is scored.
        cause = " These may be the classes’ places in a list, and not their names." if is_indices else ""
        refusal = Finding(f"{problem}{cause} The model is not scored.", "Write the classes’ names.")
        return None, [refusal, *doubts]
    images = dataset.pool[np.isin(dataset.pool.rows, [row for row, text in said.items() if classes[text]])]
    pairs = zip(images.rows.tolist(), images.labels, strict=True)
    is_right = np.array([classes[said[row]] == dataset.class_names[label] for row, label in pairs])
    if unknown:
        count = counted(len(said) - len(images), "such answer")
        worst = f"If they are all wrong, the model is right on {is_right.sum() / len(said):.0%}."
        advice = "If they are other names for these classes, write the classes’ own."
        doubts.insert(0, Finding(f"{problem} That leaves {count} unscored. {worst}", advice))
    return (images, is_right), doubts
