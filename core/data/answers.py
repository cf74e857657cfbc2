"""A table that gives pictures a class: a person's checks, or a model's predictions."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..errors import LabError
from ..words import listing, one_line
from .imports import columns, readers
from .imports.files import Files
from .imports.sheets import Sheet
from .imports.trees import folded, open_tree

# Only a person writes in a column with one of these headings. A model may have filled one of the LABELS.
CORRECTIONS, LABELS = ("checked", "correct label", "true label"), ("label", "class", "answer")
PREDICTIONS = ("prediction", "predicted", "predicted label", "predicted class", "pred", "label", "class")
# These remarks mark a label that a person gave, and a picture whose class a person could not tell.
CHECKED, CANNOT_TELL = "checked", "cannot tell"
NO_CLASS_WORDS = "none of these"

# It gives a row's class, or None to pass the row over.
Answering = Callable[[Sequence[str]], str | None]


def read(
    path: Path, files: Sequence[str], headings: Sequence[str], strays: list[str] | None = None
) -> dict[int, str]:
    """Gives the class by the place among `files`. Its column has the first of `headings` that is there.

    A row with no class is passed over. A row for some other picture is refused, or else added to `strays`.
    """
    with _opened(path) as sheet:
        image, label = _places(sheet, path, headings, headings[0])
        answers = _by_place(sheet, path, files, image, lambda row: _unguarded(row[label]) or None, strays)
    if not answers:
        example = f" Its first row names “{strays[0]}”, which is not among the pictures." if strays else ""
        raise LabError(f"{path.name} gives no picture a class.{example}")
    return answers


def read_checks(path: Path, files: Sequence[str]) -> dict[int, str]:
    """Gives what a person said, by the place among `files`. An empty class stands for none of the classes.

    In a table that a model made, a row counts only if a person has confirmed or changed it.
    """
    with _opened(path) as sheet:
        image, first = _places(sheet, path, (*CORRECTIONS, *LABELS), "label")
        correction, label, predicted, confidence, remark = (
            _column(sheet, headings)
            for headings in (CORRECTIONS, LABELS, ["predicted"], ["confidence"], ["remark"])
        )
        is_a_models = predicted is not None or confidence is not None
        if is_a_models and predicted is None and correction is None:
            raise LabError(
                f"{path.name} looks like a model’s answers, and does not show which of them a person has "
                "checked. Add a column “checked”, with the right class of each picture that you looked at."
            )

        def persons_answer(row: Sequence[str]) -> str | None:
            def cell(place: int | None) -> str:
                return "" if place is None else _unguarded(row[place])

            if not is_a_models or cell(correction) or label is None:
                return cell(first) or None
            if folded(cell(remark)) == CHECKED:
                return cell(label)
            if predicted is not None and cell(label) and cell(label) != cell(predicted):
                return cell(label)
            return CANNOT_TELL if folded(cell(remark)) == CANNOT_TELL else None

        answers = _by_place(sheet, path, files, image, persons_answer)
    if not answers:
        raise LabError(
            f"{path.name} holds only the model’s own answers. Change each label that is wrong, and write "
            f"“{CHECKED}” as the remark of each that you have seen to be right."
            if is_a_models
            else f"{path.name} gives no picture a class."
        )
    return answers


@contextmanager
def _opened(path: Path) -> Iterator[Sheet]:
    if not path.is_file():
        raise LabError(f"There is no table at “{path}”.")
    with open_tree(path, confined=True) as tree:
        yield readers.sheets(Files(tree), path.name)[0]


def _column(sheet: Sheet, headings: Sequence[str]) -> int | None:
    """The place of the first of `headings` that is there."""
    found = (columns.usual(sheet.header, {"label": heading}).get("label") for heading in headings)
    return next((place for place in found if place is not None), None)


def _places(sheet: Sheet, path: Path, headings: Sequence[str], wanted: str) -> tuple[int, int]:
    image, label = columns.found(sheet.header, {}).get("image"), _column(sheet, headings)
    if image is None or label is None:
        present = listing(f"“{name[:40]}”" for name in sheet.header[:30] if name)
        raise LabError(f"{path.name} needs the columns “file” and “{wanted}”. Its columns are {present}.")
    return image, label


def _by_place(
    sheet: Sheet,
    path: Path,
    files: Sequence[str],
    image: int,
    answer_in: Answering,
    strays: list[str] | None = None,
) -> dict[int, str]:
    finder, answers = _Finder(files), dict[int, str]()
    for number, row in sheet.rows():
        if (answer := answer_in(row)) is None:
            continue
        name, where = _unguarded(row[image]), f"Row {number} of {path.name}"
        if not (matches := finder.places(name)) and strays is not None:
            strays.append(name)
            continue
        if len(matches) != 1:
            others = listing(files[place] for place in matches[:2])
            raise LabError(
                f"{where} names “{name}”, which could be {others}. Write its folder too."
                if matches
                else f"{where} names “{name}”, which is not among the pictures that were read."
            )
        if answers.setdefault(matches[0], answer) != answer:
            raise LabError(f"{where} gives “{name}” another class than an earlier row does.")
    return answers


def class_named(text: str, class_names: Sequence[str]) -> str | None:
    """Capitals, what stands between words, and zeros count only where they tell two classes apart."""

    def spelling(name: str) -> str:
        return re.sub(r"(?<=\w)[ _-]+(?=\w)", " ", re.sub(r"^0*(\d+)(\.0)?$", r"\1", folded(name)))

    alike = [name for name in class_names if spelling(name) == spelling(text)]
    return text if text in alike else alike[0] if len(alike) == 1 else None


def _unguarded(cell: str) -> str:
    """Our own CSV files put an apostrophe before whatever a spreadsheet would take for a formula."""
    return re.sub(r"^'(?=[=+@-])", "", one_line(cell))


class _Finder:
    """A table may give more of a file's path than we know, or less."""

    def __init__(self, files: Sequence[str]):
        self._exact = {file: place for place, file in enumerate(files)}
        self._whole: dict[str, list[int]] = defaultdict(list)
        self._endings: dict[str, list[int]] = defaultdict(list)
        for place, file in enumerate(files):
            whole, *endings = _endings(file)
            self._whole[whole].append(place)
            for ending in (*endings, Path(whole).stem):
                self._endings[ending].append(place)

    def places(self, name: str) -> list[int]:
        if name in self._exact:
            return [self._exact[name]]
        endings = _endings(name)
        within = (self._whole[one] for one in endings if one in self._whole)
        return self._whole.get(endings[0]) or self._endings.get(endings[0]) or next(within, [])


def _endings(path: str) -> list[str]:
    parts = re.split(r"[/\\]", folded(path))
    return ["/".join(parts[start:]) for start in range(len(parts))]
