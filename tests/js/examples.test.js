// The tour and the playground.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { Bitmap } from "daybits";
import { assertAccessible, inBrowser, openPage } from "./browser.js";
import { root } from "./redis.js";

test("the tour", () => {
  assert.match(
    String(execFileSync(process.execPath, ["examples/tour.js"], { cwd: root })),
    /streak: 5 days, since 2026-04-28/,
  );
});

async function openPlayground(t) {
  const page = await openPage(t);
  await page.goto(pathToFileURL(`${root}/dist/playground/index.html`).href);
  const shown = () =>
    page.evaluate(() => {
      const all = (selector) => [...document.querySelectorAll(selector)];
      return {
        days: all("td[data-state=signed]").map((cell) => Number(cell.dataset.date.slice(8))),
        says: all("#problem, #question, #reading")
          .map((line) => line.textContent)
          .join(" "),
        choices: all("#choices button").map((button) => button.textContent),
      };
    });
  const paste = async (value) => {
    await page.fill("[name=value]", value);
    return shown();
  };
  const drop = async (contents) => {
    await page.evaluate(
      (bytes) => {
        document.querySelector("#reading").textContent = "waiting";
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(bytes)], "value"));
        dispatchEvent(new DragEvent("drop", { dataTransfer }));
      },
      [...Buffer.from(contents)],
    );
    await page.getByText("waiting").waitFor({ state: "detached" });
    return shown();
  };
  const choose = async (name) => {
    await page.getByRole("button", { name }).click();
    await page.getByRole("button", { name, pressed: true }).waitFor();
    return (await shown()).days;
  };
  return { page, shown, paste, drop, choose };
}

const dump = Bitmap.fromHex("e0").toDump();
const quoted = (bytes) => `"${bytes.toString("hex").replace(/../g, "\\x$&")}"`;
const WRONGTYPE = "WRONGTYPE Operation against a key holding the wrong kind of value\n\n";

test("the playground shows a value that has one reading", inBrowser, async (t) => {
  const { page, shown, paste } = await openPlayground(t);
  for (const [value, days, how] of [
    ['"\\xe0\\n"', [1, 2, 3, 13, 15], /redis-cli output/],
    [quoted(dump), [1, 2, 3], /DUMP/],
    [`${dump.toString("hex")}0a`, [1, 2, 3], /DUMP/],
    ["e0", [1, 2, 3], /as hex/],
    ["c0000002", [1, 2, 31], /as hex/],
    ["4A==", [1, 2, 3], /base64/],
    ["null", [], /missing key/],
    ["7", [], /GET uN/],
  ]) {
    const result = await paste(value);
    assert.deepEqual([result.days, result.choices], [days, []], value);
    assert.match(result.says, how);
  }
  await page.fill("[name=width]", "3");
  assert.deepEqual((await shown()).days, [1, 2, 3]);
});

test("the playground asks when a value has two readings", inBrowser, async (t) => {
  const { page, paste, choose } = await openPlayground(t);
  const dropped = "without the newline that redis-cli adds";
  for (const [value, choices, days] of [
    ["AAAc", ["As hex: days 1, 3, 5, 7, 9, 11, 13–14", "As base64: days 20–22"], [20, 21, 22]],
    ["4Ao=", [`As base64, ${dropped}: days 1–3`, "As base64: days 1–3, 13, 15"], [1, 2, 3, 13, 15]],
    ["c0000a\n", [`As hex, ${dropped}: days 1–2`, "As hex: days 1–2, 21, 23"], [1, 2, 21, 23]],
    ["80", ["As hex: day 1", "As a BITFIELD reply: needs the reply's width"], []],
  ]) {
    const result = await paste(value);
    assert.deepEqual([result.days, result.choices], [[], choices], value);
    assert.deepEqual(await choose(choices[1]), days);
  }

  const damaged = await paste('"\\xef\\xbf\\xbd\\b"');
  assert.deepEqual(damaged.days, []);
  assert.match(damaged.says, /decodes as text/);
  assert.equal((await choose("As redis-cli output")).length, 21);
  assert.equal(await page.locator("#choices :focus").count(), 1);
  await assertAccessible(page, "main");
});

test("the playground shows the library's own messages", inBrowser, async (t) => {
  const { page, shown, paste } = await openPlayground(t);
  const damaged = Buffer.from(dump).fill(0xf0, 2, 3);
  const piped = Buffer.from(WRONGTYPE);
  for (const [value, message] of [
    [quoted(damaged), /checksum/],
    [WRONGTYPE, /error reply.*WRONGTYPE/],
    [piped.toString("base64"), /error reply.*WRONGTYPE/],
    ["e90", /"e90" is not hex/],
    ['"\\xe0', /from quote to quote/],
    ["<b>", /"<b>" is not how redis-cli shows/],
    ["OK", /reply to GET in Value/],
    ["ffffffff", /bit 31 can be no day.*Set stray to "ignore"/],
  ]) {
    const result = await paste(value);
    assert.deepEqual([result.days, result.choices], [[], []], value);
    assert.match(result.says, message);
  }
  await page.selectOption("[name=stray]", "ignore");
  assert.equal((await shown()).choices[0], "As hex: days 1–31");
});

test("the playground reads the files that redis-cli leaves", inBrowser, async (t) => {
  const { page, drop, choose } = await openPlayground(t);
  assert.deepEqual((await drop([0xe0])).days, [1, 2, 3]);
  assert.deepEqual((await drop([...dump, 0x0a])).days, [1, 2, 3]);
  assert.deepEqual((await drop("c0000002\n")).days, [1, 2, 31]);
  assert.match((await drop(WRONGTYPE)).says, /error reply.*WRONGTYPE/);
  assert.deepEqual((await drop([0xf0, 0x0a])).days, []);
  assert.deepEqual(await choose("without the newline"), [1, 2, 3, 4]);

  assert.match((await drop("1) (integer) 5\n")).says, /GET uN/);
  await page.fill("[name=width]", "3");
  await page.locator('[data-date="2026-05-03"][data-state=signed]').waitFor();
});

test("the playground says when the chosen file is rewritten", inBrowser, async (t) => {
  const { page, shown } = await openPlayground(t);
  const folder = mkdtempSync(`${tmpdir()}/daybits-`);
  t.after(() => rmSync(folder, { recursive: true }));
  const path = `${folder}/value`;
  const chooseFile = async () => {
    await page.setInputFiles("[name=file]", path);
    await page.getByText("Read as the file's bytes").waitFor();
    return (await shown()).days;
  };
  writeFileSync(path, Buffer.of(0xe0));
  utimesSync(path, 1000, 1000);
  assert.deepEqual(await chooseFile(), [1, 2, 3]);

  writeFileSync(path, Buffer.of(0x80));
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await page.getByText("value has changed").waitFor();
  assert.deepEqual((await shown()).days, []);
  assert.deepEqual(await chooseFile(), [1]);
});
