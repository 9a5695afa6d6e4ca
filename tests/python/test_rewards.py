"""Worth and debt, holdings and expiry, blocking and async, on every store."""

import asyncio
import datetime as dt
import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import daybits as db
import pytest
import redis
import redis.asyncio
from databases import ASYNC, BLOCKING, Link, Waiting, empty_database
from servers import ROOT, redis_cluster, redis_server, setting

KEYS, MARKS, DAU = "sign:{uid}:{yyyyMM}", "makeup:{uid}:{yyyyMM}", "dau:{yyyy-MM-dd}"
WEEKS, WEEK_MARKS = "sign:{uid}:{yyyy}-W{ww}", "makeup:{uid}:{yyyy}-W{ww}"
MAKE_UPS = {"makeup_keys": MARKS, "makeup_days": 7}
DAY_SECONDS = 86_400


def may(day):
    """A day of May 2026, or one that is counted on from it."""
    return dt.date(2026, 4, 30) + dt.timedelta(day)


def mays(*days):
    return [may(day) for day in days]


class Site:
    def __init__(self, nodes, client, async_client, runner):
        self.nodes, self.client, self.runner = nodes, client, runner
        self.async_client, self.is_async = async_client, False

    def tagged(self, keys):
        return keys.replace("{uid}", "{{{uid}}}") if len(self.nodes) > 1 else keys

    def open(self, keys=KEYS, **options):
        if "makeup_keys" in options:
            options["makeup_keys"] = self.tagged(options["makeup_keys"])
        if not self.is_async:
            return db.CheckIns(self.client, self.tagged(keys), **options)
        inner = db.AsyncCheckIns(self.async_client, self.tagged(keys), timeout=120, **options)
        return Waiting(inner, self.runner)

    def set_days(self, dates):
        """As another program would, for user 7."""
        for date in dates:
            slot = db.KeyPattern(self.tagged(KEYS)).locate(date, 7)
            self.client.setbit(slot.key, slot.offset, 1)

    def contents(self):
        return {key: node.get(key) for node in self.nodes for key in node.keys()}  # noqa: SIM118

    def clear(self):
        for node in self.nodes:
            node.flushall()

    def pass_a_day(self):
        for node in self.nodes:
            for key in node.keys():  # noqa: SIM118
                if (seconds := node.ttl(key)) >= 0:
                    node.expire(key, seconds - DAY_SECONDS)

    def scripts_run(self):
        stats = [node.info("commandstats").get("cmdstat_eval", {}) for node in self.nodes]
        return sum(each.get("calls", 0) for each in stats)


class SqlSite(Link):
    def contents(self):
        return {key.encode(): value for key, value in self.store().items()}

    def clear(self):
        self.database.query("DELETE FROM daybits")


@contextmanager
def redis_servers(is_cluster):
    with ExitStack() as stack:
        if is_cluster:
            port, nodes = stack.enter_context(redis_cluster())
            client = stack.enter_context(redis.RedisCluster("127.0.0.1", port))
            async_client = redis.asyncio.RedisCluster("127.0.0.1", port)
        else:
            client = stack.enter_context(redis_server())
            nodes = [client]
            async_client = redis.asyncio.Redis(unix_socket_path=setting(client, "unixsocket"))
        runner = stack.enter_context(asyncio.Runner())
        yield Site(nodes, client, async_client, runner)
        runner.run(async_client.aclose())


@pytest.fixture(scope="module")
def plain(needs_redis):
    with redis_servers(is_cluster=False) as site:
        yield site


@pytest.fixture(scope="module")
def cluster(needs_redis):
    with redis_servers(is_cluster=True) as site:
        yield site


def empty_site(request, store, is_async):
    if store in BLOCKING:
        driver = (ASYNC if is_async else BLOCKING)[store]
        with SqlSite(driver, empty_database(request, store)) as site:
            yield site
    else:
        site = request.getfixturevalue(store)
        site.clear()
        site.is_async = is_async
        yield site


@pytest.fixture(params=[False, True], ids=["sync", "async"])
def is_async(request):
    return request.param


@pytest.fixture(params=["plain", "cluster", *BLOCKING])
def site(request, is_async):
    yield from empty_site(request, request.param, is_async)


@pytest.fixture(params=["plain", "cluster"])
def redis_site(request, is_async):
    """For expiry, DAU keys and keys that another program sets, which only Redis has."""
    yield from empty_site(request, request.param, is_async)


@pytest.fixture(params=["plain", "cluster"])
def servers(request):
    yield from empty_site(request, request.param, is_async=False)


def sign(check_ins, *days):
    """Checks user 7 in on each day, and gives all that it earned."""
    return [reward for day in days for reward in check_ins.check_in(7, may(day)).earned]


def points(rewards):
    return sum(reward.points for reward in rewards)


def test_a_make_up_pays_the_points_of_the_run_that_it_joins(site):
    table = [5, 5, 10, 10, 15, 15, 50]
    c = site.open(**MAKE_UPS, points=table, milestones={30: 200}, month_totals={14: 60})
    assert points(sign(c, 1, 2, 3, 4, 5, 6, 8, 9)) == 70
    outcome = c.check_in(7, may(9), date=may(7))
    assert [(reward.kind, reward.points) for reward in outcome.earned] == [("points", 50)]
    assert outcome.status.next_points == 10
    others = [reward for reward in sign(c, *range(10, 31)) if reward.kind != "points"]
    assert [(reward.id, reward.points) for reward in others] == [
        ("month_total:14:2026-05", 60),
        ("milestone:30:2026-05-30", 200),
    ]


def test_the_last_points_can_be_held(site):
    earned = sign(site.open(points=[1, 5], points_end="hold"), 1, 2, 3, 4)
    assert [reward.points for reward in earned] == [1, 5, 5, 5]


def test_an_adjustment_is_made_once(site):
    c, uid, today = site.open(points=[1, 2, 3]), 7, may(5)
    sign(c, 1, 5)
    c.adjust(uid, today, "holiday", excuse=[may(9)])
    for is_first in [True, False]:
        done = c.adjust(uid, today, "order-17", cards=2, freezes=1)
        assert (done.applied, done.status.cards, done.status.freezes) == (is_first, 2, 1)
        days = {"sign": mays(2, 4), "unsign": mays(1), "excuse": mays(3), "unexcuse": mays(9)}
        done = c.adjust(uid, today, "ticket-9", **days, rewards=True)
        # Two runs of one day were worth 2, and a run of three is worth 6.
        assert (done.applied, points(done.earned)) == (is_first, 4 * is_first)
        assert done.status.sign_ins.dates() == mays(2, 4, 5)
        assert (done.status.excused.dates(), done.status.alive_until) == (mays(3), may(7))
    assert not c.adjust(uid, may(35), "order-17", cards=2).applied
    assert c.adjust(uid, may(36), "order-17", cards=2).status.cards == 4
    assert (c.erase(uid, may(36)), c.erase(uid, may(36)), site.contents()) == (True, False, {})


def test_a_make_up_takes_the_quota_and_then_a_card(site):
    c = site.open(**MAKE_UPS, makeups_per_month=1, makeup_cards=True)
    c.adjust(7, may(8), "order", cards=1)
    outcomes = [c.check_in(7, may(8), date=date) for date in mays(7, 6, 5)]
    assert [(each.reason, each.status.cards) for each in outcomes] == [
        (None, 1),
        (None, 0),
        ("no_cards", 0),
    ]


def test_a_freeze_covers_only_the_days_after_it_was_got(site):
    c = site.open()
    sign(c, 1, 2)
    assert c.adjust(7, may(4), "late", freezes=1).status.streak.length == 0
    sign(c, 4)
    status = c.status(7, may(6))
    assert (status.streak.length, status.freezes, status.excused.dates()) == (1, 0, mays(5))
    assert c.adjust(7, may(6), "repair", sign=mays(5)).status.freezes == 0


def test_a_reset_takes_earned_freezes_and_leaves_granted_ones(site):
    c = site.open(freeze_every=2, max_freezes=3, reset="month")
    sign(c, 30, 31)
    assert c.adjust(7, may(31), "gift", freezes=1).status.freezes == 2
    assert c.check_in(7, may(32)).status.freezes == 1


def test_days_without_rewards_neither_pay_nor_owe(site):
    c = site.open(points=[1], month_totals=[3])
    assert c.adjust(7, may(2), "import", sign=mays(1, 2), rewards=False).earned == []
    assert [reward.kind for reward in sign(c, 3)] == ["month_total", "points"]
    c.adjust(7, may(3), "undo", unsign=mays(3), rewards=False)
    assert [reward.kind for reward in sign(c, 3)] == ["points"]


def test_a_late_server_loses_no_reward(site):
    earned = sign(site.open(reward_every=7), 1, 2, 3, 4, 5, 6, 8, 7)
    assert [reward.at for reward in earned] == [7]


def test_a_late_server_doubles_no_reward(site):
    c = site.open(**MAKE_UPS, reward_every=7)
    earned = sign(c, 1, 2, 3, 5, 6, 8)
    earned += c.check_in(7, may(7), date=may(4)).earned
    earned += c.check_in(7, may(8), date=may(7)).earned
    assert [reward.at for reward in earned] == [7]


@pytest.mark.parametrize(("is_once", "count"), [(False, 2), (True, 1)])
def test_make_ups_cannot_farm_a_milestone(site, is_once, count):
    c = site.open(**MAKE_UPS, milestones=[7], milestones_once=is_once)
    for day in sorted(set(range(1, 32)) - {8, 16, 24}):
        sign(c, day)
        if day in (15, 23, 31):
            assert c.check_in(7, may(day), date=may(day - 7)).accepted
    status = c.status(7, may(31))
    assert (status.streak.length, len(status.unpaid)) == (31, count)


def test_an_excused_day_pays_at_once(site):
    c = site.open(milestones=[3])
    assert sign(c, 1, 2, 4) == []
    assert [reward.at for reward in c.adjust(7, may(4), "sick", excuse=mays(3)).earned] == [3]


def test_a_month_total_has_one_id(site):
    c = site.open(month_totals=[2])
    earned = sign(c, 1, 2)
    c.adjust(7, may(2), "undo", unsign=mays(2))
    earned += sign(c, 3)
    assert [reward.id for reward in earned] == ["month_total:2:2026-05"]
    site.clear()
    assert sign(c, 1, 3) == earned


def test_a_spent_freeze_outlives_its_rule(site):
    sign(site.open(freeze_every=3, max_freezes=1), 1, 2, 3, 5, 6, 7)
    assert site.open(freeze_every=7, max_freezes=1).status(7, may(7)).streak.length == 6


@pytest.mark.parametrize(
    ("total", "days"), [(3, [1, 2, 3, 28, 29, 30]), (24, [*range(1, 11), *range(18, 32)])]
)
def test_weekly_keys_last_while_a_month_total_needs_them(redis_site, total, days):
    c = redis_site.open(WEEKS, retention_days=14, month_totals=[total])
    paid = []
    for day in range(1, 32):
        for reward in sign(c, day) if day in days else []:
            paid.append(reward.id)
            c.mark_paid(7, reward.id)
        redis_site.pass_a_day()
    assert paid == [f"month_total:{total}:2026-05"]


def test_marks_last_while_a_quota_needs_them(redis_site):
    rules = {"makeup_days": 1, "makeups_per_month": 1, "retention_days": 7}
    c = redis_site.open(WEEKS, makeup_keys=WEEK_MARKS, **rules)
    accepted = 0
    for day in range(2, 33):
        accepted += c.check_in(7, may(day), date=may(day - 1)).accepted
        redis_site.pass_a_day()
    assert accepted == 1


def test_a_streak_outlives_the_end_of_retention(redis_site):
    brief, lasting = redis_site.open(retention_days=30), redis_site.open()
    for day in range(1, 200):
        outcome = (brief if day < 70 else lasting).check_in(7, may(day))
        redis_site.pass_a_day()
    assert outcome.streak.length == 199


def test_lowering_retention_shortens_nothing(redis_site):
    sign(redis_site.open(retention_days=400), 1)
    sign(redis_site.open(retention_days=30), 2)
    key = db.KeyPattern(redis_site.tagged(KEYS)).locate(may(1), 7).key
    assert redis_site.client.ttl(key) > 400 * DAY_SECONDS


def test_lifetime_figures_count_earlier_keys_and_outlive_them(redis_site):
    redis_site.set_days(mays(*range(-400, -360)))
    assert redis_site.open().status(7, may(1)).total is None
    c = redis_site.open(lifetime=True, retention_days=30)
    sign(c, 1, 2)
    for key in redis_site.contents():
        if key.startswith(b"sign:"):
            redis_site.client.delete(key)
    status = c.status(7, may(300))
    assert (status.total, status.longest, status.alive_until) == (42, 40, None)


def test_a_longest_streak_says_when_earlier_days_are_unknown(redis_site):
    redis_site.set_days(mays(*range(-400, -360), 1, 2))
    c = redis_site.open()
    assert c.status(7, may(2)).sign_ins.longest_streak(may(2)).truncated
    assert c.status(7, may(2), start=may(-500)).sign_ins.longest_streak(may(2)).length == 40


def test_a_goal_follows_frozen_weeks_and_the_campaign():
    # 4 May is a Monday.
    days = db.SignIns.from_dates(mays(4, 5, 6, 18, 19, 20))
    away = mays(*range(11, 18))
    assert days.goal_streak(may(21), days=3).length == 1
    assert days.goal_streak(may(21), days=3, frozen=away).length == 2
    assert days.goal_streak(may(21), days=3, starts=may(19)).done == 2
    assert days.goal_streak(may(90), days=3, frozen=away, ends=may(24)).length == 2


def test_a_bit_far_ahead_does_not_end_the_streak(redis_site):
    redis_site.set_days(mays(1, 2, 3, 4, 42))
    assert redis_site.open().status(7, may(4)).streak.length == 4


def test_a_backlog_keeps_the_record_small_and_is_all_paid(site):
    c, today = site.open(reward_every=1), may(1)
    earned = c.adjust(7, today, "year", sign=mays(*range(-364, 2))).earned
    assert len({reward.id for reward in earned}) == 366
    assert max(map(len, site.contents().values())) < 3000
    paid = []
    while unpaid := c.status(7, today).unpaid:
        assert len(unpaid) <= 50
        assert all(c.mark_paid(7, reward.id) for reward in unpaid)
        paid += unpaid
    assert sorted(paid, key=lambda reward: reward.at) == earned
    assert [key for key in site.contents() if b"page" in key] == []


def test_200_make_ups_at_once_are_all_answered(site):
    c = site.open(makeup_keys=MARKS, makeup_days=200, points=[1], reward_every=7)
    today, dates = may(201), mays(*range(1, 201))
    counts_scripts = isinstance(site, Site)
    before = counts_scripts and site.scripts_run()
    if site.is_async:

        async def together():
            return await asyncio.gather(*(c.inner.check_in(7, today, date=each) for each in dates))

        outcomes = site.runner.run(together())
        assert not counts_scripts or site.scripts_run() - before <= 3 * 200
    else:
        with ThreadPoolExecutor(8) as pool:
            outcomes = list(pool.map(lambda date: c.check_in(7, today, date=date), dates))
    earned = [reward for outcome in outcomes for reward in outcome.earned]
    assert all(outcome.accepted for outcome in outcomes)
    assert (points(earned), len({reward.id for reward in earned})) == (200, 200 + 200 // 7)


def test_an_id_that_would_reach_other_keys_is_refused(client):
    options = {"makeup_keys": "sign_makeup_{uid}_{yyyyMM}", "makeup_days": 7}
    with pytest.raises(db.Error, match=r"makeup_ada.*ada.*colon"):
        db.CheckIns(client, "sign_{uid}_{yyyyMM}", **options).check_in("makeup_ada", may(1))
    with pytest.raises(db.Error, match=r"}x.*hash tag"):
        db.CheckIns(client, "sign:{{{uid}}}:{yyyyMM}", cluster=True).check_in("}x", may(1))
    assert client.keys() == []


def test_taking_days_back_clears_only_that_users_dau_bits(redis_site):
    c = redis_site.open(**MAKE_UPS, dau_keys=DAU, points=[1])

    def active():
        values = [db.Bitmap(redis_site.client.get(f"dau:{date}")) for date in mays(1, 2, 3, 40)]
        return [value.offsets().tolist() for value in values]

    sign(c, 1, 2, 40)
    c.check_in(7, may(40), date=may(39))
    c.check_in(8, may(2))
    c.adjust(7, may(40), "ticket", sign=mays(3), unsign=mays(2))
    assert active() == [[7], [8], [], [7]]
    assert c.erase(7, may(40))
    assert active() == [[], [8], [], []]
    assert c.erase(8, may(40))
    assert sorted(redis_site.contents()) == [f"dau:{date}".encode() for date in mays(1, 2, 40)]


@pytest.mark.parametrize(
    ("id", "changes", "error", "says"),
    [
        ("", {}, db.Error, "id is 1 to 128 bytes"),
        ("x" * 129, {}, db.Error, "id is 1 to 128 bytes"),
        (None, {}, TypeError, "id"),
        ("a", {"cards": -2, "sign": mays(2)}, db.Error, "has 1 cards"),
        ("a", {"freezes": -1, "cards": 1}, db.Error, "has 0 freezes"),
        ("a", {"freezes": 1001}, db.Error, "freezes.*1000"),
        ("a", {"cards": 2**31}, db.Error, "cards"),
        ("a", {"cards": 1.5}, TypeError, "cards: .*float"),
        ("a", {"card": 1}, TypeError, "cards"),
        ("a", {"sign": mays(2, 4)}, db.Error, "sign has 2026-05-04, which is after today"),
        ("a", {"sign": "2026-05-02"}, TypeError, "got str, but expected a list"),
        ("a", {"sign": ["2026-02-30"]}, db.Error, "2026-02-30"),
        ("a", {"sign": mays(2), "unsign": mays(2)}, db.Error, "both sign and unsign"),
        ("a", {"excuse": mays(4000)}, db.Error, "excuse has .* ten years"),
        ("a", {"sign": mays(-100)}, db.Error, "may have expired.*rewards"),
        ("a", {"rewards": "no"}, TypeError, "str.*bool"),
    ],
)
def test_a_bad_adjustment_changes_nothing(servers, id, changes, error, says):
    c = servers.open(points=[1], retention_days=30)
    c.adjust(7, may(3), "start", cards=1, sign=mays(1))
    before = servers.contents()
    with pytest.raises(error, match=says):
        c.adjust(7, may(3), id, **changes)
    assert servers.contents() == before


def test_the_advice_for_expired_days_works(redis_site):
    options, old = {"points": [1], "retention_days": 30}, mays(-100)
    assert redis_site.open(**options).adjust(7, may(3), "a", sign=old, rewards=False).applied
    assert (
        points(redis_site.open(**options, lifetime=True).adjust(8, may(3), "a", sign=old).earned)
        == 1
    )


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"points": [-1]}, "points"),
        ({"points": [1] * 1001}, "at most 1000"),
        ({"points": [1], "points_end": "stop"}, "hold"),
        ({"points_end": "hold"}, "table of points"),
        ({"milestones": {0: 5}}, "1 or more"),
        ({"milestones": {3: -5}}, "milestones"),
        ({"milestones": {"week": 5}}, "milestones"),
        ({"month_totals": {32: 5}}, "1 to 31"),
        ({"milestones_once": True}, "needs the milestones"),
        ({"makeup_cards": True}, "how many days back"),
    ],
)
def test_bad_rewards_are_refused_by_name(options, says):
    with pytest.raises((db.Error, TypeError), match=says):
        db.CheckIns(db.MemoryStore(), KEYS, **options)


def test_amounts_come_back_through_the_rules_and_their_json():
    status = db.CheckIns(db.MemoryStore(), KEYS, milestones={1: 9, 30: 0}).status(7, may(1))
    assert status.rules["milestones"] == {1: 9, 30: 0}
    for rules in [status.rules, json.loads(status.to_json())["rules"]]:
        assert points(sign(db.CheckIns(db.MemoryStore(), KEYS, **rules), 1)) == 9
        assert points(status.sign_ins.check_in(may(1), may(1), **rules).earned) == 9


def test_results_pickle_and_give_the_routes_body():
    """JavaScript's test compares its handler's body with the same file."""
    body = json.loads((ROOT / "tests/rewards-body.json").read_text("utf-8"))
    rules = {"points": [1, 2], "milestones": {2: 20, 5: 50}, "makeup_cards": True}
    c = db.CheckIns(db.MemoryStore(), KEYS, **MAKE_UPS, **rules, lifetime=True)
    done = c.adjust(7, may(3), "a", cards=2, freezes=1, sign=mays(1), excuse=mays(2), rewards=False)
    outcome = c.check_in(7, may(3))
    assert pickle.loads(pickle.dumps([done, outcome])) == [done, outcome]

    got = json.loads(outcome.to_json())
    for name in ["signIns", "madeUp", "excused"]:
        got["status"][name] = list(map(str, db.SignIns.from_json(got["status"][name]).dates()))
    assert got == body


def test_an_order_number_is_its_text():
    c = db.CheckIns(db.MemoryStore(), "sign:{uid}:{yyyyMM}")
    assert [c.adjust(7, may(1), order, cards=1).applied for order in (17, "17")] == [True, False]


def test_a_key_prefix_goes_before_every_key(client):
    """These are the names that a JavaScript client with the same `keyPrefix` writes."""
    options = {"key_prefix": "shop:", "dau_keys": "dau:{yyyy-MM-dd}", "points": [5]}
    c = db.CheckIns(client, "sign:{uid}:{yyyyMM}", **options)
    c.check_in(7, may(1))
    assert sorted(client.keys()) == [
        b"shop:dau:2026-05-01",
        b"shop:daybits:rewards:sign:7:yyyyMM",
        b"shop:sign:7:202605",
    ]
    assert c.erase(7, may(1))
    assert client.keys() == [b"shop:dau:2026-05-01"]
