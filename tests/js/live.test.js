// One user's days, on bytes just read from a real Redis.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Bitmap, fetchStreak, KeyPattern, SignIns } from "daybits";
import { createClient, RESP_TYPES } from "redis";
import { live, startRedis } from "./redis.js";

test("the main job", live, async (t) => {
  const { redis } = await startRedis(t);
  for (const offset of [27, 28, 29]) await redis.setbit("sign:1001:202604", offset, 1);
  for (const offset of [0, 1]) await redis.setbit("sign:1001:202605", offset, 1);
  const [april, may] = await redis.mgetBuffer("sign:1001:202604", "sign:1001:202605");
  const days = SignIns.fromMonths({ "2026-04": april, "2026-05": may });
  assert.equal(days.dates().join(), "2026-04-28,2026-04-29,2026-04-30,2026-05-01,2026-05-02");
  assert.equal(days.streak("2026-05-02").length, 5);
  const reply = await redis.bitfield("sign:1001:202605", "GET", "u2", 0);
  assert.equal(SignIns.fromBitfield("2026-05", reply, { width: 2 }).dates().length, 2);
});

test("both clients store and return the exact bytes", live, async (t) => {
  const { redis, path } = await startRedis(t);
  const client = await createClient({ socket: { path } }).connect();
  const bitmap = Bitmap.fromHex("ff8001");
  await redis.set("a", bitmap.toBytes());
  await client.set("b", bitmap.toBytes());
  await redis.restore("c", 0, bitmap.toDump());
  const binary = client.withTypeMapping({ [RESP_TYPES.BLOB_STRING]: Buffer });
  const values = await binary.mGet(["a", "b", "c"]);
  client.destroy();
  assert.deepEqual(values, Array(3).fill(Buffer.from([0xff, 0x80, 0x01])));
});

test("fetching stops where the streak does", live, async (t) => {
  const { redis } = await startRedis(t);
  for (const [keys, reads] of [
    [new KeyPattern("sign:{uid}:{yyyyMM}"), 3],
    [new KeyPattern("user:signins:{yyyy}:{uid}", { shift: 1 }), 2],
    [new KeyPattern("sign_{uid}", { epoch: "2025-01-01" }), 1],
    [new KeyPattern("dau:{yyyy-MM-dd}"), 41],
  ]) {
    for (let back = 0; back < 40; back++) {
      const date = new Date(Date.UTC(2026, 0, 5 - back)).toISOString().slice(0, 10);
      const { key, offset } = keys.locate(date, { uid: 7 });
      await redis.setbit(key, offset, 1);
    }
    const fetch = t.mock.fn((key) =>
      keys.layout === "day" ? redis.getbit(key, 7) : redis.getBuffer(key),
    );
    const { length, truncated } = await fetchStreak(fetch, keys, "2026-01-05", { uid: 7 });
    assert.deepEqual([length, truncated, fetch.mock.callCount()], [40, false, reads]);
    const capped = await fetchStreak(fetch, keys, "2026-01-05", { uid: 7, lookbackDays: 2 });
    assert.equal(capped.truncated, keys.layout !== "user_epoch");
  }
});
