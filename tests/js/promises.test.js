// What has been released stays: the public names, and everything that users have stored.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import * as daybits from "daybits";
import * as calendar from "daybits/calendar";
import { root } from "./redis.js";

const db = { ...daybits };
const golden = (name) => readFileSync(`${root}/tests/golden/${name}`);
const api = JSON.parse(readFileSync(`${root}/tests/api.json`));
const snake = (name) => name.replace(/(?<=^[a-z].*)[A-Z]+/g, (word) => `_${word.toLowerCase()}`);
const listed = (names) => names.map(snake).sort();

function members(value) {
  if (value === Object.prototype) return [];
  const own = Object.getOwnPropertyNames(value).filter((name) => name !== "constructor");
  return [...own, ...members(Object.getPrototypeOf(value))];
}

test("the public names", () => {
  assert.deepEqual(listed(Object.keys(db)), [...api.shared[""], ...api.js[""]].sort());
  assert.deepEqual(listed(Object.keys(calendar)), api.calendar);
  const samples = {
    KeyPattern: new db.KeyPattern("{yyyyMMdd}"),
    Table: db.Table.load(golden("table-retention.v1.bin")),
  };
  for (const [owner, shared] of Object.entries(api.shared).filter(([owner]) => owner)) {
    const statics = Object.getOwnPropertyNames(db[owner]).filter(
      (name) => typeof db[owner][name] === "function",
    );
    const names = [...statics, ...members(samples[owner] ?? db[owner].prototype)];
    assert.deepEqual(listed(names), [...shared, ...(api.js[owner] ?? [])].sort());
  }
});

test("the declarations have no any", () => {
  const folder = `${root}/bindings-wasm/dist/types`;
  const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".d.ts"));
  assert.ok(files.includes("activity.d.ts"));
  for (const file of files) {
    const code = readFileSync(`${folder}/${file}`, "utf8").replace(/\/\*.*?\*\//gs, "");
    assert.doesNotMatch(code, /\bany\b|#glue/, file);
  }
});

test("the golden files open, and are written back alike", () => {
  const open = (type, name) => {
    const value = type.load(golden(`${name}.v1.bin`));
    assert.deepEqual(value.save(), golden(`${name}.v1.bin`));
    return value;
  };
  assert.deepEqual(open(db.IdMap, "ids-text").uids([0, 2]), ["9f1c", "用户"]);
  assert.deepEqual([...open(db.IdMap, "ids-signed").uids([0, 1])], [-1n, 2n ** 53n + 1n]);
  assert.equal(open(db.IdMap, "ids-unsigned").uid(1), 2n ** 64n - 1n);
  assert.ok(open(db.BloomFilter, "bloom").has("user:42"));
  assert.deepEqual([...open(db.Table, "table-retention").column("retained")], [2, 1, 1]);
  assert.deepEqual(open(db.Table, "table-leaderboard").column("uid"), ["用户"]);
  const json = String(golden("sign-ins.v1.json"));
  assert.equal(db.SignIns.fromJSON(json).streak("2026-05-02").length, 5);
  assert.equal(JSON.stringify(db.SignIns.fromJSON(json)), json);
});
