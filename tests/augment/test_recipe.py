import pytest

from sda_lab import LabError
from sda_lab.core.augment.recipe import Recipe, parse_candidates


@pytest.mark.parametrize("text", ["none", "hue", "rotation:-15..15", "hflip@0.25+hue:0.00001..0.2"])
def test_survives_text_and_json(text):
    recipe = Recipe.parse(text)
    assert recipe.text == text
    assert Recipe.from_json(recipe.model_dump_json()) == recipe


def test_defaults_spelled_out_are_the_same_recipe():
    assert Recipe.parse(" Rotation : 0..359.0 @ 1 ").text == "rotation"
    assert len(parse_candidates("paper, rotation:0..359, none,")) == 10


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("rotate", "Did you mean rotation"),
        ("hue:-2..2", "within -0.5..0.5"),
        ("scale:2..1", "from low to high"),
        ("hflip:0..1", "takes no range"),
        ("hue@1.5", "from 0 to 1"),
        ("hue:nan..1", "Cannot read"),
        ("+".join(["hue"] * 33), "at most 32 steps"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(LabError, match=cause):
        Recipe.parse(text)


def test_joining_keeps_the_first_strength_of_each_augmentation():
    assert Recipe.joined(parse_candidates("rotation:0..180,hue,rotation")).text == "hue+rotation:0..180"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_opens_however_an_editor_saved_it(encoding):
    recipe = Recipe.parse("hue:-0.1..0.2@0.5+hflip")
    assert Recipe.from_file(recipe.to_file().replace("\n", "\r\n").encode(encoding)) == recipe


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"steps": [\n{"name": "hue"},]}', "line 2"),
        (b'{"nodes": []}', "no “steps”"),
        (b'{"version": 2, "steps": [], "more": 1}', "newer SDA Lab"),
        (b'{"steps": [{"name": "hue", "range": [0, NaN]}]}', "finite"),
        (b'{"steps": [{"name": 3}]}', "Step 1: “name” .* must be an augmentation"),
        (b'{"steps": [{"name": "hue"}\n{"name": "blur"}]}', "line 2, column 1: a comma .* is missing"),
        (b'{"steps": [{"name": "hue"}, {"name": "blur", "probabilty": 1}]}', "Step 2: .* mean “probability”"),
        (b'{"steps": [{"name": "hue", "range": 0.2}]}', "“0.2”. It must be two finite numbers"),
        (b'{"steps": [{"name": "hue", "range": [0, 2]}]}', "Step 1: .* within -0.5..0.5"),
        (b'{"steps": [{"name": "hue", "probability": "50%"}]}', "“50%”. It must be a number from 0 to 1"),
        (b'{"steps": [{"name": "hue", "name": "blur"}]}', "“name” twice"),
        (b'{"steps": ["hue"]}', "Step 1: .* a list such as"),
        (b'{"steps": [{"range": [0, 1]}]}', "Step 1: “name” is missing"),
        (b'{"steps": [{"name": "warp", "range": null, "probability": 1}]}', "no augmentation called “warp”"),
        (b'{"steps": "hue"}', "must be a list"),
        (b'{"steps": [], "title": "mine"}', "“title” .* Choose from version and steps"),
        (b"\x89PNG\xff\xfe", "not JSON text"),
    ],
)
def test_a_bad_file_names_the_cause(content, cause):
    with pytest.raises(LabError, match=cause):
        Recipe.from_file(content)
