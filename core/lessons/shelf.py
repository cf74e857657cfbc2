"""The lessons that come with SDA Lab, those that users have added or begun, and the glossary."""

import re
import secrets
import tomllib
from functools import cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

from .. import hosting
from ..errors import LabError, cannot_write
from ..paths import ASSETS, home, replacing
from . import files, preparation
from .files import read
from .lesson import Draft, Lesson

MAX_OF_A_VISITOR = 20
# The draft of a lesson that has never been saved has this name, which no lesson's file can have.
NEW = ".new"


class Shelf(NamedTuple):
    lessons: dict[str, Lesson]  # Each lesson's key is the name of its file, which links carry.
    problems: dict[str, Path]  # A sentence says what is wrong with each file that could not be read.


def teachers_folder() -> Path:
    return home("lessons")


def _own_folder() -> Path:
    """The host's lessons are listed for the whole class, and a visitor's for that visitor alone."""
    return teachers_folder() if hosting.leads_class() else hosting.own_folder("lessons")


def _files_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.[tT][oO][mM][lL]"))


def own_files() -> dict[str, Path]:
    """The files that whoever asks may change, by their lessons' names."""
    return {path.stem: path for path in _files_in(_own_folder())}


def shelf() -> Shelf:
    """A teacher's file takes the place of a built-in lesson of the same name."""
    lessons, problems = {}, {}
    for folder in dict.fromkeys([ASSETS / "lessons", teachers_folder(), _own_folder()]):
        for path in _files_in(folder):
            try:
                lessons[path.stem] = read(_content(path))
            except LabError as error:
                problems[f"The lesson {path.name} cannot be opened. {error}"] = path
    return Shelf(dict(sorted(lessons.items(), key=lambda item: (item[1].order, item[1].title))), problems)


def may_delete(path: Path) -> bool:
    return path.parent == _own_folder()


def delete(path: Path) -> None:
    if not may_delete(path):
        raise LabError("This lesson is someone else’s. You can use it, but not delete it.")
    _remove(path)
    discard_draft(path.stem)


def add(lesson: Lesson) -> str:
    """Keeps the lesson under a name that no other has, and gives that name."""
    if not hosting.leads_class() and len(own_files()) >= MAX_OF_A_VISITOR:
        raise LabError(f"This server keeps {MAX_OF_A_VISITOR} lessons for each visitor. Delete one first.")
    stem = re.sub(r"\W+", "-", lesson.title.lower()).strip("-")[:40] or "lesson"
    if not hosting.leads_class():
        stem += f"-{secrets.token_hex(3)}"  # A lesson that the host adds later must not get the same name.
    taken = {path.stem.casefold() for one in (ASSETS / "lessons", _own_folder()) for path in _files_in(one)}
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    name = next(name for name in names if name.casefold() not in taken)
    _write(_own_folder() / f"{name}.toml", lesson)
    return name


def may_edit(name: str) -> bool:
    return name == NEW or name in (shelf().lessons if hosting.leads_class() else own_files())


def draft(name: str) -> Draft | None:
    """The unsaved changes to this lesson, if there are any."""
    path = _draft_file(name)
    return files.read_draft(_content(path)) if path.exists() else None


def has_draft(name: str) -> bool:
    return _draft_file(name).exists()


def keep_draft(name: str, changed: Draft) -> None:
    _check_may_edit(name)
    _write(_draft_file(name), changed)


def discard_draft(name: str) -> None:
    _remove(_draft_file(name))


def save(name: str, finished: Draft) -> str:
    """Puts a draft on the shelf, in the place of the lesson that it began as. Gives the lesson's name."""
    _check_may_edit(name)
    if not (finished.title.strip() and finished.step):
        raise LabError("A lesson needs a title and at least one step.")
    if problems := preparation.problems(finished):
        raise LabError(f"The lesson was not saved, and stays a draft. {' '.join(problems)}")
    lesson, saved_as = Lesson.checked(**dict(finished)), name
    if name == NEW:
        saved_as = add(lesson)
    else:
        _write(own_files().get(name, _own_folder() / f"{name}.toml"), lesson)
    discard_draft(name)
    return saved_as


def _check_may_edit(name: str) -> None:
    if not may_edit(name):
        raise LabError(f"You have no lesson called “{name}” to change.")


def _draft_file(name: str) -> Path:
    return _own_folder() / "drafts" / f"{Path(name).name}.toml"


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(files.MAX_BYTES + 1)
    except OSError as error:
        raise LabError(f"{error.strerror}.") from None


def _write(path: Path, lesson: Draft) -> None:
    content = files.to_file(lesson)
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def _remove(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(path, error) from None


@cache
def glossary() -> dict[str, str]:
    return tomllib.loads((ASSETS / "glossary.toml").read_text(encoding="utf-8"))


def terms_in(text: str) -> dict[str, str]:
    """The glossary's terms that occur in the text, with their meanings, in the order in which they occur."""
    found = {term: re.search(rf"\b{re.escape(term)}(e?s)?\b", text, re.IGNORECASE) for term in glossary()}
    places = {term: match.start() for term, match in found.items() if match}
    return {term: glossary()[term] for term in sorted(places, key=places.__getitem__)}
