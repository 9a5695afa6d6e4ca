"""The check-in routes on FastAPI: uvicorn --app-dir examples fastapi_app:app

It uses Redis when REDIS_URL is set, and memory otherwise. It trusts the uid in the query, so put
your own session in `user` before it leaves loopback.
"""

import datetime as dt
import logging
import os
from typing import Annotated

import daybits as db
import redis.asyncio
from fastapi import Body, Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.responses import JSONResponse

TIME_ZONE = os.environ.get("TIME_ZONE", "UTC")
URL = os.environ.get("REDIS_URL")
MOST_DAYS = 400
NO_STORE = {"cache-control": "no-store"}

app = FastAPI()
check_ins = db.AsyncCheckIns(
    redis.asyncio.Redis.from_url(URL) if URL else db.MemoryStore(),
    "sign:{uid}:{yyyyMM}",
    makeup_keys="makeup:{uid}:{yyyyMM}",
    retention_days=400,
    reward_every=7,
    makeup_days=7,
    makeups_per_month=3,
)


def today() -> dt.date:
    return db.date_of(dt.datetime.now(dt.UTC), TIME_ZONE)


# A bad zone fails now, and not at the first request.
today()


def user(uid: Annotated[int, Query(ge=0)] = 1001) -> int:
    return uid


User = Annotated[int, Depends(user)]


async def settle(uid: int, unpaid: list[db.Reward]) -> None:
    for reward in unpaid:
        # A real app credits the user here, in a table whose unique key is (uid, reward.id).
        logging.warning("user %s is paid %s", uid, reward.id)
        await check_ins.mark_paid(uid, reward.id)


@app.get("/api/check-ins")
async def status(uid: User, start: dt.date | None = None, end: dt.date | None = None) -> Response:
    if start and not 0 <= ((end or today()) - start).days < MOST_DAYS:
        raise HTTPException(400, f"from start to end there are 1 to {MOST_DAYS} days")
    standing = await check_ins.status(uid, today(), start=start, end=end)
    await settle(uid, standing.unpaid)
    return Response(standing.to_json(TIME_ZONE), 200, NO_STORE, "application/json")


@app.post("/api/check-ins")
async def check_in(
    request: Request, uid: User, date: Annotated[dt.date | None, Body(embed=True)] = None
) -> Response:
    # Another site's form cannot send JSON.
    if not request.headers.get("content-type", "").startswith("application/json"):
        raise HTTPException(415, "send application/json")
    outcome = await check_ins.check_in(uid, today(), date=date)
    await settle(uid, outcome.unpaid)
    code = 200 if outcome.accepted else 409
    return Response(outcome.to_json(TIME_ZONE), code, NO_STORE, "application/json")


@app.exception_handler(TimeoutError)
@app.exception_handler(redis.RedisError)
async def outage(request: Request, why: Exception) -> Response:
    logging.error("Redis failed: %r", why)
    return JSONResponse({"error": "check-ins are unavailable"}, 503, NO_STORE)
