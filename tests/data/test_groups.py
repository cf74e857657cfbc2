import numpy as np
import pytest

from sda_lab import compare, inspect, label, select
from sda_lab.core.data.catalogue import open_dataset
from sda_lab.core.errors import LabError
from sda_lab.core.experiments.splits import leaving_out
from tests.data.test_near_copies import QUICK, scene
from tests.files import encoded, write_folder

SITES = ("north", "south", "west")
# Each site has eight patients with three pictures each.
ROWS = [(site, patient) for site in range(3) for patient in range(8) for _ in range(3)]


def columns(name_of):
    return {
        "image": [*map(scene, range(len(ROWS)))],
        "site": [SITES[site] for site, _ in ROWS],
        "label": ["ab"[patient % 2] for _, patient in ROWS],
        "patient_id": [name_of(site, patient) for site, patient in ROWS],
    }


def saved(folder, name_of, heading="patient_id"):
    rows = [*zip(*columns(name_of).values(), strict=True)]
    lines = "".join(f"{place}.png,{','.join(row[1:])}\n" for place, row in enumerate(rows))
    files = {f"{place}.png": encoded(row[0]) for place, row in enumerate(rows)}
    return write_folder(folder, files | {"t.csv": f"file,site,label,{heading}\n{lines}".encode()}) / "t.csv"


def own(site, patient):
    return f"p{site}{patient}"


def everywhere(_site, patient):
    return f"p{patient}"


def half_everywhere(site, patient):
    return (everywhere if patient < 4 else own)(site, patient)


def groups_in(found):
    return len(set(open_dataset(found["id"]).pool.groups))


@pytest.mark.parametrize("form", ["table", "arrays", "memory", "by site"])
def test_patients_are_used_and_said_to_be_and_can_be_turned_off(form, tmp_path):
    data = columns(own)
    if form == "table":
        data = saved(tmp_path, own)
    elif form == "arrays":
        np.savez(tmp_path / "data.npz", **data)
        data = tmp_path / "data.npz"
    elif form == "by site":
        del data["site"]
        data = {
            site: {key: values[24 * place : 24 * place + 24] for key, values in data.items()}
            for place, site in enumerate(SITES)
        }
    used, unused = inspect(data), inspect(data, group_column="none")
    assert (groups_in(used), groups_in(unused)) == (24, 72) and used["counts"] == unused["counts"]
    assert "“patient_id” puts the pictures into 24 groups" in used["warnings"][0]
    assert "patient_id" not in " ".join(unused["warnings"])
    # Earlier releases read the table without groups, and their runs must still find their pictures.
    grouped, plain = open_dataset(used["id"]), open_dataset(unused["id"])
    assert grouped.has_images_of(plain.fingerprint) and grouped.fingerprint != plain.fingerprint


@pytest.mark.parametrize(
    ("heading", "name_of", "groups", "words"),
    [
        ("group", own, 24, "24 groups"),
        ("group", lambda _, patient: f"arm {patient % 3}", 72, "may be kinds"),
        ("Slide ID", lambda site, _: f"slide {site}", 72, "only repeats the sites"),
        ("subject", lambda site, patient: own(site, patient) if patient else "NA", 21 + 9, "21 groups"),
    ],
)
def test_a_column_is_judged_by_what_it_holds(tmp_path, heading, name_of, groups, words):
    found = inspect(saved(tmp_path, name_of, heading))
    assert groups_in(found) == groups and words in " ".join(found["warnings"])


def test_a_file_that_was_read_without_its_patients_is_still_read(tmp_path):
    data = columns(own)
    np.savez(tmp_path / "data.npz", **data | {"patient_id": np.array(data["patient_id"], object)})
    found = inspect(tmp_path / "data.npz")
    assert found["images"] == 72 and "no name can be read" in found["warnings"][0]


def test_a_patient_who_was_trained_on_is_never_scored(tmp_path):
    table = saved(tmp_path, half_everywhere)
    run = compare(table, hold_out="west", **QUICK)
    assert run["results"][0]["test_images"] == 12
    assert "groups that were trained on, are left out of every score: 12 of “west”" in " ".join(run["notes"])
    splits = leaving_out(open_dataset(inspect(table)["id"]), None)
    assert len(splits) == 3
    for split in splits:
        rows = [row for row, (site, who) in enumerate(ROWS) if SITES[site] in split.scored_on and who < 4]
        assert [*split.copies] == rows


def test_with_the_same_patients_everywhere_nothing_can_be_tested_at_another_site(tmp_path):
    table = saved(tmp_path / "data", everywhere)
    with pytest.raises(
        LabError, match=r"Every picture of “west” is of a group.*“p0” in the column “patient_id”"
    ):
        compare(table, hold_out="west", **QUICK)
    with pytest.raises(LabError, match="Every picture of “north”, “south” and “west” is of a group"):
        select(table, model="scratch")
    assert compare(table, hold_out="west", group_column="none", **QUICK)["results"][0]["test_images"] == 24
    new = [*map(scene, range(100, 110))]
    labelled = label(table, new, model="scratch", seeds=1, size=16, candidates=["hue"])
    assert len(labelled["predictions"]) == 10
    assert "No training site could be left out" in " ".join(labelled["notes"])
