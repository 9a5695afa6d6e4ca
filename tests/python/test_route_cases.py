"""tests/routes.json, which JavaScript and Rust replay too."""

import asyncio
import hmac
import json

import daybits as db
import pytest
from route_cases import PRODUCTS, replay
from servers import ROOT

RECORDED = json.loads((ROOT / "tests/routes.json").read_text())
each_product = pytest.mark.parametrize("product", RECORDED, ids=lambda product: product["name"])


def meaning_of(body):
    status = body.get("status", body)
    return {
        "reason": body.get("reason"),
        "today": status["today"],
        "ends": status["endsAt"].removeprefix("2026-").removesuffix(":00.000Z"),
        "length": status["streak"]["length"],
        "alive": status["aliveUntil"],
        "freezes": status["freezes"],
        "excused": [str(day) for day in db.SignIns.from_json(status["excused"]).dates()],
        "paid": sorted(reward["points"] for reward in body["paid"]),
        "unpaid": sorted(reward["points"] for reward in status["unpaid"]),
    }


def token(product, uid):
    name = "sign:{uid}:yyyyMM" if isinstance(product["keys"], str) else "sign:{uid}"
    secret = product["routes"].get("secret", "")
    return hmac.digest(secret.encode(), f"{name}\0{uid}".encode(), "sha256")[:12].hex()


@each_product
def test_the_recorded_replies_mean_what_was_worked_out_by_hand(product):
    [stories] = [stories for told, stories in PRODUCTS if told["name"] == product["name"]]
    for (request, status, meaning), exchange in zip(stories, product["exchanges"], strict=True):
        reply, body = exchange["reply"], json.loads(exchange["reply"]["body"])
        assert (exchange["request"], reply["status"]) == (request, status), body
        headers = {"cache-control": "no-store", "content-type": "application/json"}
        assert reply["headers"] == headers | ({"allow": "GET, POST"} if status == 405 else {})
        if "says" in meaning:
            assert meaning["says"] in body["error"]
            continue
        found = meaning_of(body)
        assert {name: found[name] for name in meaning} == meaning, request
        assert body["user"] == token(product, request["user"])
        if request["method"] == "POST":
            assert (body["accepted"], body["unpaid"]) == (status == 200, body["status"]["unpaid"])


@each_product
@pytest.mark.parametrize("kinds", [(db.CheckIns, db.Routes), (db.AsyncCheckIns, db.AsyncRoutes)])
def test_the_same_bytes(product, kinds):
    requests = [exchange["request"] for exchange in product["exchanges"]]
    with asyncio.Runner() as runner:
        wait = runner.run if kinds[1] is db.AsyncRoutes else lambda response: response
        replies = list(replay(product, requests, kinds, wait))
    assert [reply for reply, _ in replies] == [one["reply"] for one in product["exchanges"]]
    for reply, credited in replies:
        assert credited == [reward["id"] for reward in json.loads(reply["body"]).get("paid", [])]
