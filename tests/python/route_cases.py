"""The stories of tests/routes.json, each request with its meaning as worked out by hand."""

import json

import daybits as db

KEYS, MARKS = "sign:{uid}:{yyyyMM}", "makeup:{uid}:{yyyyMM}"
LA, TOKYO, NEW_YORK = "America/Los_Angeles", "Asia/Tokyo", "America/New_York"


def get(now, zone=None, user=7, **more):
    request = {"now": f"2026-{now}Z", "method": "GET", "user": user}
    return request | ({"timeZone": zone} if zone else {}) | more


def post(now, zone=None, user=7, body="{}", **more):
    sent = {"method": "POST", "type": "application/json", "body": body}
    return get(now, zone, user, **sent | more)


def make_up(now, date, **more):
    return post(now, body=json.dumps({"date": date}, ensure_ascii=False), **more)


def claim(now, id, **more):
    return post(now, body=json.dumps({"claim": id}), **more)


def meant_for(now, token, **fields):
    return post(now, body=json.dumps({"user": token, **fields}))


def ok(request, **meaning):
    return request, 200, meaning


def refused(request, reason, **meaning):
    return request, 409, {"reason": reason, **meaning}


def rejected(status, request, says):
    return request, status, {"says": says}


def three_evenings_in_la(user=7):
    """At 20:00 on 11, 12 and 13 May."""
    return [
        ok(post(f"05-{11 + nth}T03:00", LA, user), length=nth, today=f"2026-05-{10 + nth}")
        for nth in (1, 2, 3)
    ]


def product(name, options, stories, keys=KEYS, pays=False, **routes):
    described = {"name": name, "keys": keys, "options": options}
    return described | {"routes": {"timeZone": "UTC"} | routes, "pays": pays}, stories


NOON = "05-13T12:00"
# It is 08:00 on 14 May in Los Angeles, and the 15th has just begun in Tokyo.
LANDED = "05-14T15:00"
TOTAL = "month_total:2:2026-05"
# The tokens of user 7 under the secret "s3cret", and of somebody else.
SEVEN, STRANGER = "bcb15c32765613d7cdf397c6", "0" * 24

PRODUCTS = [
    product(
        "requests at fault",
        {},
        [
            rejected(401, get(NOON, user=None), "nobody"),
            rejected(401, post(NOON, user=None), "nobody"),
            rejected(405, get(NOON, method="DELETE"), "GET or POST"),
            rejected(405, get(NOON, user=None, method="OPTIONS"), "GET or POST"),
            rejected(413, post(NOON, body=" " * 1023 + "{}"), "1024 bytes"),
            rejected(415, post(NOON, type="text/plain"), "application/json"),
            rejected(400, post(NOON, body=""), "not JSON"),
            rejected(400, post(NOON, body="[]"), "object"),
            rejected(400, post(NOON, body='{"date":20260513}'), "text"),
            rejected(400, post(NOON, body='{"claim":1}'), "id of a reward"),
            rejected(400, post(NOON, body='{"claim":"a","date":"2026-05-13"}'), "not both"),
            rejected(400, make_up(NOON, "2026-02-30"), "2026-02"),
            rejected(400, make_up(NOON, '"补签"\n</script>\\\U0001f600'), "补签"),
            rejected(400, get(NOON, query="?end=%22%E6%98%8E%E5%A4%A9%00%FF"), "明天"),
            rejected(400, get(NOON, query="?start=2025-04-08"), "1 to 400"),
            rejected(400, get(NOON, query="?start=2026-05-14"), "1 to 400"),
            rejected(400, get(NOON, "Mars/Olympus"), "Mars/Olympus"),
            rejected(400, post(NOON, '"火星"'), "火星"),
            ok(get(NOON, query="?start=2025-04-09&other=1"), length=0),
            ok(
                post(NOON, body=" " * 1022 + "{}", type="Application/JSON; charset=utf-8"), length=1
            ),
            refused(post(NOON, body='{"date":null}'), "already_signed", length=1),
            refused(make_up(NOON, "2026-05-14"), "future", length=1),
            ok(get(NOON, user="7"), length=1),
            ok(get(NOON, user="张三"), length=0),
        ],
    ),
    product(
        "zones, where the day turns at 04:00",
        {},
        [
            ok(post("05-13T19:59"), today="2026-05-13", ends="05-13T20:00", length=1),
            ok(post("05-13T20:00"), today="2026-05-14", ends="05-14T20:00", length=2),
            ok(get("05-13T20:00", LA, 8), today="2026-05-13", ends="05-14T11:00"),
            ok(get("05-13T20:00", "Asia/Kathmandu", 8), today="2026-05-13", ends="05-13T22:15"),
            ok(get("03-07T12:00", NEW_YORK, 8), today="2026-03-07", ends="03-08T08:00"),
            ok(get("10-31T12:00", NEW_YORK, 8), today="2026-10-31", ends="11-01T09:00"),
        ],
        timeZone="Asia/Shanghai",
        dayStartsAt=4,
        secret="sésame",
    ),
    product(
        "zones that skip or repeat midnight",
        {},
        [
            ok(get("03-07T12:00"), today="2026-03-07", ends="03-08T05:00"),
            ok(get("10-31T12:00"), today="2026-10-31", ends="11-01T04:00"),
            ok(get("11-01T05:30"), today="2026-11-01", ends="11-02T05:00"),
            ok(get("04-04T12:00", "America/Santiago"), today="2026-04-04", ends="04-05T04:00"),
        ],
        timeZone="America/Havana",
    ),
    product(
        "travel",
        {},
        [
            *three_evenings_in_la(),
            ok(get(LANDED, TOKYO), today="2026-05-15", length=3, alive="2026-05-15"),
            ok(post(LANDED, TOKYO), length=4, excused=["2026-05-14"]),
            ok(post("05-16T03:00", TOKYO), length=5, excused=["2026-05-14"]),
            # The last minute of 14 May in Los Angeles, and then the first of the 15th.
            *three_evenings_in_la("in time"),
            ok(post("05-15T06:59", TOKYO, "in time"), length=4, excused=["2026-05-14"]),
            *three_evenings_in_la("too late"),
            ok(get(LANDED, TOKYO, "too late"), length=3),
            ok(post("05-15T07:00", TOKYO, "too late"), length=1, excused=[]),
            # Westward, a date comes twice, and is signed once.
            ok(post("05-13T03:00", TOKYO, "west"), today="2026-05-13", length=1),
            ok(post("05-14T03:00", TOKYO, "west"), today="2026-05-14", length=2),
            refused(post("05-14T05:00", LA, "west"), "already_signed", length=2),
            refused(post("05-14T20:00", LA, "west"), "already_signed", length=2),
            ok(post("05-15T20:00", LA, "west"), today="2026-05-15", length=3, excused=[]),
            # A date that was missed stays missed, unless it is only the server that is late.
            ok(post("05-10T01:00", TOKYO, "back"), length=1),
            ok(post("05-12T01:00", TOKYO, "back"), length=1),
            refused(post("05-12T01:01", LA, "back"), "too_old", today="2026-05-11", paid=[]),
            ok(post("05-12T08:00", TOKYO, "late"), length=1),
            ok(post("05-11T14:59", TOKYO, "late"), today="2026-05-11"),
            ok(post("05-13T01:00", TOKYO, "back"), length=2),
            ok(post("05-13T01:00", TOKYO, "late"), length=3),
            # From the product's own zone.
            ok(post(NOON, user="home"), length=1),
            ok(post(LANDED, TOKYO, "home"), length=2, excused=["2026-05-14"]),
            # 8 March has 23 hours in Los Angeles, and ends at 07:00 UTC.
            ok(post("03-08T04:00", LA, "spring"), today="2026-03-07", length=1),
            ok(post("03-09T06:59", TOKYO, "spring"), length=2, excused=["2026-03-08"]),
            ok(post("03-08T04:00", LA, "late spring"), length=1),
            ok(post("03-09T07:00", TOKYO, "late spring"), length=1, excused=[]),
            # 1 November has 25, and ends at 08:00 UTC.
            ok(post("11-01T03:00", LA, "autumn"), today="2026-10-31", length=1),
            ok(post("11-02T07:59", TOKYO, "autumn"), length=2, excused=["2026-11-01"]),
        ],
    ),
    product(
        "travel with freezes",
        {"freezeEvery": 3, "maxFreezes": 2},
        [
            *three_evenings_in_la(),
            ok(get(LANDED, TOKYO), length=3, freezes=1),
            ok(post(LANDED, TOKYO), length=4, freezes=1, excused=["2026-05-14"]),
            ok(post("05-17T03:00", TOKYO), length=5, freezes=0),
            *three_evenings_in_la("stays"),
            ok(post("05-16T03:00", LA, "stays"), length=4, freezes=0, excused=["2026-05-14"]),
        ],
    ),
    product(
        "payments and claims",
        {"points": [5, 10], "milestones": {"3": 30}, "monthTotals": {"2": 60, "20": 0}},
        [
            ok(post("05-11T12:00"), paid=[5], unpaid=[]),
            ok(post("05-12T12:00"), paid=[10], unpaid=[60]),
            ok(get("05-12T12:00"), paid=[], unpaid=[60]),
            refused(claim("05-12T12:00", '"<no such>\u2028'), "nothing_to_claim", unpaid=[60]),
            refused(claim("05-12T12:00", TOTAL, user=8), "nothing_to_claim", unpaid=[]),
            rejected(503, claim("05-12T12:00", TOTAL, payFails=True), "claim it again"),
            refused(meant_for("05-12T12:00", STRANGER, claim=TOTAL), "other_user", unpaid=[60]),
            ok(meant_for("05-12T12:00", SEVEN, claim=TOTAL), paid=[60], unpaid=[]),
            refused(meant_for(NOON, STRANGER), "other_user", length=2, paid=[]),
            rejected(400, meant_for(NOON, 7), "the token of a status"),
            refused(claim("05-12T12:00", TOTAL), "nothing_to_claim", paid=[], unpaid=[]),
            ok(post(NOON, payFails=True), length=3, paid=[], unpaid=[5, 30]),
            refused(meant_for(NOON, STRANGER), "other_user", paid=[], unpaid=[5, 30]),
            ok(get(NOON), paid=[5, 30], unpaid=[]),
            refused(post(NOON), "already_signed", paid=[], unpaid=[]),
        ],
        pays=True,
        claim=["month_total"],
        secret="s3cret",
    ),
    product(
        "make-ups, and nobody to pay",
        {
            "makeupKeys": MARKS,
            "makeupDays": 7,
            "makeupsPerMonth": 1,
            "makeupCards": True,
            "rewardEvery": 2,
            "restDays": ["sun"],
            "starts": "2026-05-04",
            "lifetime": True,
        },
        [
            ok(post(NOON), length=1, unpaid=[]),
            ok(make_up(NOON, "2026-05-12"), length=2, paid=[], unpaid=[0]),
            refused(make_up(NOON, "2026-05-11"), "no_cards", length=2),
            refused(make_up(NOON, "2026-05-10"), "excused", length=2),
            refused(make_up(NOON, "2026-05-05"), "too_old", length=2),
            ok(get(NOON, query="start=2026-04-01&end=2026-05-31"), length=2, unpaid=[0]),
        ],
    ),
    product(
        "a make-up before the epoch",
        {"makeupKeys": MARKS, "makeupDays": 7},
        [
            ok(post(NOON), length=1),
            ok(make_up(NOON, "2026-05-12"), length=2),
            refused(make_up(NOON, "2026-05-11"), "too_old", length=2),
        ],
        keys={"pattern": "sign:{uid}", "epoch": "2026-05-12"},
    ),
]


def snake_case(options):
    def snake(name):
        return "".join(f"_{one.lower()}" if one.isupper() else one for one in name)

    def numbered(value):
        return {int(days): one for days, one in value.items()} if isinstance(value, dict) else value

    return {snake(name): numbered(value) for name, value in options.items()}


def replay(product, requests, kinds=(db.CheckIns, db.Routes), wait=lambda response: response):
    """Each reply, with the rewards that `pay` credited during it."""
    credited = []

    def pay(uid, reward):
        if request.get("payFails"):
            raise OSError("the wallet is down")
        credited.append(reward.id)

    keys = product["keys"]
    if isinstance(keys, dict):
        keys = db.KeyPattern(keys["pattern"], epoch=keys["epoch"])
    check_ins = kinds[0](db.MemoryStore(), keys, **snake_case(product["options"]))
    options = snake_case(product["routes"]) | {"pay": pay if product["pays"] else None}
    routes = kinds[1](check_ins, on_error=lambda why: None, **options)
    for request in requests:
        parts = [request.get(name) for name in ("query", "type", "body", "timeZone", "now")]
        status, headers, body = wait(routes.respond(request["method"], request["user"], *parts))
        yield {"status": status, "headers": headers, "body": body.decode()}, credited.copy()
        credited.clear()
