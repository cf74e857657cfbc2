"""The runs that a lesson's steps take. Each is made once, and then serves everyone."""

import io
import threading
from collections.abc import Callable
from contextlib import nullcontext, suppress

from .. import hosting
from ..data.catalogue import open_dataset
from ..data.imports import library
from ..data.worlds import saved
from ..data.worlds.world import World
from ..errors import LabError
from ..experiments.spec import RunSpec
from ..runs import launch, owners, store
from . import answers
from .answers import Answer
from .lesson import Draft, Lesson, Step

# This lock makes a class that asks all at once get one world and one run.
_ASKING = threading.RLock()


def spec_of(step: Step) -> RunSpec:
    """A step's world joins the host's data sets when it is first needed."""
    assert step.run
    if not (world := step.run.world):
        return step.run.spec()
    with _ASKING, hosting.for_host():
        file = f"{world.graph.title}, planted for a lesson.world.json", io.BytesIO(world.to_file().encode())
        return step.run.spec().but(data=(_entry_of(world) or library.add_upload([file])).id)


def _entry_of(world: World) -> library.Entry | None:
    with hosting.for_host():
        entries = library.entries()
    for entry in entries:
        with suppress(LabError):
            if entry.owner == hosting.HOST and entry.is_world and saved.read(entry) == world:
                return entry
    return None


def _spec_if_begun(step: Step) -> RunSpec | None:
    """Merely looking for a run must not add a world to the host's data sets."""
    assert step.run
    return None if (world := step.run.world) and not _entry_of(world) else spec_of(step)


def run_of(step: Step) -> store.Run | None:
    """Anyone's run for this step that is on its way, or has finished on the same images. It starts none."""
    spec = _spec_if_begun(step)
    return store.current(spec, lambda: open_dataset(spec.data, spec.seed).fingerprint) if spec else None


def start(step: Step) -> str:
    """Gives the id of the step's run, which becomes the asker's too."""
    with _ASKING:
        if not (run := run_of(step)):
            return launch.submit(spec_of(step), reuse=True)
    owners.join(run.id)
    return run.id


def known_answer(step: Step) -> Answer | None:
    """The step's answer, unless that waits for a run."""
    if not step.trains:
        return answers.of_graph(step)
    run = run_of(step)
    return answers.of_run(step, run.report) if run and run.report and run.status == "finished" else None


def runs_of(lesson: Lesson) -> list[store.Run | None]:
    """There is an entry for each run that the lesson takes, which is None until that run has been started."""
    return [run_of(step) for step in {step.run: step for step in lesson.step if step.trains}.values()]


def failures(lesson: Lesson) -> list[str]:
    """A sentence for each step whose run has failed."""
    hosting.check_leads_class("prepare a lesson")
    with hosting.for_host():
        specs = [_spec_if_begun(step) if step.trains and not run_of(step) else None for step in lesson.step]
        runs = [store.my_run_of(spec) if spec else None for spec in specs]
    return [
        f"The run of step {number} failed. {run.error}"
        for number, run in enumerate(runs, 1)
        if run and run.error
    ]


def prepare(lesson: Lesson) -> list[str]:
    """Works every step out, or queues its run as the host's. Gives a sentence for each step that fails."""
    hosting.check_leads_class("prepare a lesson")
    return _attempt(lesson, start)


def problems(lesson: Draft) -> list[str]:
    """A sentence for each step that cannot be carried out. It starts no run."""

    def foresee(step: Step) -> None:
        if not run_of(step):
            spec = spec_of(step)
            launch.foresee(spec, open_dataset(spec.data, spec.seed))

    return _attempt(lesson, foresee)


def _attempt(lesson: Draft, on_training_step: Callable[[Step], object]) -> list[str]:
    sentences = []
    for number, step in enumerate(lesson.step, 1):
        try:
            with hosting.for_host() if hosting.leads_class() else nullcontext():
                (on_training_step if step.trains else answers.of_graph)(step)
        except LabError as error:
            sentences.append(f"Step {number} cannot be carried out. {error}")
    return sentences
