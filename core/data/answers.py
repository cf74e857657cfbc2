"""A table that gives pictures a class: a person's checks, or a model's predictions."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ..errors import LabError
from ..words import listing, one_line
from .imports import columns, readers
from .imports.files import Files
from .imports.named_files import folded
from .imports.sheets import Sheet
from .imports.trees import open_tree

# Only a person writes in a column with one of these headings. A model may have filled one of the LABELS.
CORRECTIONS, LABELS = ("checked", "correct label", "true label"), ("label", "class", "answer")
PREDICTIONS = ("prediction", "predicted", "predicted label", "predicted class", "pred", "label", "class")
# These remarks mark a label that a person gave, and a picture whose class a person could not tell.
CHECKED, CANNOT_TELL = "checked", "cannot tell"
NO_CLASS_WORDS = "none of these"

# A table is a file, or a sheet that a program holds.
Table = Path | Sheet


def read(
    table: Table, files: Sequence[str], headings: Sequence[str], strays: list[str] | None = None
) -> dict[int, str]:
    """Gives the class by the place among `files`. Its column has the first of `headings` that is there.

    A row with no class is passed over. A row for some other picture is refused, or else added to `strays`.
    """
    with _opened(table, headings, headings[0]) as sheet:
        label = sheet.heading(*headings)
        answers = _by_place(sheet, files, lambda row: row[label] or None, strays)
    if not answers:
        example = f" Its first row names “{strays[0]}”, which is not among the pictures." if strays else ""
        raise LabError(f"{table.name} gives no picture a class.{example}")
    return answers


def read_checks(table: Table, files: Sequence[str]) -> dict[int, str]:
    """Gives what a person said, by the place among `files`. An empty class stands for none of the classes.

    In a table that a model made, a row counts only if a person has confirmed or changed it.
    """
    with _opened(table, (*CORRECTIONS, *LABELS), "label") as sheet:
        correction, label = sheet.heading(*CORRECTIONS), sheet.heading(*LABELS)
        predicted, remark = sheet.heading("predicted"), sheet.heading("remark")
        is_a_models = predicted or sheet.heading("confidence")
        if is_a_models and not (predicted or correction):
            raise LabError(
                f"{table.name} looks like a model’s answers, and does not show which of them a person has "
                "checked. Add a column “checked”, with the right class of each picture that you looked at."
            )

        def persons_answer(row: dict[str, str]) -> str | None:
            if not is_a_models or row.get(correction) or not label:
                return row[correction or label] or None
            remarked = folded(row.get(remark, ""))
            if remarked == CHECKED or (predicted and row[label] not in ("", row[predicted])):
                return row[label]
            return CANNOT_TELL if remarked == CANNOT_TELL else None

        answers = _by_place(sheet, files, persons_answer)
    if not answers:
        raise LabError(
            f"{table.name} holds only the model’s own answers. Change each label that is wrong, and write "
            f"“{CHECKED}” as the remark of each that you have seen to be right."
            if is_a_models
            else f"{table.name} gives no picture a class."
        )
    return answers


@contextmanager
def _opened(table: Table, headings: Sequence[str], wanted: str) -> Iterator[Sheet]:
    """The sheet has a column of pictures, and one of the `headings`."""
    with ExitStack() as closing:
        if isinstance(sheet := table, Path):
            if not sheet.is_file():
                raise LabError(f"There is no table at “{table}”.")
            sheet = readers.sheets(Files(closing.enter_context(open_tree(sheet, confined=True))), table.name)[
                0
            ]
        if not ("image" in columns.found(sheet.header) and sheet.heading(*headings)):
            raise LabError(f"{table.name} needs the columns “file” and “{wanted}”. {sheet.columns_in_words}")
        yield sheet


def _by_place(
    sheet: Sheet,
    files: Sequence[str],
    answer_in: Callable[[dict[str, str]], str | None],
    strays: list[str] | None = None,
) -> dict[int, str]:
    """`answer_in` takes a row's cells by their headings, and gives its class, or None to pass it over."""
    finder, answers, image = _Finder(files), dict[int, str](), columns.found(sheet.header)["image"]
    places = {heading: sheet.header.index(heading) for heading in sheet.header if heading}
    for number, cells in sheet.rows():
        row = {heading: _unguarded(cells[place]) for heading, place in places.items()}
        if (answer := answer_in(row)) is None:
            continue
        name, where = row[image], f"Row {number} of {sheet.name}"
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
