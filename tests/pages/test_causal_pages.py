import pytest
from streamlit.testing.v1 import AppTest

from sda_lab.core.causal import files, store
from sda_lab.core.causal.graph import Graph
from sda_lab.pages.parts import link
from tests.causal.graphs import drawn, figure_1, random_graph

VIEWS = ["Test error", "The data", "Strength", "What the model uses", "Equivariance", "Cost of invariance"]


def visit(address, query=None, **state):
    script = f"""
import streamlit as st
from sda_lab.pages.parts import navigation
pages = navigation.pages()
st.navigation(pages)
from sda_lab.pages.{address} import render
render()
"""
    app = AppTest.from_string(script, default_timeout=30)
    app.query_params.update(query or {})
    for key, value in state.items():
        app.session_state[key] = value
    app.run()
    assert not app.exception
    return app


def words(elements):
    return " ".join(element.value for element in elements).replace("\\", "").replace("\u2060", "")


def finding(app):
    return next(text.value for text in app.markdown if "test error" in text.value)


def test_a_newcomer_sees_figure_1_answered_and_can_open_every_example():
    app = visit("graph")
    assert "can take a shortcut" in words(app.warning)
    for name, graph in files.presets().items():
        next(box for box in app.selectbox if box.label == "Example").select(name).run()
        assert not app.exception
        assert app.session_state["drawing"].graph == graph


def test_the_independence_question():
    store.set_current(files.presets()["figure-8-collider"])
    app = visit("graph")
    assert "role “site”" in words(app.info)
    assert "Yes: x and z are independent." in words(app.markdown)
    app.multiselect[0].select("y").run()
    assert "No: x and z are dependent given y." in words(app.markdown)


def test_adjustment_sets_follow_the_marks_and_a_wrong_choice_is_explained():
    graph = drawn("d <- a -> m <- b -> y  d -> k -> y")
    app = visit("graph", {"graph": files.to_link(graph), "question": "adjustment"})
    assert "No adjustment is needed to measure the effect of d on y" in words(app.success)
    app.multiselect(key="adjusted_for").select("m").run()
    assert "leaves a biasing path open" in words(app.markdown) and "d ← a → m ← b → y" in words(app.text)
    app.multiselect(key="adjusted_for").select("k").run()
    assert "Do not adjust for k" in words(app.markdown)
    next(box for box in app.selectbox if box.label.startswith("Exposure")).select("m").run()
    assert (store.current().marked("exposure"), store.current().node("d").role) == (["m"], "domain")
    assert "the effect of m on y, adjust for a and b." in words(app.success)
    assert set(app.query_params) == {"question"}


def test_a_link_opens_its_graph_and_settings_and_keeps_the_old_drawing():
    mine = drawn("a -> b")
    store.set_current(mine)
    app = visit("simulator", {"graph": files.to_link(figure_1(d="noise")), "repeats": "7", "noise": "0.3"})
    assert store.current() == figure_1(d="noise")
    assert (app.number_input(key="setting_repeats").value, app.slider(key="setting_noise").value) == (7, 0.3)
    assert [graph.edges for graph in store.saved().values()] == [mine.edges]
    assert set(app.query_params) == {"repeats", "noise"}


@pytest.mark.parametrize(
    ("query", "cause"),
    [({"graph": "1.abc"}, "damaged"), ({"graph": files.to_link(figure_1()), "noise": "-1"}, "noise")],
)
def test_a_bad_link_leaves_the_drawing_alone(query, cause):
    store.set_current(drawn("a -> b"))
    assert cause in words(visit("simulator", query).error)
    assert store.current() == drawn("a -> b")


@pytest.mark.parametrize("noise", ["-1", "nan", "loud"])
def test_a_bad_setting_in_the_address_is_named_and_the_others_are_used(noise):
    app = visit("simulator", {"noise": noise, "repeats": "7"})
    assert "(noise) was left out" in words(app.warning)
    assert (app.number_input(key="setting_repeats").value, app.slider(key="setting_noise").value) == (7, 0.1)


def test_an_address_that_lags_behind_does_not_undo_a_change(monkeypatch):
    app = visit("simulator", {"seed": "1"})
    for lag, expected in ((3600, 2), (0, 1)):
        monkeypatch.setattr(link, "LAG_SECONDS", lag)
        app.number_input(key="setting_seed").set_value(2).run()
        app.query_params["seed"] = "1"
        assert app.run().number_input(key="setting_seed").value == expected


def test_an_arrows_strength_is_saved_with_the_graph_and_changes_the_result():
    app = visit("simulator")
    before = finding(app)
    next(slider for slider in app.slider if slider.label == "c → d").set_value(0.0).run()
    assert store.current().edges[0].strength == 0
    assert store.current().note == ""  # the example's note is no longer true
    assert finding(app) != before
    assert app.session_state["drawing"].past[0].graph == figure_1()
    next(button for button in app.button if "paper’s settings" in button.label).click().run()
    assert store.current().edges == figure_1().edges
    assert (next(slider.value for slider in app.slider if slider.label == "c → d"), finding(app)) == (
        1,
        before,
    )


@pytest.mark.parametrize(
    "graph",
    [
        Graph(),
        drawn("a -> b"),
        drawn("d -> y -> h", "h"),
        drawn("h <- d <- y", "h", h="fixed", y="fixed"),
        figure_1(x="augmented"),
    ],
)
def test_every_view_shows_a_chart_or_says_what_to_do(graph):
    store.set_current(graph)
    for view in VIEWS[:4]:
        app = visit("simulator", view=view)
        assert not app.error
        assert app.info or len(app.get("bidi_component")) > 1


def test_the_appendix_views():
    app = visit("simulator", view="Equivariance")
    assert ("holds" in words(app.success), "fails" in words(app.warning)) == (True, True)
    assert "The best of them are wrong 30.0%" in words(visit("simulator", view="Cost of invariance").markdown)


def test_too_large_a_simulation_is_refused_with_the_controls_still_there():
    store.set_current(random_graph(0, size=100, density=0.1, features=60))
    app = visit("simulator")
    assert "Lower the dimensions to 2" in words(app.error)
    app.slider(key="setting_dimensions").set_value(1).run()
    assert not app.error


def test_figure_5_keeps_its_effort_to_itself_and_speaks_only_of_what_it_draws():
    app = visit("paper", {"effort": "standard"}, effort="quick")
    assert "500 repeats" in words(app.caption) and app.session_state["effort"] == "quick"
    assert "4 of the class’s dimensions" in words(visit("paper").info)
