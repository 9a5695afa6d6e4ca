// Real Chromium, found on PATH or named by CHROMIUM.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { chromium } from "playwright-core";

const candidates = process.env.PATH.split(delimiter).flatMap((folder) =>
  ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)),
);
const executablePath = process.env.CHROMIUM ?? candidates.find(existsSync);

/** Options for a test that needs the browser. In CI it is never skipped. */
export const inBrowser = { skip: !executablePath && !process.env.CI && "no Chromium on PATH" };
export const { resolve } = createRequire(import.meta.url);

let browser;
after(async () => (await browser)?.close());

/** A page whose uncaught errors fail the test. */
export async function openPage(t, options) {
  browser ??= chromium.launch({ executablePath });
  const page = await (await browser).newPage(options);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  t.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  return page;
}

/**
 * Stops the page's date and leaves its timers alone. Playwright's clock would jump by the gap
 * between a mocked `Date.now` and the real one, which on some dates overflows and stalls them all.
 */
export const fixDate = (page, now) =>
  page.addInitScript((now) => {
    Date.now = () => now;
  }, now);

export async function assertAccessible(page, selector) {
  await page.addScriptTag({ path: resolve("axe-core/axe.min.js") });
  const { violations } = await page.evaluate((selector) => axe.run(selector), selector);
  assert.deepEqual(
    violations.map(({ id, nodes }) => `${id}: ${nodes[0].failureSummary} ${nodes[0].html}`),
    [],
  );
}
