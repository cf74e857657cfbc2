import pytest

from sda_lab.core.data.imports import library
from sda_lab.core.lessons import answers, shelf
from sda_lab.core.lessons.lesson import ALWAYS
from sda_lab.core.paths import ASSETS
from sda_lab.core.results.report import Fold, Progress, Report, Training
from sda_lab.core.runs import launch, owners
from tests.formats.stored import STORED
from tests.results.test_balanced import of_seeds

BUILT_IN = [
    step for path in sorted((ASSETS / "lessons").iterdir()) for step in shelf.read(path.read_bytes()).step
]
SAMPLE = (STORED / "lesson.toml").read_text(encoding="utf-8")


@pytest.mark.parametrize("step", [step for step in BUILT_IN if step.graph], ids=lambda step: step.title)
def test_the_engine_finds_what_each_step_explains(step):
    answer = answers.of_graph(step)
    assert set(answer.outcomes) == step.explain.keys() - {ALWAYS}
    if answer.cloud:  # the simulated cases and d-separation are found apart
        assert answer.cloud.tied == (answer.outcomes == ("yes",))


def test_an_edited_step_gets_the_other_answer_and_its_explanation():
    for given, words in (("[]", "They share a cause."), ('["b"]', "The cause is held still.")):
        step = shelf.read(SAMPLE.replace("given = []", f"given = {given}").encode()).step[0]
        assert answers.explanation(step, answers.of_graph(step)) == [words]


@pytest.mark.parametrize(
    ("second", "outcome"),
    [((0.9, 0.91, 0.92), "better"), ((0.2, 0.21, 0.22), "worse"), ((0.4, 0.7, 0.6), "same")],
)
def test_a_comparison_is_of_the_second_method_beside_the_first(second, outcome):
    step = shelf.read(SAMPLE.encode()).step[1]
    trainings = [
        Training(
            method=name,
            recipe={},
            seeds=3,
            accuracies=accuracies,
            validation=(),
            curves=(),
            balanced=of_seeds(*accuracies),
        )
        for name, accuracies in (("sda", (0.5, 0.51, 0.52)), ("erm", second))
    ]
    progress = Progress(activity="", share_done=1, seconds_left=0)
    report = Report(device="CPU", folds=[Fold(held_out="0", trainings=trainings)], progress=progress)
    assert answers.of_run(step, report).outcomes == (outcome,)


@pytest.mark.parametrize(("unseen", "outcome"), [((0.7, 0.72, 0.74), "worse"), ((0.95, 0.95, 0.95), "same")])
def test_an_unseen_domain_is_set_beside_the_training_domains(unseen, outcome):
    step = next(step for step in BUILT_IN if step.ask == "unseen-domain")
    erm = Training(method="erm", recipe={}, seeds=3, accuracies=unseen, validation=(0.96,) * 3, curves=())
    progress = Progress(activity="", share_done=1, seconds_left=0)
    report = Report(device="CPU", folds=[Fold(held_out="0", trainings=[erm])], progress=progress)
    assert answers.of_run(step, report).outcomes == (outcome,)


def test_a_teacher_adds_and_replaces_lessons_as_notepad_saves_them():
    ours = shelf.shelf()
    assert len(ours.lessons) == 6 and not ours.problems
    for name in ("Mine.TOML", "cows-and-camels.toml"):
        (shelf.teachers_folder() / name).write_text(SAMPLE, encoding="utf-8-sig", newline="\r\n")
    lessons = shelf.shelf().lessons
    assert len(lessons) == 7 and lessons["Mine"] == lessons["cows-and-camels"] == shelf.read(SAMPLE.encode())


@pytest.mark.parametrize(
    ("old", "new", "place", "words"),
    [
        ('ask = "independence"', "ask = “independence”", "line 8", "straight quotation marks"),
        ('[[step]]\ntitle = "A comparison"', 'title = "A comparison"', "line 15", "[[step]]"),
        ('ask = "independence"', 'ask = "magic"', "Step 1, line 8", "independence, shortcut"),
        ('question = "How', 'qestion = "How', "Step 2, line 18", "Did you mean “question”?"),
        ('question = "How does the second do?"', "", "Step 2, line 15", "“question” is missing"),
        ('title = "A fork, and a comparison"', "title = 3", "Line 2", "text in quotation marks"),
        ('between = ["a", "c"]', "", "line 8", "needs between"),
        ('["a", "c"]', '["a"]', "line 10", "two nodes"),
        (
            '["a", "c"]',
            '["a", "z"]',
            "line 10",
            "“z”, but the graph has no such node. Choose from a, b and c",
        ),
        ("given = []", "given = [1]", "line 11", "“given” cannot hold “1”. Each item must be text"),
        ('[[step]]\ntitle = "A comparison"', '[[steps]]\ntitle = "x"', "Line 15", "Did you mean “step”?"),
        ("given = []", 'given = "b"', "line 11", "square brackets"),
        ("given = []", "settings = { noise = 9 }", "line 11", "“noise” cannot be “9”. It must be less than"),
        ("explain.no", "explain.maybe", "line 13", "Choose from yes, no and always"),
        ('["sda", "erm"]', '["sda"]', "line 20", "two methods"),
        ('["sda", "erm"]', '["sda", "best"]', "line 20", "no method called “best”"),
        ("hold_out = 0", "hold_out = 0.5", "line 20", "“hold_out” cannot be “0.5”"),
        ("hold_out = 0", 'effort = "low"', "line 20", "quick, standard or paper"),
        ("hold_out = 0", 'model = "someone/huge"', "line 20", "the model must be"),
        ("hold_out = 0", "seeeds = 2", "line 20", "Did you mean “seeds”?"),
        ("dag { a <- b -> c }", "cows", "line 9", "story-cows-and-camels"),
        ("version = 1", "version = 2\nnovelty = 1", "", "newer SDA Lab"),
        (SAMPLE, "", "", "“title” is missing"),
        (SAMPLE, 'title = "x"\n[step]\ntitle = "y"', "Line 2", "[[step]]"),
        (SAMPLE, SAMPLE[:-30], "", "ends in the middle"),
    ],
    ids=lambda value: value[:20],
)
def test_a_damaged_lesson_says_where_and_what_is_allowed_and_can_be_deleted(old, new, place, words):
    (shelf.teachers_folder() / "bad.toml").write_text(SAMPLE.replace(old, new), "utf-8", newline="\r\n")
    lessons, problems = shelf.shelf()
    ((problem, path),) = problems.items()
    assert len(lessons) == 6 and "bad.toml" in problem and place in problem and words in problem
    shelf.delete(path)
    assert shelf.shelf() == (lessons, {})


def test_the_last_lesson_takes_the_blood_cells_once_they_are_here():
    step = next(step for step in BUILT_IN if step.ask == "scoreboard")
    assert (step.run.spec().data, step.choices["crop+blur"]) == ("digit-collections", "Crop + Blur")
    library.save(library.new_entry("Blood cells", "files").but(id="blood-cells"))
    assert step.run.spec().data == "blood-cells"
    trainings = [
        Training(
            method=f"try:{name}",
            recipe={},
            seeds=2,
            accuracies=both,
            validation=(),
            curves=(),
            balanced=of_seeds(*both),
        )
        for name, both in (("none", (0.5, 0.6)), ("crop+blur", (0.7, 0.8)), ("hflip", (0.3, 0.4)))
    ]
    progress = Progress(activity="", share_done=1, seconds_left=0)
    report = Report(device="CPU", folds=[Fold(held_out="0", trainings=trainings)], progress=progress)
    assert answers.of_run(step, report).outcomes == ("crop+blur",)


def test_a_class_that_asks_for_one_run_gets_one(monkeypatch):
    monkeypatch.setattr(launch, "ensure_worker", lambda: None)
    spec = next(step.run.spec() for step in BUILT_IN if step.run)
    (run_id,) = {launch.submit(spec, reuse=True) for _ in range(3)}
    owners.cancel(run_id)
    assert launch.submit(spec, reuse=True) != run_id


def test_terms_are_found_as_whole_words_in_their_order():
    assert [*shelf.terms_in("Confounders mark a Domain; forklifts do not.")] == ["confounder", "domain"]
    assert [*shelf.terms_in("Two classes at a site")] == ["class", "site"]
