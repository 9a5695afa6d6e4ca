"""Bitmaps that remember their users, maps that activities share, and Roaring."""

import copy
import pickle

import daybits as db
import numpy as np
import pandas as pd
import pyroaring
import pytest

DAY, NEXT = "2026-05-01", "2026-05-02"


def frame_of(*uids):
    return db.Activity.from_frame(pd.DataFrame({"uid": uids, "date": DAY}))


@pytest.mark.parametrize(
    "carry", [db.Bitmap, copy.copy, lambda users: pickle.loads(pickle.dumps(users))]
)
def test_a_bitmap_remembers_its_users(carry):
    visits = frame_of("ada", "bob", "cy")
    everyone, buyers = visits.users_any(DAY, DAY), carry(frame_of("cy", "di").users_any(DAY, DAY))

    def names(users):
        return visits.uids(users).tolist()

    assert names(buyers) == ["cy", "di"]
    assert [names(everyone & buyers), names(everyone - buyers)] == [["cy"], ["ada", "bob"]]
    assert names(everyone ^ buyers) == ["ada", "bob", "di"]
    assert buyers == visits.select(["di", "cy"]) and buyers != visits.select(["ada", "bob"])
    assert names(bytes(buyers)) == names(np.array([0xC0], "u1")) == ["ada", "bob"]
    buyers[0] = 0
    everyone |= buyers
    assert names(everyone) == ["ada", "bob", "cy", "di"]
    assert len(visits.ids) == 3


def test_one_map_is_shared():
    ids = db.IdMap()
    visits = db.Activity.from_events(["ada", "ada"], [DAY, NEXT], ids=ids)
    sign_ups = db.Activity.from_events(["ada", "bob"], [DAY, DAY], ids=ids)
    assert visits.ids is ids is sign_ups.between(DAY, DAY).ids
    for both in (visits.select(["ada", "bob"]), b"\xc0"):
        last = visits.retention(cohort=sign_ups, where=both).rows()[-1]
        assert (last["size"], last["rate"]) == (2, 0.5)
    assert [visits.ids.intern("x"), visits.ids.intern("y")] == [2, 3]
    assert pickle.loads(pickle.dumps(visits)).streaks(NEXT) == visits.streaks(NEXT)

    own = frame_of("ada")
    assert [own.ids.intern("x"), own.ids.intern("y")] == [1, 2]


def test_a_pickle_of_part_of_the_range_has_the_same_rows():
    part = db.Activity.from_events([900, 1], [DAY, NEXT]).between(NEXT, NEXT)
    assert len(pickle.loads(pickle.dumps(part)).streaks(NEXT)) == len(part.streaks(NEXT)) == 904


@pytest.mark.parametrize("seed", range(12))
def test_roaring_against_pyroaring(seed):
    random = np.random.default_rng(seed)
    numbers = pyroaring.BitMap()
    for container in random.choice(400, seed, replace=False).tolist():
        sparse, dense = (random.integers(0, 65536, size) for size in (50, 20_000))
        chosen = [sparse, dense, np.arange(100, 9000)][random.integers(3)]
        numbers.update((chosen + (container << 16)).tolist())
    plain = numbers.serialize()
    numbers.run_optimize()
    for portable in (plain, numbers.serialize()):
        bitmap = db.Bitmap.from_roaring(portable)
        assert bitmap.offsets().tolist() == list(numbers)
        assert pyroaring.BitMap.deserialize(bitmap.to_roaring()) == numbers
        with pytest.raises(db.Error, match="from_roaring"):
            db.Activity.from_days({DAY: portable})
