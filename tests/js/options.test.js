// TypeScript's declarations name just the options that each call takes, and the glue is typed.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import * as db from "daybits";

const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

const DAY = "2026-05-01";
const KEYS = "d:{yyyyMMdd}";
const activity = db.Activity.fromDays({ [DAY]: Uint8Array.of(0x80) });
const days = db.SignIns.fromDates([DAY]);
const checkIns = new db.CheckIns(new db.MemoryStore(), "sign:{uid}:{yyyyMM}");

/** For each owner: its type, an instance, and each method's arguments before its options. */
const METHODS = [
  [
    "db.Activity",
    activity,
    {
      countAny: [DAY, DAY],
      countEvery: [DAY, DAY],
      usersAny: [DAY, DAY],
      usersEvery: [DAY, DAY],
      usersAtLeast: [1, DAY, DAY],
      active: [],
      stickiness: [],
      retentionUsers: [DAY, 0],
      lifecycle: [],
      lifecycleUsers: [DAY, "new"],
      daysActive: [DAY, DAY],
      streakHistogram: [DAY],
      streaks: [DAY],
      leaderboard: [DAY],
      users: [DAY],
      rewards: [],
      toKeys: [KEYS],
      toEvents: [],
    },
  ],
  [
    "typeof db.Activity",
    db.Activity,
    { fromDays: [{}], fromKeys: [{}, KEYS], fromEvents: [[], []], fromRdb: [[], KEYS] },
  ],
  ["db.KeyPattern", new db.KeyPattern(KEYS), { estimateMemory: [1, 1] }],
  [
    "db.SignIns",
    days,
    {
      streak: [DAY],
      longestStreak: [DAY],
      runs: [DAY],
      monthGrid: ["2026-05", DAY],
      yearGrid: [2026, DAY],
      rangeGrid: [DAY, DAY, DAY],
      checkIn: [DAY, DAY],
    },
  ],
  [
    "typeof db.SignIns",
    db.SignIns,
    { fromMonths: [{}], fromKeys: [{}, KEYS], fromBitfield: ["2026-05", 0] },
  ],
  ["db.CheckIns", checkIns, { checkIn: [1, DAY], status: [1, DAY] }],
];

/** Each is the declared type of some options, and a call that takes them. */
const CALLS = [
  ...METHODS.flatMap(([type, owner, methods]) =>
    Object.entries(methods).map(([name, given]) => [
      `Parameters<(${type})["${name}"]>[${given.length}]`,
      (options) => owner[name](...given, options),
    ]),
  ),
  ["db.BracketOptions & db.AgeOptions", (options) => activity.retention(options)],
  [
    'Omit<Parameters<db.Activity["funnel"]>[1], "within">',
    (options) => activity.funnel([activity], { within: 0, ...options }),
  ],
  [
    'Omit<Parameters<db.Activity["funnelUsers"]>[1], "within">',
    (options) => activity.funnelUsers([activity], { within: 0, ...options }),
  ],
  ["db.KeyOptions", (options) => new db.KeyPattern(KEYS, options)],
  ["db.LoadOptions", (options) => new db.Loader(KEYS, options)],
];

/** The message for a mistyped option lists those that the call takes. */
async function optionsTaken(call) {
  let message;
  await assert.rejects(
    async () => call({ wrong: 1 }),
    (error) => {
      message = error.message;
      return message.includes('no option "wrong"');
    },
  );
  return message.split("it takes ")[1].split(", ");
}

test("the declared options are those that each call takes", async (t) => {
  const lines = [
    `import type * as db from ${JSON.stringify(inRepository("bindings-wasm/dist/types/index.js"))};`,
  ];
  // An object of this type must have every declared name, and may have no other.
  for (const [type, call] of CALLS) {
    const taken = (await optionsTaken(call)).map((name) => `${name}: 0`);
    lines.push(`({ ${taken} }) satisfies Record<keyof NonNullable<${type}>, 0>;`);
  }
  const folder = mkdtempSync(join(tmpdir(), "daybits-"));
  t.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "options.mts"), lines.join("\n"));

  const tsc = inRepository("node_modules/typescript/bin/tsc");
  const flags = ["--strict", "--noEmit", "--module", "preserve", "--target", "es2022"];
  const { stdout, status } = spawnSync(process.execPath, [tsc, ...flags, "options.mts"], {
    cwd: folder,
    encoding: "utf8",
  });
  assert.deepEqual({ stdout, status }, { stdout: "", status: 0 });
});

test("no native call gives `any`", () => {
  const glue = readFileSync(inRepository("bindings-wasm/generated/daybits/core.d.ts"), "utf8");
  const results = glue.match(/^(export function| +(static )?\w+\().*\): .*;$/gm);
  assert.ok(results.some((line) => line.includes("retention(")));
  assert.deepEqual(
    results.filter((line) => /\): [^()]*\bany\b[^()]*;$/.test(line)),
    [],
  );
});

test("stickiness with no window warns", (t) => {
  const { mock } = t.mock.method(console, "warn", () => {});
  activity.stickiness({ window: 1 });
  activity.stickiness({ period: "day" });
  assert.equal(mock.callCount(), 0);
  activity.stickiness();
  assert.equal(mock.callCount(), 1);
  assert.match(mock.calls[0].arguments[0], /with no window, stickiness is always 100%/);
});
