"""Keys that are easily misread, through the command. Each command that it offers is run."""

import datetime as dt
import io
import json
import shlex

import daybits as db
import pytest
from daybits._cli import main
from grammar import backup_of, value_of
from sample import events_of, rdb_of

parquet = pytest.importorskip("pyarrow.parquet")
EVERYONE = value_of({3, 2400})


def moment(text):
    return int(dt.datetime.fromisoformat(f"{text}Z").timestamp())


def bits(keys):
    return {key: value_of(offsets) for key, offsets in keys.items()}


def families(values, taken=None):
    return db.inspect(io.BytesIO(backup_of(values, taken and moment(taken))))


class Command:
    def __init__(self, folder, capsys):
        self.file, self.capsys = folder / "dump.rdb", capsys

    def save(self, values, taken=None):
        self.file.write_bytes(backup_of(values, taken and moment(taken)))

    def run(self, *words):
        status = main(words)
        self.out, self.errors = self.capsys.readouterr()
        return status

    def export(self, *flags):
        assert self.run("export", "dump.rdb", *flags) == 0, self.errors
        rows = parquet.read_table("events.parquet").to_pylist()
        return {(str(row["uid"]), str(row["date"])) for row in rows}

    def offers(self):
        """The flags of each command that `inspect` prints for the first family."""
        self.run("inspect", "dump.rdb", "--json")
        lines = [offer["command"] for offer in json.loads(self.out)[0]["commands"]]
        self.run("inspect", "dump.rdb")
        assert all(line in self.out for line in lines)
        return [shlex.split(line)[3:] for line in lines]

    def assert_stops(self):
        for name in ("report", "export"):
            assert self.run(name, "dump.rdb") == 1 and "--keys" in self.errors
        assert [path.name for path in self.file.parent.iterdir()] == ["dump.rdb"]


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return Command(tmp_path, capsys)


@pytest.mark.parametrize(
    ("keys", "rows"),
    [
        (
            {"act:7:2026-12-01": {0}, "act:7:2026-12-02": {1}, "act:8:2026-12-02": {1}},
            {("7", "2026-12-01"), ("7", "2026-12-02"), ("8", "2026-12-02")},
        ),
        (
            {"user:7:login:2026-12-01": {0}, "user:8:login:2026-12-03": {0}},
            {("7", "2026-12-01"), ("8", "2026-12-03")},
        ),
        (
            {"sign:7202611": {0, 29}, "sign:1010202612": {1}},
            {("7", "2026-11-01"), ("7", "2026-11-30"), ("1010", "2026-12-02")},
        ),
        (
            {"sign:720269": {0, 29}, "sign:7202610": {0, 30}, "sign:101020269": {9}},
            {("7", f"2026-{day}") for day in ["09-01", "09-30", "10-01", "10-31"]}
            | {("1010", "2026-09-10")},
        ),
        (
            {"sign:U00001:202605": {0, 9}, "sign:U00002:202605": {1}},
            {("U00001", "2026-05-01"), ("U00001", "2026-05-10"), ("U00002", "2026-05-02")},
        ),
    ],
)
def test_layouts_that_need_no_flag(command, keys, rows):
    command.save(bits(keys))
    assert command.export() == rows


def test_months_of_two_digits_are_no_guess():
    keys = {f"sign:{uid}:2026{month}": {0, 20} for uid in (71, 85) for month in (10, 11, 12)}
    [family] = families(bits(keys))
    assert (family.pattern, family.warnings) == ("sign:{uid}:{yyyyMM}", [])


def test_a_warning_names_the_absent_days_and_counts_the_strays(command):
    command.save({f"dau:2026-05-0{day}": EVERYONE for day in (1, 2, 4)})
    command.export()
    assert "these dates are empty: 2026-05-03." in command.errors
    command.save(bits({f"sign:{uid}:202602": {0, 30 if uid == 71 else 9} for uid in range(70, 90)}))
    command.export()
    assert "in 1 of 20 keys" in command.errors and "months from 0" in command.errors


def test_days_that_were_marked_with_set(command):
    command.save({f"in:{uid}:2026-12-0{day}": b"1" for uid in range(71, 76) for day in (1, 2)})
    assert command.run("export", "dump.rdb") == 1
    flags = shlex.split(command.errors.partition("give ")[2])
    assert len(command.export(*flags)) == 10


def test_one_id_is_a_guess(command):
    command.save(bits({"act:7:2026-12-01": {0}, "act:7:2026-12-02": {1}}))
    assert command.export() == {("7", "2026-12-01"), ("7", "2026-12-02")}
    assert command.errors.startswith("warning: ") and "act:7:{yyyy-MM-dd}" in command.errors
    assert command.export(*command.offers()[1]) == {("0", "2026-12-01"), ("1", "2026-12-02")}


@pytest.mark.parametrize(
    ("keys", "pattern"),
    [
        ({"stat:2026/09": {0}, "stat:2026/10": {0, 1}}, "stat:{yyyy/MM}"),
        ({"active:ios:202603": {0, 9}, "active:web:202603": {1, 9}}, "active:ios:{yyyyMM}"),
    ],
)
def test_months_and_platforms_are_not_made_users(command, keys, pattern):
    command.save(bits(keys))
    command.assert_stops()
    assert command.offers()[0] == ["--keys", pattern]
    assert command.run("report", "dump.rdb", *command.offers()[0]) == 0


@pytest.mark.parametrize("pattern", ["sign:{uid}:{yyyyMM}", "sign:{uid}:{yyyy}"])
@pytest.mark.parametrize("taken", [None, "2026-01-12T13:00", "2026-03-01T13:00"])
def test_a_campaign_from_the_second_day(command, tmp_path, pattern, taken):
    rows = {(str(uid), f"2026-01-{day:02}") for uid in range(100, 120) for day in range(2, 13)}
    form = pattern.replace("{yyyyMM}", "202601").replace("{yyyy}", "2026")
    command.save(bits({form.format(uid=uid): range(1, 12) for uid, _ in rows}), taken)
    assert (command.export() == rows) == (taken == "2026-01-12T13:00")
    assert command.errors.startswith("warning: ") and "No value has bit 0" in command.errors
    assert command.run("report", "dump.rdb") == 0
    assert "No value has bit 0" in (tmp_path / "report.html").read_text("utf-8")
    assert command.export("--keys", pattern, "--shift", "0") == rows
    assert "No value" not in command.errors
    command.export("--keys", pattern)
    assert "it is a guess" in command.errors


def test_a_day_that_has_begun_nowhere_settles_the_shift():
    values = bits({f"sign:{uid}:202605": {12, 13} for uid in (70, 80)})
    [family] = families(values, "2026-05-13T03:00")
    assert (family.keys.shift, family.end, family.warnings) == (1, dt.date(2026, 5, 13), [])
    assert families(values)[0].keys is None


@pytest.mark.parametrize(
    ("names", "taken", "pattern"),
    [
        ("d:05-06-2026 d:05-07-2026", "2026-05-07T12:00", "d:{MM-dd-yyyy}"),
        ("d:130526 d:140526", "2026-05-14T12:00", "d:{ddMMyy}"),
        ("d:202604 d:202605", "2026-01-30T12:00", "d:{yyyyww}"),
    ],
)
def test_the_backups_time_settles_a_date(names, taken, pattern):
    [family] = families(dict.fromkeys(names.split(), EVERYONE), taken)
    assert (family.keys, family.warnings, family.offers) == (db.KeyPattern(pattern), [], [])


@pytest.mark.parametrize("taken", [None, "2026-12-02T12:00"])
def test_young_days_with_no_year_are_not_silently_months_of_2012(taken):
    [family] = families(dict.fromkeys(["dau:1201", "dau:1202"], EVERYONE), taken)
    assert family.keys is None or family.warnings
    assert "dau:{MMdd}" in [offer["pattern"] for offer in family.offers]


def test_days_beside_counters_are_two_families():
    found = families({"checkin_261201": EVERYONE, "checkin_261202": EVERYONE, "checkin_7": b"12"})
    assert [(one.count, one.holds) for one in found] == [(2, "bitmap"), (1, "number")]
    assert "checkin_{yyMMdd}" in [found[0].pattern, *(one["pattern"] for one in found[0].offers)]


def test_a_total_among_text_ids_is_left_out(command):
    ids = [letter * 4 for letter in "abcdefghij"]
    command.save(bits({f"sign:{uid}:202603": {0, 9} for uid in [*ids, "total"]}))
    assert {uid for uid, _ in command.export()} == set(ids)
    assert "sign:total:202603" in command.errors
    assert {uid for uid, _ in command.export(*command.offers()[-1])} == {*ids, "total"}


def test_segments_are_not_hours(command):
    command.save(bits({f"d:2026050{day}:{part:02}": {3} for day in (1, 2) for part in range(8)}))
    command.assert_stops()
    [flags] = [flags for flags in command.offers() if "--segment-size" in flags]
    rows = command.export(*flags[:-1], "100")
    assert rows == {(str(100 * part + 3), f"2026-05-0{day}") for day in (1, 2) for part in range(8)}


@pytest.mark.parametrize(("form", "warnings"), [("%Y-%W", 1), ("%G-%V", 0)])
def test_weeks_that_the_days_contradict(form, warnings):
    dates = [dt.date(2026, 5, 4) + dt.timedelta(day) for day in range(20)]
    names = [name for date in dates for name in (f"dau:{date}", f"wau:{date:{form}}")]
    days, weeks = families(dict.fromkeys(names, EVERYONE))
    assert (days.warnings, len(weeks.warnings)) == ([], warnings)


def test_bare_ids_beside_a_hash(command, client):
    client.mset(bits({"1001": {0}, "1002": {1}}) | {f"s:{name}": b"a token" for name in "abc"})
    client.hset("login:token:abc", "uid", 1001)
    client.save()
    command.file.symlink_to(f"{client.config_get('dir')['dir']}/dump.rdb")
    flags = command.offers()[0]
    assert command.export(*flags[:-1], "2024-05-01") == {
        ("1001", "2024-05-01"),
        ("1002", "2024-05-02"),
    }


@pytest.mark.parametrize("in_zero", [{}, {"config": b"maintenance=off"}])
def test_bitmaps_in_another_database(command, in_zero):
    in_six = rdb_of({"dau:20260501": b"\x60"})[9:]
    command.file.write_bytes(rdb_of(in_zero)[:-9] + b"\xfe\x06" + in_six)
    for name in ("inspect", "report"):
        command.run(name, "dump.rdb")
        assert "db 6" in command.out + command.errors and "--db" in command.out + command.errors
    assert command.export("--db", "6") == {("1", "2026-05-01"), ("2", "2026-05-01")}


def test_a_report_names_the_database_that_it_leaves_out(command):
    in_zero, in_six = (rdb_of({f"{name}:20260501": EVERYONE}) for name in ("dau", "buyers"))
    command.file.write_bytes(in_zero[:-9] + b"\xfe\x06" + in_six[9:])
    assert command.run("report", "dump.rdb") == 0
    assert "--db 6 reads it" in command.errors and "db 0" not in command.errors


def test_only_the_largest_family_stops_the_command(command):
    unsettled = bits({f"sign:{uid}:202605": {14, 15} for uid in range(100, 105)})
    command.save(unsettled | bits({f"makeup:{uid}:202605": {0, 9} for uid in (100, 101)}))
    command.assert_stops()
    first_days = [min(day for _, day in command.export(*flags)) for flags in command.offers()]
    assert first_days == ["2026-05-15", "2026-05-14"]

    command.save(unsettled | {f"dau:2026050{day}": EVERYONE for day in range(1, 8)})
    for name in ("report", "export"):
        assert command.run(name, "dump.rdb") == 0
        assert "left out sign:{uid}:{yyyyMM}" in command.errors and "--shift 1" in command.errors


def test_a_bit_after_the_backup_is_left_out_with_a_warning(command, tmp_path):
    keys = {f"sign:{uid}:202605": set(range(10)) for uid in range(100, 130)}
    command.save(bits(keys | {"sign:100:202605": {0, 25}}), "2026-05-10T09:00")
    assert command.run("report", "dump.rdb") == 0 and "after the backup" in command.errors
    assert "2026-05-10 09:00 UTC" in (tmp_path / "report.html").read_text("utf-8")


def test_a_key_for_each_user_and_day_on_a_server(client):
    keys, dates = (
        "login:{uid}:{yyyyMMdd}",
        [dt.date(2024, 2, 27) + dt.timedelta(day) for day in range(5)],
    )
    rows = {(uid, date) for uid in range(100, 106) for date in dates[uid % 3 :]}
    for uid, date in rows:
        client.setbit(f"login:{uid}:{date:%Y%m%d}", date.day - 1, 1)
    [family] = db.inspect(client)
    assert (family.keys, family.warnings) == (db.KeyPattern(keys), [])
    assert events_of(db.Activity.from_redis(client, keys)) == rows
    assert db.SignIns.from_redis(client, keys, dates[0], dates[-1], uid=100).dates() == dates[1:]
    assert db.fetch_streak(client.get, keys, dates[-1], uid=101).length == 3
    with pytest.raises(db.Error, match="one for each day"):
        db.CheckIns(client, keys)

    client.set("login:7:20240227", 0)
    with pytest.warns(db.DataWarning, match='the text "0"'):
        db.Activity.from_redis(client, keys)
