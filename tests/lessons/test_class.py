import csv
import json
import shutil
import socket
from types import SimpleNamespace

import psutil
import pytest
import streamlit as st

from sda_lab import LabError
from sda_lab.core.data.catalogue import locate, open_dataset
from sda_lab.core.data.imports import library
from sda_lab.core.hosting import HOST
from sda_lab.core.lessons import preparation, projector, shelf, votes
from sda_lab.core.lessons.projector import Place, Slide
from sda_lab.core.results.report import Progress, Report
from sda_lab.core.runs import launch, owners, queue, scoreboard, store
from sda_lab.pages.lessons import tally
from tests.files import tinted_files, write_zip
from tests.formats.stored import STORED

NAME = "sample"
LESSON = shelf.read((STORED / "lesson.toml").read_bytes())
STEP, PLACE = LESSON.step[0], Place(NAME, LESSON, 1)


def counts(*steps):
    lesson = LESSON.but(step=steps)
    return [sum(votes.tally(Place(NAME, lesson, place + 1)).values()) for place in range(len(steps))]


def test_a_visitor_counts_once_and_can_change_a_vote_only_while_the_answer_is_hidden(be):
    def vote(**choices):
        for visitor, choice in choices.items():
            be(visitor)
            votes.cast(PLACE, choice)
        be("teacher")
        return votes.tally(PLACE)

    assert vote(ann="yes", bob="no", teacher="no") == vote(ann="no") == {"yes": 1, "no": 1}
    projector.show(Slide(NAME, LESSON, 1, is_revealed=False))
    assert vote(bob="yes") == {"yes": 2, "no": 0}
    projector.show(Slide(NAME, LESSON, 1, is_revealed=True))
    assert vote(bob="no", cy="no") == {"yes": 2, "no": 0}
    with pytest.raises(LabError, match="not a prediction"):
        vote(cy="maybe")


def test_only_the_host_presents_resets_prepares_or_sees_the_tally(be):
    be("ann")
    for attempt in (
        lambda: projector.show(Slide(NAME, LESSON, 1, is_revealed=False)),
        lambda: votes.reset(NAME),
        lambda: votes.reset_step(PLACE),
        lambda: votes.as_csv(NAME, LESSON),
        lambda: preparation.prepare(LESSON),
    ):
        with pytest.raises(LabError, match="only its host"):
            attempt()


def test_the_tally_names_nobody_and_resets_by_step_or_whole(be, home):
    lesson = LESSON.but(step=[STEP.but(title="=1+1"), LESSON.step[1]])
    first, second = Place(NAME, lesson, 1), Place(NAME, lesson, 2)
    be("annabel")
    votes.cast(first, "yes")
    votes.cast(second, "same")
    stored = votes.Votes.from_json((home / f"votes/{NAME}.json").read_bytes())
    voters = {voter for ballots in stored.steps.values() for voter in ballots}
    assert len(voters) == 2 and "annabel" not in voters
    be("teacher")
    header, *rows = csv.reader(votes.as_csv(NAME, lesson).decode("utf-8-sig").splitlines())
    assert dict(zip(header, rows[0], strict=True)).items() >= {"title": "'=1+1", "votes": "1"}.items()
    votes.reset_step(first)
    assert counts(*lesson.step) == [0, 1]
    (home / f"votes/{NAME}.json").write_text("{")
    with pytest.raises(LabError, match="reset them"):
        votes.tally(second)
    votes.reset(NAME)
    assert not any(votes.tally(second).values())


def test_stored_votes_of_version_1_are_counted(home):
    (home / "votes").mkdir(parents=True)
    shutil.copy(STORED / "votes.json", home / f"votes/{NAME}.json")
    assert votes.tally(PLACE) == {"yes": 2, "no": 1} and counts(STEP, STEP) == [3, 0]
    reworded = STEP.but(title="A fork.")
    assert votes.left_behind(NAME, LESSON, LESSON.but(step=[reworded])) == {}
    assert counts(reworded) == [3]


def test_votes_of_version_1_follow_a_built_in_lesson_that_was_reworded(home):
    name, released = "cows-and-camels", ["865556ba8de3c2e3", "fffe1e30c120fd77", "4cdd8f5a27de7dfb"]
    steps = {
        key: dict.fromkeys("abc"[:number], "yes" if number < 3 else "worse")
        for number, key in enumerate(released, 1)
    }
    (home / "votes").mkdir(parents=True)
    (home / f"votes/{name}.json").write_text(json.dumps({"version": 1, "steps": steps}))
    lesson = shelf.shelf().lessons[name]
    assert [sum(votes.tally(Place(name, lesson, number)).values()) for number in (1, 2, 3)] == [1, 2, 3]


def test_votes_stay_with_their_step_until_it_asks_something_else(be):
    other, reworded, changed = STEP.but(title="Again"), STEP.but(title="A fork."), STEP.but(given=["b"])
    lesson = LESSON.but(step=[STEP, STEP, other])
    for number, voters in ((2, "ab"), (1, "a"), (3, "abc")):
        for voter in voters:
            be(voter)
            votes.cast(Place(NAME, lesson, number), "yes")
    votes.cast(Place(NAME, LESSON.but(step=[STEP, STEP, other.but(text="New")]), 3), "no")
    be("teacher")
    assert counts(*lesson.step) == counts(reworded, STEP, other) == [1, 2, 3]
    assert votes.left_behind(NAME, lesson, LESSON.but(step=[STEP, STEP, changed])) == {"Again": 3}
    assert counts(other, changed, STEP, STEP) == [3, 0, 1, 2]


def test_a_presenter_who_has_gone_holds_no_answer_back(monkeypatch):
    monkeypatch.setattr(projector, "REFRESH_SECONDS", 0)
    projector.show(slide := Slide(NAME, LESSON, 1, is_revealed=False), is_tab_open=lambda: False)
    assert projector.current() is None
    projector.show(slide)
    assert projector.showing(PLACE) == slide and not projector.showing(Place(NAME, LESSON, 2))
    monkeypatch.setattr(projector, "STALE_SECONDS", 0)
    assert projector.current() is None


@pytest.mark.parametrize(
    ("opened", "shown"),
    [
        ("http://localhost:8501", "http://192.0.2.5:8501"),
        ("https://lab.example.org", "https://lab.example.org"),
    ],
)
def test_the_class_is_given_an_address_that_it_can_reach(opened, shown, monkeypatch):
    cards = {ip: [SimpleNamespace(family=socket.AF_INET, address=ip)] for ip in ("127.0.0.1", "192.0.2.5")}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: cards)
    monkeypatch.setattr(st, "get_option", {"server.address": "0.0.0.0", "server.port": 8501}.get)
    monkeypatch.setattr(st, "context", SimpleNamespace(url=f"{opened}/lessons"))
    assert tally.class_addresses() == [f"{shown}/lessons"]


def finish(run_id):
    spec = store.get(run_id).spec
    done = Progress(activity="", share_done=1, seconds_left=0)
    report = Report(device="", folds=[], progress=done, fingerprint=open_dataset(spec.data).fingerprint)
    store.move(run_id, ["queued"], "running")
    store.publish(run_id, report, 1)
    store.move(run_id, ["running"], "finished")


def test_a_prepared_lesson_starts_nothing_for_the_class_whatever_their_limits(be):
    lesson = shelf.shelf().lessons["real-failure-and-rescue"]
    planted = lesson.step[1].but(run={"data": "story-pathology-labs", "methods": ["erm"]})
    lesson = lesson.but(step=[*lesson.step, planted])
    be("teacher", max_runs=1, max_minutes=0.01)
    assert preparation.runs_of(lesson) == [None] * 4
    assert preparation.prepare(lesson) == preparation.prepare(lesson) == []
    prepared = queue.waiting()
    for run_id in prepared:
        finish(run_id)
    be("ann", max_runs=1, max_minutes=0.01)
    assert [preparation.start(step) for step in lesson.step if step.trains] == prepared
    owners.delete(prepared[0])
    assert owners.of(prepared[0]) == {HOST} and not queue.waiting() and library.entries() == []
    be(HOST)
    assert len(library.entries()) == 1


def test_a_run_on_own_images_is_reused_until_they_change(be, tmp_path):
    be(HOST)
    files, second = tinted_files(), LESSON.step[1]
    data = locate(str(write_zip(tmp_path / "own.zip", files)))
    step = second.but(run={"data": data, "methods": ["erm", "sda"], "model": "scratch"})
    lost = second.but(run=step.run.but(data="data-gone"))
    (problem,) = preparation.prepare(LESSON.but(step=[lost, step]))
    assert problem.startswith("Step 1") and "not on this computer" in problem
    store.move(preparation.start(step), ["queued"], "failed", "No memory.")
    assert preparation.failures(LESSON.but(step=[step])) == ["The run of step 1 failed. No memory."]
    finish(run_id := preparation.start(step))
    assert preparation.run_of(step).id == run_id
    write_zip(tmp_path / "own.zip", dict([*files.items()][1:]))
    assert preparation.run_of(step) is None


def test_equal_attempts_on_the_scoreboard_are_one_run_and_keep_to_the_limits(be):
    first, second = (scoreboard.spec("digit-collections", "UCI", [one]) for one in ("blur", "crop"))
    be("ann", max_runs=1)
    run_id = launch.submit(first, reuse=True)
    with pytest.raises(LabError, match="the limit"):
        launch.submit(second, reuse=True)
    be("bob", max_runs=1)
    assert store.current(first, str).id == launch.submit(first, reuse=True) == run_id
    assert queue.waiting() == [run_id]
