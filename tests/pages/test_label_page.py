from streamlit.testing.v1 import AppTest

from sda_lab.core.runs import launch


def test_trying_the_digits_out_learns_from_mnist(monkeypatch):
    """UCI's blurred digits teach too little to label MNIST's, so the other way round would mislead."""
    monkeypatch.setattr(launch, "ensure_worker", lambda: None)
    app = AppTest.from_string("from sda_lab.pages import label; label.render()", default_timeout=60)
    app.query_params["data"] = "digit-collections"
    app.session_state["new_site_way"] = "Try it out"
    assert not app.run().exception
    assert next(box for box in app.selectbox if box.label.startswith("Hide the labels")).value == "UCI"
    assert "Label 400 pictures" in [button.label for button in app.button]
