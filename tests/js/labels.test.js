// Labels in each form, the translations, and the manual's list.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { renderMonth, SignIns } from "daybits/calendar";
import { transformSync } from "esbuild";
import { root } from "./redis.js";

const require = createRequire(import.meta.url);
const SOURCE = `${root}/bindings-wasm/js/calendar`;
const { code } = transformSync(readFileSync(`${SOURCE}/labels.ts`, "utf8"), { loader: "ts" });
const { ENGLISH } = await import(`data:text/javascript,${encodeURIComponent(code)}`);

const usual = (label) => label.other ?? label;
const placeholders = (text) => (text.match(/{\w+}/g) ?? []).sort();

/** The text of May, signed up to its day `count`. If no other day is known, counts are such as "3+". */
function show(count, options, isAllKnown = true) {
  const may = (day) => `2026-05-${`${day}`.padStart(2, "0")}`;
  const dates = Array.from({ length: count }, (_, at) => may(at + 1));
  const days = isAllKnown
    ? SignIns.fromDates(dates)
    : SignIns.fromDays(dates.map((date) => [date, true]));
  const html = renderMonth(days, { today: may(count + 1), styles: false, ...options });
  return html.replace(/<.*?>/g, "");
}

test("the count chooses a plural form, in any digits", () => {
  const streak = { one: "день", few: "дня", many: "дней", other: "?" };
  const russian = { locale: "ru", labels: { streak, total: { few: "[{n} дня]", other: "[{n}]" } } };
  assert.match(show(21, russian), /^21 день.*\[21\]/);
  assert.match(show(3, russian), /^3 дня.*\[3 дня\]/);
  assert.match(show(3, russian, false), /\[3\+ дня\]/);
  const arabic = { locale: "ar-u-nu-arab", labels: { total: { many: "{n} many", other: "?" } } };
  assert.match(show(12, arabic, false), /١٢\+ many/);
});

test("a function is given numbers, and its result stays text", () => {
  const labels = {
    total: ({ n }) => `<i>${n + 1} is next, after {n}`,
    nextReward: ({ n, length }) => `${length - n} done`,
  };
  assert.match(show(3, { labels, rewardEvery: 7 }, true), /3 done.*4 is next, after 3$/);
  assert.match(show(3, { labels }, false), /&#60;i&#62;4 is next, after 3\+/);
});

test("a label that cannot be shown rightly is refused by name", () => {
  for (const [labels, message] of [
    [{ checkIn: "Check in {n}" }, /"checkIn" takes no \{n\}/],
    [{ streak: "{n} days" }, /"streak" takes no \{n\}/],
    [{ total: "{count} days" }, /"total" takes no \{count\}/],
    [{ total: { one: "{length}", other: "{n}" } }, /"total" takes no \{length\}/],
    [{ total: { one: "a day" } }, /"total" has no "other"/],
  ]) {
    assert.throws(() => show(1, { labels }), message);
  }
  assert.match(show(1, { labels: { signed: "{ok}", total: "", streak: null } }), /streak.*\{ok\}/);
});

test("a tag that is not understood gives English", () => {
  assert.match(show(1, { locale: "zh-cmn-Hans" }), /已签到/);
  assert.match(show(1, { locale: "zh-cmn-Hant-TW" }), /已簽到/);
  for (const locale of ["", "x", "{{lang}}", "en-", "中文", "qqq", "C.UTF-8"]) {
    assert.match(show(1, { locale }), /day streak.*May 2026/, locale);
  }
});

for (const file of readdirSync(`${SOURCE}/languages`)) {
  const locale = file.replace(".ts", "");
  const entry = `daybits/calendar/${locale}`;

  test(`${entry} has every label, placeholder and plural form`, async () => {
    const { default: labels } = await import(entry);
    assert.deepEqual(Object.keys(labels).sort(), Object.keys(ENGLISH).sort());
    // Spanish, French and Portuguese have a further form for whole millions, which no count needs.
    const rules = new Intl.PluralRules(locale);
    const needed = new Set(Array.from({ length: 1000 }, (_, n) => rules.select(n)));
    for (const [name, label] of Object.entries(labels)) {
      assert.deepEqual(placeholders(usual(label)), placeholders(usual(ENGLISH[name])), name);
      if (label.other) assert.deepEqual(new Set(Object.keys(label)), needed, name);
    }
    assert.ok(
      show(3, { locale, labels }).includes(labels.streak[rules.select(3)] ?? labels.streak),
    );

    assert.deepEqual(require(entry), labels);
    const page = { daybitsLabels: { earlier: {} } };
    runInNewContext(readFileSync(require.resolve(`${entry}/global.js`), "utf8"), page);
    assert.equal(
      JSON.stringify(page.daybitsLabels),
      JSON.stringify({ earlier: {}, [locale]: labels }),
    );
  });
}

test("the manual lists every label with its English text", () => {
  const rows = readFileSync(`${root}/docs/labels.md`, "utf8").matchAll(/^(\w+) {2,}(.*)$/gm);
  assert.deepEqual(
    Object.fromEntries([...rows].map(([, name, text]) => [name, text])),
    Object.fromEntries(Object.entries(ENGLISH).map(([name, label]) => [name, usual(label)])),
  );
});
