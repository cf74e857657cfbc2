import pytest
from markdown_it import MarkdownIt

from sda_lab import LabError
from sda_lab.core.causal.files import presets, read_graph
from sda_lab.core.causal.scm import Settings
from sda_lab.core.causal.simulation import Simulation
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.lessons import answers, files, new_steps, shelf
from sda_lab.core.lessons.lesson import Draft
from tests.formats.stored import STORED

SAMPLE = shelf.read((STORED / "lesson.toml").read_bytes())
ODD = "\"\"\" ''' \\ \t é 😀\n[[step]]\n"


def test_every_lesson_comes_back_whole_from_its_file_and_its_link():
    odd = SAMPLE.but(title=ODD, step=[SAMPLE.step[0].but(text=ODD, explain={"yes": ODD})])
    for lesson in (odd, SAMPLE, *shelf.shelf().lessons.values()):
        assert shelf.read(files.to_file(lesson)) == files.from_link(files.to_link(lesson)) == lesson
    token = files.to_link(SAMPLE)
    for bad, cause in ((token[:-9], "cut short"), ("é", "cut short"), (f"2{token[1:]}", "newer")):
        with pytest.raises(LabError, match=cause):
            files.from_link(bad)


def test_a_lesson_from_a_link_fetches_no_picture():
    text = "![a](http://other.example/a.png) !![b][b]\n\n[b]: http://other.example/b.png"
    (step,) = files.from_link(files.to_link(SAMPLE.but(step=[SAMPLE.step[0].but(text=text)]))).step
    assert "<img" in MarkdownIt().render(text) and "<img" not in MarkdownIt().render(step.text)


@pytest.mark.parametrize(
    "graph", [*presets().values(), read_graph("dag { a -> b }")], ids=lambda one: one.title
)
def test_a_step_shows_the_graph_that_it_was_made_from_and_has_an_answer(graph):
    step = new_steps.from_graph(graph)
    assert step.treated == graph and answers.of_graph(step).outcomes


def test_a_simulations_step_gives_the_simulators_figures():
    graph, settings = presets()["figure-4"], Settings(noise=0.3, repeats=20, seed=4)
    step, simulation = new_steps.from_simulation(graph, settings), Simulation(graph, settings)
    assert [error for _, error in answers.of_graph(step).errors] == [
        simulation.erm.test,
        simulation.augmented.test,
    ]


def test_a_question_follows_its_step_until_it_is_reworded():
    step = new_steps.revised(new_steps.from_graph(read_graph("dag { a -> b -> c }")), between=("b", "c"))
    assert step.question == "Do b and c go together?"
    assert new_steps.asking(step.but(question="Mine?"), "treatment").question == "Mine?"


def test_explanations_return_with_their_kind_of_step():
    changed = new_steps.asking(step := SAMPLE.step[0], "new-domain")
    (kept,) = files.read(files.to_file(SAMPLE.but(step=[changed]))).step
    assert not kept.explain and new_steps.asking(kept, "independence") == step


def test_a_lesson_with_a_step_that_cannot_be_carried_out_is_not_saved():
    fork, comparison = SAMPLE.step
    steps = [new_steps.asking(fork, "shortcut"), fork, comparison.but(run=comparison.run.but(hold_out=7))]
    with pytest.raises(LabError, match=r"not saved.* Step 1 cannot .* Step 3 cannot"):
        shelf.save(shelf.NEW, SAMPLE.but(step=steps))
    assert not shelf.own_files()


def test_a_step_from_a_run_or_a_recipe_asks_for_that_same_run():
    compared = make_spec("rotated-mnist", hold_out=30, methods="erm", recipe="hue+blur", seeds=2, size=20)
    selected = make_spec("colored-mnist", rule="paper", candidates="hue,rotation:-15..15")
    assert [new_steps.from_run("", spec)[0].run.spec() for spec in (compared, selected)] == [
        compared,
        selected,
    ]
    many = new_steps.from_run("", selected.but(methods=("erm", "sda", "irm")))
    assert [step.run.methods for step in many] == [("erm", "sda"), ("erm", "irm"), ("erm",), ()]
    spec = new_steps.from_scoreboard(["hue"], "rotated-mnist", "60").run.spec()
    assert (spec.methods, spec.hold_out) == (("try:none", "try:hue"), "60")


def test_a_draft_changes_no_lesson_until_it_is_saved_and_overwrites_no_other():
    ours = shelf.shelf().lessons
    shelf.keep_draft(shelf.NEW, begun := Draft(title="Cows and camels"))
    assert shelf.draft(shelf.NEW) == begun and shelf.shelf() == (ours, {})
    with pytest.raises(LabError, match="at least one step"):
        shelf.save(shelf.NEW, begun)
    assert shelf.save(shelf.NEW, begun.but(step=SAMPLE.step)) == "cows-and-camels-2"
    assert shelf.draft(shelf.NEW) is None
    shelf.save("cows-and-camels", SAMPLE)
    assert shelf.shelf().lessons["cows-and-camels"] == SAMPLE
    for path in shelf.own_files().values():
        shelf.delete(path)
    assert shelf.shelf() == (ours, {})


def test_the_hosts_lessons_are_the_classes_and_a_visitors_are_their_own(be):
    be("teacher")
    name = shelf.add(SAMPLE)
    path = shelf.own_files()[name]
    be("ann")
    anns = shelf.add(SAMPLE)
    assert {name, anns} <= shelf.shelf().lessons.keys()
    for attempt in (
        lambda: shelf.delete(path),
        lambda: shelf.save(name, SAMPLE),
        lambda: shelf.save("../x", SAMPLE),
    ):
        with pytest.raises(LabError):
            attempt()
    be("bob")
    assert shelf.shelf().lessons.keys() & {name, anns} == {name}
