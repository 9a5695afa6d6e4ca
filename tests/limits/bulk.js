// Each bulk call, with too little wasm memory: it must work or be refused, and never trap.

import assert from "node:assert/strict";
import { Activity, Bitmap, BloomFilter, IdMap, KeyPattern } from "daybits";

const DAY = "2026-05-01";
const texts = Array.from({ length: 1_500_000 }, (_, number) => `user-${number}`.padEnd(32, "x"));
const dates = texts.map(() => DAY);
const few = texts.slice(0, 100_000);
const ids = new IdMap();
const named = Activity.fromEvents(few, dates.slice(0, few.length), { ids });
const dense = Activity.fromDays({ [DAY]: new Uint8Array(1_500_000).fill(255) });
const large = new Bitmap(new Uint8Array(30_000_000).fill(0xa5));
const long = "a5".repeat(30_000_000);
const segments = new KeyPattern("d:{yyyyMMdd}:{segment}", { segmentSize: 4 });
const seen = new BloomFilter({ capacity: 1000, errorRate: 0.01 });
const keys = texts.map((text) => [`s:${text}:202605`, Uint8Array.of(0x80)]);

/** Frees the map whatever happens, so that each call starts with the same room. */
function withMap(use) {
  const map = new IdMap();
  try {
    use(map)?.dispose?.();
  } finally {
    map.dispose();
  }
}

const calls = {
  fromEvents: () => withMap((ids) => Activity.fromEvents(texts, dates, { ids })),
  fromKeys: () =>
    withMap((ids) => Activity.fromKeys(keys, "s:{uid}:{yyyyMM}", { start: DAY, end: DAY, ids })),
  fromDays: () => Activity.fromDays({ [DAY]: large, "2026-05-02": large }).dispose(),
  toEvents: () => dense.toEvents(),
  toKeys: () => dense.toKeys("s:{uid}:{yyyyMM}"),
  toKeysInSegments: () => dense.toKeys(segments),
  uids: () => dense.uids(large),
  select: () => named.select(texts),
  align: () => dense.usersAny(DAY, DAY).or(named.usersAny(DAY, DAY)),
  streaks: () => dense.streaks(DAY).save(),
  leaderboard: () => dense.leaderboard(DAY, { top: 12_000_000 }),
  internAll: () => withMap((map) => map.internAll(texts)),
  intern: () => withMap((map) => map.intern(long)),
  fromPairs: () => IdMap.fromPairs(texts.map((text, offset) => [text, offset])).dispose(),
  offsets: () => ids.offsets(texts),
  idsOf: () => ids.uids(new Uint32Array(3_000_000)),
  highestOffsets: () => large.highestOffsets(40_000_000),
  toHex: () => large.toHex(),
  toBase64: () => large.toBase64(),
  toCli: () => large.toCli(),
  toDump: () => large.toDump(),
  toRoaring: () => large.toRoaring(),
  fromHex: () => Bitmap.fromHex(long),
  fromBase64: () => Bitmap.fromBase64(long),
  fromCli: () => Bitmap.fromCli(long),
  bloomItems: () => seen.update([...texts, long]),
};

let refused = 0;
for (const [name, call] of Object.entries(calls)) {
  try {
    call();
  } catch (error) {
    assert.equal(error.kind, "limit", `${name}: ${error.stack}`);
    refused++;
  }
  assert.equal(named.countAny(DAY, DAY), few.length, `after ${name}`);
}
assert.ok(refused > 10, "the cap is too high to test anything");
console.log(
  `${refused} of ${Object.keys(calls).length} bulk calls in Node were refused; none trapped`,
);
