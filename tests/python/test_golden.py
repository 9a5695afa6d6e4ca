"""Everything that users have stored with a release opens whole, and its interfaces stay."""

import base64
import json
import pickle
import re
import runpy
import shutil
import sqlite3
from contextlib import closing

import daybits as db
import pytest
from daybits import _cli
from servers import ROOT
from stored import (
    DAY_SECONDS,
    GOLDEN,
    ask,
    check_ins_of,
    days,
    narrowed,
    plain,
    read_json,
    run_command,
)

VALUES = runpy.run_path(ROOT / "tests/record/golden.py")["stored_values"]()
OPENED = set()


def opens(*names):
    """Runs a test on each of these golden files. One that is missing fails."""
    OPENED.update(names)
    return pytest.mark.parametrize("path", [GOLDEN / name for name in names], ids=names)


def index(name):
    """A golden file that lists others, or what they hold."""
    OPENED.add(name)
    return read_json(name)


def by_file(entries):
    return {entry["file"]: entry for entry in entries}


def name_of(path):
    return path.relative_to(GOLDEN).as_posix()


def assert_holds(got, released):
    assert narrowed(plain(got), released) == released


def reopened(kind, path):
    saved = path.read_bytes()
    value = kind.load(saved)
    assert value.save() == saved
    with pytest.raises(db.Error, match="upgrade daybits"):
        kind.load(saved[:8] + b"\xff" + saved[9:])
    return value


STORY, TABLES = index("tables.v1.json")["story"], by_file(index("tables.v1.json")["tables"])
ACTIVITIES = by_file(index("activities.v1.json"))
CLASSES = index("classes.v1.json")
RUNS = index("command.v1.json")


def test_a_test_opens_every_file():
    assert {name_of(path) for path in GOLDEN.rglob("*") if path.is_file()} == OPENED


@opens(
    "ids-text.v1.bin",
    "ids-signed.v1.bin",
    "ids-unsigned.v1.bin",
    "bloom.v1.bin",
    "table-retention.v1.bin",
    "table-leaderboard.v1.bin",
)
def test_saved_forms(path):
    value = VALUES[path.name.removesuffix(".v1.bin")]
    assert (reopened(type(value), path), value.save()) == (value, path.read_bytes())


@opens("table-points.v1.bin")
def test_a_table_of_points(path):
    table = reopened(db.Table, path)
    assert (table["rewards"].tolist(), table["points"].tolist()) == ([2, 2], [10, 130])


@opens("table-funnel-periods.v1.bin")
def test_a_named_funnel_for_each_week(path):
    table = reopened(db.Table, path)
    assert table["date"].astype(str).tolist() == ["2026-05-04"] * 2 + ["2026-05-11"] * 2
    assert table["name"].tolist() == ["bought", "再买"] * 2
    assert table["users"].tolist() == [4, 1, 1, 0]
    assert table["complete"].tolist() == [True, True, False, False]


@opens("table-funnel-days.v1.bin")
def test_the_days_of_a_funnel(path):
    assert reopened(db.Table, path)["users"].tolist() == [0, 0, 0, 1]


@opens("ids-empty.v1.bin")
def test_an_empty_map(path):
    assert reopened(db.IdMap, path) == db.IdMap()


@opens("bloom-guava64.v1.bin")
def test_a_filter_of_the_default_scheme(path):
    members = reopened(db.BloomFilter, path)
    assert [item in members for item in ("user:42", 7, b"\xff", "user:43")] == [True] * 3 + [False]


@opens("activity-ids.v1.bin")
def test_an_activity_with_ids(path):
    assert reopened(db.Activity, path).to_events()["uid"].tolist() == ["ada", "用户", "用户"]


@opens("activity-weeks.v1.bin", "activity-weeks.v1.pickle")
def test_an_activity_of_weeks(path):
    weeks = (pickle.loads if path.suffix == ".pickle" else db.Activity.load)(path.read_bytes())
    assert (weeks.period, weeks.count_any("2026-05-11", "2026-05-24")) == ("week", 3)


@opens("activity-sparse.v2.bin")
def test_a_sparse_activity(path):
    events = reopened(db.Activity, path).to_events()
    assert events["uid"].tolist() == [7, 70_000, 9_000_000, *range(8)]
    assert events["date"].astype(str).tolist() == ["2026-05-01"] * 3 + ["2026-05-03"] * 8


@opens(*ACTIVITIES)
def test_every_kind_of_activity(path):
    entry, activity = ACTIVITIES[name_of(path)], reopened(db.Activity, path)
    fields = {name: getattr(activity, name) for name in entry["holds"] if name != "has_ids"}
    assert_holds(fields | {"has_ids": activity.ids is not None}, entry["holds"])
    for first, last, uids in entry["users"]:
        assert sorted(map(str, activity.uids(activity.users_any(first, last)))) == uids


@opens("table-extended.v1.bin")
def test_an_extended_table(path):
    table = reopened(db.Table, path)
    assert (table["group"].tolist(), table["users"].tolist()) == (list("aabb"), [1, 1, 1, 1])


@opens(*TABLES)
def test_every_kind_of_table(path):
    entry, table = TABLES[name_of(path)], reopened(db.Table, path)
    assert_holds([table.kind, table], [entry["kind"], entry["rows"]])
    # So a stored table still merges with a new one.
    assert table == ask(STORY, entry["question"])


ARMS = {"by": {"old": [1, 2, 3], "新": [5, 8, 13], "nobody": []}}
STEPS = ARMS | {"steps": ["cart", "buy"], "within": 3}
NAMED_WEEKS = {"names": ["visit", "cart", "buy"], "period": "week", "partial": True}
AGES = ARMS | {"cohort": "first_seen", "max_age": 3}
BRACKETS = ARMS | {"cohort": "first_seen", "brackets": [[1, 1], [2, 6]]}
# Each has its call and options, whether it is averaged, and the control that it is compared with.
DERIVED_TABLES = {
    "tables/retention-max-age.v1.bin": ("retention", AGES, False, None),
    "tables/bracket-average.v1.bin": ("retention", BRACKETS, True, None),
    "tables/comparison-ages.v1.bin": ("retention", AGES, True, "old"),
    "tables/comparison-brackets.v1.bin": ("retention", BRACKETS, True, "old"),
    "tables/comparison-steps.v1.bin": ("funnel", STEPS, False, "old"),
    "tables/comparison-periods.v1.bin": ("funnel", STEPS | NAMED_WEEKS, False, "old"),
}


def derived_table(call, options, average, control):
    table = ask(STORY, {"call": call, "of": "visit", "options": options, "average": average})
    return table.compare(control) if control else table


@opens(*DERIVED_TABLES)
def test_averages_and_comparisons(path):
    table, asked = reopened(db.Table, path), derived_table(*DERIVED_TABLES[name_of(path)])
    assert (table, table.rows()) == (asked, asked.rows())


@opens("sign-ins.v1.json")
def test_json(path):
    assert db.SignIns.from_json(path.read_text()) == VALUES["sign-ins"]


@opens("serde.v1.json")
def test_what_serde_wrote(path):
    forms = read_json(path)
    assert db.Bitmap.from_base64(forms["Bitmap"]).offsets().tolist() == [0, 3, 9]
    assert plain(db.SignIns.from_json(forms["SignIns"]).dates()) == ["2026-05-11", "2026-05-13"]
    assert db.IdMap.load(base64.b64decode(forms["IdMap"])) == VALUES["ids-text"]
    assert db.BloomFilter.load(base64.b64decode(forms["BloomFilter"])) == VALUES["bloom"]
    assert db.Table.load(base64.b64decode(forms["Table"]))["users"].tolist() == [2]


@opens("values.v1.pickle")
def test_pickles(path):
    loaded = pickle.loads(path.read_bytes())
    assert loaded.pop("activity").leaderboard("2026-05-02") == VALUES["table-leaderboard"]
    assert loaded == {name: value for name, value in VALUES.items() if name != "activity"}


@opens("users.v1.pickle")
def test_pickles_of_users(path):
    loaded = pickle.loads(path.read_bytes())
    other = db.Activity.from_days({"2026-05-01": b""})
    assert other.uids(loaded["mapped"]).tolist() == ["用户", "new"]
    assert other.uids(loaded["shifted"]).tolist() == [2]
    assert loaded["activity"].streaks("2026-05-02")["uid"].tolist() == list(range(1, 17))


@opens("classes.v1.pickle")
def test_pickles_of_every_class(path):
    loaded = pickle.loads(path.read_bytes())
    assert_holds([[type(value).__name__, value] for value in loaded], CLASSES)
    outcome = loaded[0]
    assert (outcome.streak.length, outcome.earned[0].id) == (3, "every:3:2026-05-12")
    assert outcome.status.made_up.dates() == [outcome.date]
    assert json.loads(outcome.to_json())["status"]["makeupsLeft"] == 1


@opens("rewards.v1.bin")
def test_a_record_of_rewards(path, client):
    client.set("daybits:rewards:sign:8:yyyyMM", path.read_bytes())
    status = db.CheckIns(client, "sign:{uid}:{yyyyMM}").status(8, "2028-01-29")
    assert [reward.at for reward in status.unpaid] == [3, 20, 40, 25]


@opens("rewards.v2.bin", "rewards-page.v2.bin")
def test_a_record_with_an_account_and_a_page(path, client):
    record, page = GOLDEN / "rewards.v2.bin", GOLDEN / "rewards-page.v2.bin"
    client.set("daybits:rewards:sign:7:yyyyMM", record.read_bytes())
    client.set("daybits:rewards:page-0:sign:7:yyyyMM", page.read_bytes())
    check_ins = db.CheckIns(client, "sign:{uid}:{yyyyMM}", lifetime=True)
    status = check_ins.status(7, "2026-06-19")
    assert (status.cards, status.freezes, status.total, status.longest) == (3, 2, 43, 38)
    first_id = {record: "points:22:2026-05-23", page: "points:1:2026-05-01"}[path]
    assert check_ins.mark_paid(7, first_id)


@opens("rewards-zone.v2.bin")
def test_a_record_with_a_time_zone(path, client):
    client.set("daybits:rewards:sign:7:yyyyMM", path.read_bytes())
    client.setbit("sign:7:202605", 11, 1)
    routes = db.Routes(db.CheckIns(client, "sign:{uid}:{yyyyMM}"), time_zone="UTC")
    # It is 14 May in UTC, and still the 13th in Los Angeles, where the 12th was signed.
    _, _, body = routes.respond("GET", 7, now="2026-05-14T03:00Z")
    assert json.loads(body)["streak"]["length"] == 1


def assert_the_board_goes_on(check_ins):
    rows = check_ins.leaderboard("2026-05-02")
    assert [(row.uid, row.value) for row in rows] == [("ann", 3), ("Ann", 1)]
    assert list(check_ins.at_risk("2026-05-02")) == ["Ann"]
    assert check_ins.rank("Ann", "2026-05-09", by="total") == 2
    check_ins.erase("ann", "2026-05-02")
    assert [row.uid for row in check_ins.leaderboard("2026-05-02", by="total")] == ["Ann"]


@opens("check-ins.v1.sqlite")
def test_a_table_of_check_ins(path, tmp_path):
    with closing(sqlite3.connect(shutil.copy(path, tmp_path))) as connection:
        check_ins = db.CheckIns(db.SqlStore.sqlite(connection), "sign:{uid}:{yyyyMM}", board=True)
        status = check_ins.status("ann", "2026-05-02")
        assert (status.streak.length, status.cards) == (3, 2)
        assert [reward.points for reward in status.unpaid] == [5, 10, 5]
        assert check_ins.check_in("ann", "2026-05-03").streak.length == 4
        check_ins.adjust("ann", "2026-05-03", "undo", unsign=["2026-05-03"])
        assert_the_board_goes_on(check_ins)


@opens("board.v1.json")
def test_a_board_in_redis(path, client):
    board = read_json(path)
    client.zadd(board["key"], dict.fromkeys(board["members"], 0))
    assert_the_board_goes_on(db.CheckIns(client, "sign:{uid}:{yyyyMM}", board=True))


def restore(client, product):
    """Puts a user's keys back, and gives the days that each has to live."""
    lives = {}
    for name, value, days_left in product["keys"]:
        lives[name.encode("latin-1")] = days_left
        expiry = days_left and days_left * DAY_SECONDS
        client.set(name.encode("latin-1"), bytes.fromhex(value), ex=expiry)
    return lives


@opens(*index("check-ins.v1.json"))
def test_check_ins_go_on_from_a_users_keys(path, client):
    product = read_json(path)
    lives = restore(client, product)
    check_ins, uid, today = check_ins_of(client, product), product["uid"], product["today"]
    status = check_ins.status(uid, today, start=product["first"], end=today)
    assert status.sign_ins.dates() == days(product["first"], today)
    assert plain(status.made_up.dates()) == product["made_up"]

    calls = {
        "status": lambda step: check_ins.status(uid, step["today"]),
        "check_in": lambda step: check_ins.check_in(uid, step["today"], date=step["date"]),
        "mark_paid": lambda step: check_ins.mark_paid(uid, step["id"]),
    }
    for step in product["steps"]:
        assert_holds(calls[step["call"]](step), step["is"])
    for name, offset in product["next_bits"]:
        assert client.getbit(name.encode("latin-1"), offset) == 1

    # No key has gone, or lost any of its time.
    for name, days_left in lives.items():
        seconds = client.ttl(name)
        assert seconds > (days_left - 1) * DAY_SECONDS if days_left else seconds == -1, name


def snake_case(name):
    return re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", name)


@opens("routes.v1.json")
def test_to_json_gives_the_routes_bodies(path):
    # A month total's id has since lost its day.
    text = re.sub(r"(month_total:\d+:\d+-\d+)-\d+", r"\1", path.read_text("utf-8"))
    product, exchanges = json.loads(text).values()
    # A make-up joined two runs that each had the milestone at 1, so the next run only pays a debt.
    promised = {"length": 3, "previous": 0, "remaining": 3, "date": "2026-05-22"}
    exchanges[9]["reply"]["body"]["status"]["nextReward"] = promised
    options = {snake_case(name): value for name, value in product["options"].items()}
    check_ins = db.CheckIns(db.MemoryStore(), product["keys"], **options)
    zone, turn = product["timeZone"], {"day_starts_at": product["dayStartsAt"]}
    answered = [one for one in exchanges if one["reply"]["status"] in (200, 409)]
    # Paying is the handler's own work.
    for exchange in (one for one in answered if "pay" not in one["request"]):
        request = exchange["request"]
        today = db.date_of(request["now"], zone, **turn)
        if request["method"] == "POST":
            result = check_ins.check_in(request["user"], today, **json.loads(request["body"]))
        else:
            query = dict(re.findall(r"(\w+)=([\d-]+)", request["query"]))
            result = check_ins.status(request["user"], today, **query)
        assert_holds(json.loads(result.to_json(zone, **turn)), exchange["reply"]["body"])


@opens("command.v1.rdb")
@pytest.mark.parametrize("run", RUNS, ids=lambda run: " ".join(run["words"]))
def test_the_command(path, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(path, "dump.rdb")
    assert_holds(run_command(run["words"]), run["gives"])


def test_the_commands_status_after_ctrl_c(monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setitem(_cli.COMMANDS, "inspect", interrupted)
    assert run_command(["inspect", "dump.rdb"])["status"] == 130
