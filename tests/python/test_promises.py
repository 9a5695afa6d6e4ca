"""What has been released stays: the public names, and everything that users have stored."""

import json
import pickle
import runpy

import daybits as db
import pytest
from servers import ROOT

API = json.loads((ROOT / "tests/api.json").read_text())
GOLDEN = ROOT / "tests/golden"
VALUES = runpy.run_path(ROOT / "tests/record/golden.py")["stored_values"]()


@pytest.mark.parametrize("owner", API["shared"])
def test_public_names(owner):
    sample = next((value for value in VALUES.values() if type(value).__name__ == owner), None)
    sample = getattr(db, owner, None) if sample is None else sample
    names = [name for name in dir(sample) if name[0] != "_"] if owner else db.__all__
    assert sorted(names) == sorted(API["shared"][owner] + API["python"].get(owner, []))


@pytest.mark.parametrize("name", [name for name in VALUES if (GOLDEN / f"{name}.v1.bin").exists()])
def test_saved_forms(name):
    saved, value = (GOLDEN / f"{name}.v1.bin").read_bytes(), VALUES[name]
    assert (type(value).load(saved), value.save()) == (value, saved)
    with pytest.raises(db.Error, match="upgrade daybits"):
        type(value).load(saved[:8] + b"\x02" + saved[9:])


def test_a_saved_activity_and_an_extended_table():
    saved = (GOLDEN / "activity-ids.v1.bin").read_bytes()
    activity = db.Activity.load(saved)
    assert (activity.to_events()["uid"].tolist(), activity.save()) == (
        ["ada", "用户", "用户"],
        saved,
    )
    table = db.Table.load((GOLDEN / "table-extended.v1.bin").read_bytes())
    assert (table["group"].tolist(), table["users"].tolist()) == (list("aabb"), [1, 1, 1, 1])


def test_json():
    assert db.SignIns.from_json((GOLDEN / "sign-ins.v1.json").read_text()) == VALUES["sign-ins"]


def test_pickles():
    loaded = pickle.loads((GOLDEN / "values.v1.pickle").read_bytes())
    assert loaded.pop("activity").leaderboard("2026-05-02") == VALUES["table-leaderboard"]
    assert loaded == {name: value for name, value in VALUES.items() if name != "activity"}


def test_pickles_of_users():
    loaded = pickle.loads((GOLDEN / "users.v1.pickle").read_bytes())
    other = db.Activity.from_days({"2026-05-01": b""})
    assert other.uids(loaded["mapped"]).tolist() == ["用户", "new"]
    assert other.uids(loaded["shifted"]).tolist() == [2]
    assert loaded["activity"].streaks("2026-05-02")["uid"].tolist() == list(range(1, 17))
