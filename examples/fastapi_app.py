"""The check-in routes on FastAPI: uvicorn --app-dir examples fastapi_app:app

When REDIS_URL is set, it keeps check-ins in Redis and points in wallet.db. Otherwise both are in
memory. It trusts the uid in the query, so put your own session in `user` before it leaves loopback.
"""

import os
import sqlite3
from typing import Annotated

import daybits as db
import redis.asyncio
from fastapi import Depends, FastAPI, Query, Request, Response

URL = os.environ.get("REDIS_URL")
MOST_BYTES = 1024

wallet = sqlite3.connect("wallet.db" if URL else ":memory:", check_same_thread=False)
wallet.execute("CREATE TABLE IF NOT EXISTS credits (uid, id, points, PRIMARY KEY (uid, id))")


async def pay(uid: int, reward: db.Reward) -> None:
    # A reward can come twice, and the primary key credits it once.
    with wallet:
        credit = (uid, reward.id, reward.points)
        wallet.execute("INSERT OR IGNORE INTO credits VALUES (?, ?, ?)", credit)


check_ins = db.AsyncCheckIns(
    redis.asyncio.Redis.from_url(URL) if URL else db.MemoryStore(),
    "sign:{uid}:{yyyyMM}",
    makeup_keys="makeup:{uid}:{yyyyMM}",
    retention_days=400,
    points=[5, 5, 10, 10, 15, 15, 50],
    milestones={7: 100},
    makeup_days=7,
    makeups_per_month=3,
)
routes = db.AsyncRoutes(check_ins, os.environ.get("TIME_ZONE", "UTC"), pay, claim=["milestone"])
app = FastAPI()


def user(uid: Annotated[int, Query(ge=0, lt=2**63)] = 1001) -> int:
    return uid


@app.api_route("/api/check-ins", methods=["GET", "POST"], include_in_schema=False)
async def respond(request: Request, uid: Annotated[int, Depends(user)]) -> Response:
    sent = b""
    async for chunk in request.stream():
        sent += chunk
        if len(sent) > MOST_BYTES:
            break
    status, headers, body = await routes.respond(
        request.method, uid, request.url.query, request.headers.get("content-type"), sent
    )
    return Response(body, status, headers)
