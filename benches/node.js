// daybits beside typedfastbitset in Node. Our times include the copy into wasm.

import assert from "node:assert/strict";
import { Activity, Bitmap, bitopCount } from "daybits";
import { TypedFastBitSet } from "typedfastbitset";

const USERS = 10_000_000;
const only = process.argv.slice(2);

let state = 1;
function random() {
  state ^= state << 13;
  state ^= state >>> 17;
  state ^= state << 5;
  return (state >>> 0) / 2 ** 32;
}

// A fifth of the users are active on 85% of days, and the rest on 12%.
const rates = Float32Array.from({ length: USERS }, () => (random() < 0.2 ? 0.85 : 0.12));

function day() {
  const bytes = new Uint8Array(USERS / 8);
  rates.forEach((rate, user) => {
    bytes[user >> 3] = ((bytes[user >> 3] ?? 0) << 1) | Number(random() < rate);
  });
  return {
    bitmap: new Bitmap(bytes),
    set: TypedFastBitSet.fromWords(new Uint32Array(bytes.buffer)),
  };
}

/** @param {number[]} times */
function median(times) {
  return times.sort((a, b) => a - b)[times.length >> 1] ?? Number.NaN;
}

/** @param {() => unknown} work */
function burst(work) {
  const times = [];
  for (const end = performance.now() + 100; performance.now() < end; ) {
    const start = performance.now();
    work();
    times.push(performance.now() - start);
  }
  return median(times);
}

/** @type {(title: string, ours: () => unknown, peer: () => unknown) => void} */
function compare(title, ours, peer) {
  assert.deepEqual(ours(), peer());
  const rounds = Array.from({ length: 7 }, () => ({ ours: burst(ours), peer: burst(peer) }));
  const [a, b] = [
    median(rounds.map((round) => round.ours)),
    median(rounds.map((round) => round.peer)),
  ];
  console.log(
    `${title}: ${(b / a).toFixed(2)}x (daybits ${a.toFixed(3)} ms, typedfastbitset ${b.toFixed(3)} ms)`,
  );
}

const suites = {
  bitmaps() {
    const [a, b] = [day(), day()];
    compare(
      "Count one day",
      () => a.bitmap.bitcount(),
      () => a.set.size(),
    );
    compare(
      "Count the AND of two days",
      () => bitopCount("and", a.bitmap, b.bitmap),
      () => a.set.intersection_size(b.set),
    );
  },
  population() {
    const days = Array.from({ length: 30 }, day);
    const activity = Activity.fromDays(days.map(({ bitmap }, at) => [`2026-4-${at + 1}`, bitmap]));
    compare(
      "30-day retention triangle",
      () => [...activity.retention().column("retained")],
      () =>
        days.flatMap(({ set }, at) =>
          days.slice(at).map((later) => set.intersection_size(later.set)),
        ),
    );
  },
};

for (const [name, run] of Object.entries(suites)) {
  if (only.length > 0 && !only.includes(name)) continue;
  console.log(`\n# Node: ${name}`);
  run();
}
