import re

import pytest
from streamlit.testing.v1 import AppTest

from sda_lab.core.runs import launch


@pytest.fixture
def visit(monkeypatch):
    monkeypatch.setattr(launch, "ensure_worker", lambda: None)

    def visit(**address):
        app = AppTest.from_string("from sda_lab.pages import select; select.render()", default_timeout=60)
        app.query_params.update(address)
        assert not app.run().exception
        return app

    return visit


def captions(app):
    return " ".join(caption.value for caption in app.caption)


def test_the_estimate_grows_with_the_effort(visit):
    assert "seconds" in captions(visit()) or "1 minute" in captions(visit())
    assert re.search(r"about (\d\d minutes|[\d.]+ hours)", captions(visit(effort="paper")))


def test_a_link_sets_the_controls_and_names_what_it_cannot(visit):
    app = visit(hold_out="60", candidates="hue,rotation:-15..15", seed="many")
    assert app.selectbox(key="hold_out").value == "60"
    assert app.multiselect(key="candidates").value == ["hue", "rotation:-15..15"]
    assert "not a whole number" in app.warning[0].value


def test_an_impossible_run_gets_a_sentence_in_place_of_the_button(visit):
    app = visit(model="scratch", tuning="frozen")
    assert "Only a pretrained model" in app.warning[0].value
    assert "Run SDA" not in [button.label for button in app.button]
