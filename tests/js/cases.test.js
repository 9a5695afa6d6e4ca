// Replays the cases that all three languages share. With ENTRY set to a calendar entry, it replays
// those that need only SignIns.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

const { ENTRY } = process.env;
const db = { ...(await import(ENTRY ?? "daybits")) };
const needsFullEntry = (json) =>
  /"call":"(?!SignIns\.|db\.date_of)([A-Z]|db\.)|_keys"|"keys"/.test(JSON.stringify(json));
const folder = new URL("../cases/", import.meta.url);

function camel(name) {
  return name.replace("_json", "JSON").replace(/_([a-z])/g, (_, letter) => letter.toUpperCase());
}

function mapEntries(object, rename, convert) {
  return Object.fromEntries(
    Object.entries(object).map(([name, item]) => [rename(name), convert(item)]),
  );
}

function decode(value) {
  if (Array.isArray(value)) return value.map(decode);
  if (value === null || typeof value !== "object") return value;
  if ("hex" in value) return Buffer.from(value.hex, "hex");
  if ("int" in value) return BigInt(value.int);
  return "call" in value ? call(null, value) : mapEntries(value, String, decode);
}

function call(made, step) {
  const subject = step.on ? decode(step.on) : made;
  const args = decode(step.args ?? []);
  if (step.options) args.push(mapEntries(step.options, camel, decode));
  const [first, second] = step.call.split(".").map(camel);
  if (second) return (first === "db" ? db : db[first])[second](...args);
  if (/^[A-Z]/.test(first)) return new db[first](...args);
  assert.ok(first in subject, `no member ${first}`);
  return typeof subject[first] === "function" ? subject[first](...args) : subject[first];
}

function plain(value = null) {
  if (value?.toBytes) return plain(value.toBytes());
  if (Buffer.isBuffer(value)) return { hex: value.toString("hex") };
  if (value?.rows) return plain(value.rows());
  if (value instanceof db.SignIns) return value.dates();
  if (typeof value === "bigint")
    return Number.isSafeInteger(Number(value)) ? Number(value) : { int: `${value}` };
  if (value === null || typeof value !== "object") return value;
  return Symbol.iterator in value ? Array.from(value, plain) : mapEntries(value, String, plain);
}

function assertMatches(got, expected, message) {
  if (expected !== null && typeof expected === "object") {
    assert.notEqual(got, null, message);
    if (Array.isArray(expected)) assert.equal(got.length, expected.length, message);
    for (const [name, item] of Object.entries(expected))
      assertMatches(got[camel(name)], item, message);
  } else if (typeof expected === "number" && !Number.isInteger(expected)) {
    assert.ok(Math.abs(got / expected - 1) < 1e-9, message);
  } else {
    assert.equal(got, expected, message);
  }
}

for (const file of readdirSync(folder)) {
  for (const { name, make = null, steps } of JSON.parse(readFileSync(new URL(file, folder)))) {
    const chosen = ENTRY ? steps.filter((step) => !needsFullEntry([make, step])) : steps;
    if (chosen.length === 0) continue;
    test(`${file}: ${name}`, () => {
      const subject = decode(make);
      for (const step of chosen) {
        if (step.error) {
          const kind = step.error === true ? /^(invalid|range|limit)$/ : step.error;
          const message = new RegExp((step.says ?? " ").replace(/\W/g, "\\$&"));
          assert.throws(() => call(subject, step), { kind, message });
        } else {
          const got = plain(call(subject, step));
          assertMatches(got, step.is, `${JSON.stringify(step)} gave ${JSON.stringify(got)}`);
        }
      }
    });
  }
}
