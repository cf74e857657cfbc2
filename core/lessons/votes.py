"""The class's predictions for each step of a lesson. A visitor counts once, and no tally names anyone."""

import csv
import hashlib
import io
import json
import secrets
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import Field

from .. import hosting
from ..errors import LabError
from ..paths import ASSETS, home, replacing
from ..value import Value
from ..words import spreadsheet_text
from . import projector
from .lesson import Draft, Lesson, Step
from .projector import Place

# A step keeps its votes when only these fields change.
WORDS = {"title", "text", "question", "explain", "spare_explain"}
# Votes of version 1 know a step only by the hash of all of it. For the built-in steps that have been reworded
# since, this gives the hash of what they ask.
REWORDED: dict[str, str] = json.loads((ASSETS / "reworded_steps.json").read_bytes())


class Marks(Value):
    """Hashes of a step as it last was: of all of it, and of what it asks the engine."""

    whole: str
    asks: str = ""


class Votes(Value):
    version: Literal[1, 2] = 2
    # Each tally has a key that never changes, and a choice for each voter.
    steps: dict[str, dict[str, str]] = Field(default_factory=dict)
    # Version 1 has no marks, and its keys are the hashes of whole steps.
    marks: dict[str, Marks] = Field(default_factory=dict)


def cast(place: Place, choice: str) -> None:
    """A vote can be changed only while its step is presented with the answer hidden.

    None is taken while the answer is on the screen, and the host's is never counted.
    """
    if choice not in place.step.choices:
        raise LabError(f"“{choice}” is not a prediction that this step offers.")
    slide = projector.showing(place)
    if hosting.leads_class() or (slide and slide.is_revealed):
        return
    with _changing(place.name, place.lesson) as tallies:
        key, ballots = tallies[place.number - 1]
        if slide or _voter(key) not in ballots:
            ballots[_voter(key)] = choice


def mine(place: Place) -> str | None:
    key, ballots = _tallies(_read(place.name), place.lesson)[place.number - 1]
    return ballots.get(_voter(key))


def tally(place: Place) -> dict[str, int]:
    hosting.check_leads_class("see the tally")
    _, ballots = _tallies(_read(place.name), place.lesson)[place.number - 1]
    counts = Counter(ballots.values())
    return {choice: counts[choice] for choice in place.step.choices}


def reset_step(place: Place) -> None:
    hosting.check_leads_class("reset the votes")
    with _changing(place.name, place.lesson) as tallies:
        tallies[place.number - 1][1].clear()


def reset(name: str) -> None:
    hosting.check_leads_class("reset the votes")
    with _lock():
        _write(name, Votes())


def left_behind(name: str, saved: Draft, changed: Draft) -> dict[str, int]:
    """The number of votes on each step, by its title, that the changed lesson would no longer count."""
    with _changing(name, saved) as tallies:
        pass  # Votes of version 1 hereby get the marks by which they follow a reworded step.
    kept = dict(_tallies(_read(name), changed))
    return {
        step.title: len(ballots)
        for step, (key, ballots) in zip(saved.step, tallies, strict=True)
        if ballots and key not in kept
    }


def as_csv(name: str, lesson: Lesson) -> bytes:
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["step", "title", "question", "prediction", "votes"])
    for number, step in enumerate(lesson.step, 1):
        for choice, count in tally(Place(name, lesson, number)).items():
            words = map(spreadsheet_text, (step.title, step.question, step.choices[choice]))
            writer.writerow([number, *words, count])
    return file.getvalue().encode("utf-8-sig")  # The byte-order mark makes Excel read UTF-8.


def _marks(step: Step) -> Marks:
    # Defaults are left out, so that a field that steps gain later does not part them from their votes.
    whole, asks = (
        hashlib.sha256(step.model_dump_json(exclude_defaults=True, exclude=fields).encode()).hexdigest()[:16]
        for fields in (None, WORDS)
    )
    return Marks(whole=whole, asks=asks)


def _tallies(votes: Votes, lesson: Draft) -> list[tuple[str, dict[str, str]]]:
    """Each step's key and ballots.

    A step that is unchanged and has no double keeps its own. The others take, in their order, the tallies
    of steps that asked the engine the same.
    """
    free = {key: votes.marks.get(key, Marks(whole=key, asks=REWORDED.get(key, ""))) for key in votes.steps}
    steps, keys = [*map(_marks, lesson.step)], {}
    for place, marks in enumerate(steps):
        same = [key for key, one in free.items() if one == marks]
        if len(same) == 1 == steps.count(marks):
            keys[place] = same[0]
            del free[same[0]]
    for place, marks in enumerate(steps):
        if place not in keys:
            alike = (key for key, one in free.items() if one.asks == marks.asks or one.whole == marks.whole)
            keys[place] = next(alike, secrets.token_hex(8))
            free.pop(keys[place], None)
    return [(key, dict(votes.steps.get(key, {}))) for _, key in sorted(keys.items())]


@contextmanager
def _changing(name: str, lesson: Draft) -> Iterator[list[tuple[str, dict[str, str]]]]:
    """Votes that fit no step stay in the file, so they count again if their step is brought back."""
    with _lock():
        old = _read(name)
        yield (tallies := _tallies(old, lesson))
        steps = dict(tallies)
        marks = old.marks | dict(zip(steps, map(_marks, lesson.step), strict=True))
        steps |= {key: ballots for key, ballots in old.steps.items() if ballots and key not in steps}
        new = Votes(steps=steps, marks={key: marks[key] for key in steps if key in marks})
        if new != old and (old.steps or any(steps.values())):
            _write(name, new)


def _voter(key: str) -> str:
    """A visitor has another name in each step, so the file does not show how anyone voted across them."""
    return hosting.signature(f"vote:{key}:{hosting.visitor()}")[:16]


def _lock() -> FileLock:
    return FileLock(home("locks") / "votes.lock")


def _path(name: str) -> Path:
    return home("votes") / f"{Path(name).name}.json"


def _read(name: str) -> Votes:
    try:
        return Votes.from_json(_path(name).read_bytes())
    except FileNotFoundError:
        return Votes()
    except (LabError, OSError) as error:
        raise LabError(
            f"The votes on this lesson cannot be read. The host can reset them in the presenter view. {error}"
        ) from None


def _write(name: str, votes: Votes) -> None:
    with replacing(_path(name)) as temporary:
        temporary.write_text(votes.model_dump_json(), encoding="utf-8")
