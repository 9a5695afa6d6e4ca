// The tour and the playground.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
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
  const shown = async () => [
    await page.locator("td[data-state=signed]").count(),
    (await page.locator("#problem, #reading").allInnerTexts()).join(" "),
  ];
  return { page, shown };
}

test("the playground recognises a value, or asks", inBrowser, async (t) => {
  const { page, shown } = await openPlayground(t);
  await assertAccessible(page, "main");
  const dump = Bitmap.fromHex("e0").toDump().toString("hex").replace(/../g, "\\x$&");
  for (const [value, days, says] of [
    ['"\\xe0\\n F"', 9, /redis-cli output/],
    [`"${dump}"`, 3, /DUMP/],
    ["6ef8", 10, /as hex/],
    ["4A==", 3, /base64/],
    ["null", 0, /missing key/],
    ["OK", 0, /reply to GET in Value/],
    ["1234", 0, /hex or a BITFIELD reply.*Written as/],
    ['"\\xef\\xbf\\xbd"', 20, /decodes as text/],
    ["6ef80a", 12, /newline/],
    ["ffffffff", 0, /Check Month/],
    ["<b>", 0, /Written as/],
    ["7", 0, /GET uN/],
  ]) {
    await page.fill("[name=value]", value);
    const [signed, text] = await shown();
    assert.equal(signed, days, value);
    assert.match(text, says);
    assert.doesNotMatch(text, /stray|shift|Bitmap/);
  }
  await page.fill("[name=width]", "3");
  assert.equal(
    await page.locator("td[data-state=signed]").first().getAttribute("data-date"),
    "2026-05-01",
  );
});

test("the playground reads the files that redis-cli leaves", inBrowser, async (t) => {
  const { page, shown } = await openPlayground(t);
  for (const [bytes, days, how] of [
    [[0xf0, 0x0a], 4, "last newline"],
    [[...Bitmap.fromHex("e0").toDump(), 0x0a], 3, "DUMP"],
  ]) {
    await page.evaluate((bytes) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(bytes)], "value"));
      dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }, bytes);
    await page.locator("#reading", { hasText: how }).waitFor();
    assert.equal((await shown())[0], days);
  }
});
