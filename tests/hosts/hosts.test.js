// The packed package in frameworks and test runners, each with no configuration.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import * as esbuild from "esbuild";
import { inBrowser, openPage } from "../js/browser.js";
import { root } from "../js/redis.js";
import { appFolder, installInto } from "../js/tarball.js";

const app = appFolder();
const env = { ...process.env, NEXT_TELEMETRY_DISABLED: "1", NODE_TEST_CONTEXT: undefined };
const node = (...args) => execFileSync(process.execPath, args, { cwd: app, env, encoding: "utf8" });
const NEXT = "node_modules/next/dist/bin/next";
const DAYS = 'SignIns.fromMonths({ "2026-04": null, "2026-05": new Uint8Array([0xc0]) })';

before(() => {
  // Turbopack follows no link out of the app.
  execFileSync("cp", ["-R", join(root, "tests/hosts/node_modules"), app]);
  for (const folder of ["next", "jest"])
    cpSync(join(root, "tests/hosts", folder), app, { recursive: true });
  cpSync(join(root, "examples/recipes/next"), app, { recursive: true });
  writeFileSync(join(app, "package.json"), "{}");
  installInto(app);
});

async function startNext(t) {
  const server = spawn(process.execPath, [NEXT, "start", "-H", "127.0.0.1", "-p", "0"], {
    cwd: app,
    env,
  });
  t.after(() => server.kill());
  let log = "";
  while (!log.includes("Ready")) log += await once(server.stdout, "data");
  return log.match(/http:\/\/127\.0\.0\.1:\d+/)[0];
}

for (const bundler of ["turbopack", "webpack"]) {
  test(`Next.js under ${bundler}`, inBrowser, async (t) => {
    rmSync(join(app, ".next"), { recursive: true, force: true });
    node(NEXT, "build", `--${bundler}`);
    const url = await startNext(t);
    assert.match(await (await fetch(url)).text(), /data-state="today"/);
    const page = await openPage(t);
    await page.goto(url);
    for (const id of ["#served", "#own"]) {
      await page.locator(id).getByRole("button", { name: "Check in" }).click();
      await page.locator(id).getByText("You earned the 1-day reward!").waitFor();
    }
    assert.equal(await page.locator("output").innerText(), "milestone");
    await page.getByText("Switch").click();
    await page.locator("#own [part=streak]", { hasText: "0 day streak" }).waitFor();
    assert.match(await (await fetch(url)).text(), /data-state="signed"/);
  });
}

async function bundle(contents, options) {
  const stdin = { contents, resolveDir: app };
  const { outputFiles } = await esbuild.build({ stdin, bundle: true, write: false, ...options });
  return outputFiles[0].text;
}

test("a bundled Node server", async () => {
  const source = `import { SignIns } from "daybits"; import { renderMonth } from "daybits/calendar";
    console.log(renderMonth(${DAYS}, { today: "2026-05-02" }))`;
  for (const [format, file] of [
    ["esm", "server.mjs"],
    ["cjs", "server.cjs"],
  ]) {
    writeFileSync(join(app, file), await bundle(source, { platform: "node", format }));
    assert.match(node(file), /<b>2<\/b> day streak/);
  }
});

test("Jest with jsdom", () => {
  node("node_modules/jest/bin/jest.js", "--env=jsdom", "calendar.spec");
});

async function checkInOn(t, script, policy = "") {
  const page = await openPage(t);
  const headers = { "content-type": "text/html", "content-security-policy": policy };
  const body = '<!doctype html><main></main><script src="/app.js"></script>';
  await page.route("**/", (route) => route.fulfill({ headers, body }));
  await page.route("**/app.js", (route) =>
    route.fulfill({ contentType: "text/javascript", body: script }),
  );
  await page.goto("http://127.0.0.1/");
  await page.getByRole("button", { name: "Check in" }).click();
  await page.locator("[part=streak]", { hasText: "3 day streak" }).waitFor();
  assert.equal(
    await page.locator(".daybits").evaluate((node) => getComputedStyle(node).padding),
    "16px",
  );
}

test("Vue, with the days in a ref", inBrowser, async (t) => {
  const source = `import { SignIns } from "daybits/calendar"; import { createApp, h, ref } from "vue";
    const days = ref(${DAYS});
    const onCheckin = ({ detail }) => detail.respondWith(Promise.resolve(days.value.dates()));
    createApp(() => h("daybits-calendar", { signIns: days.value, today: "2026-05-03", onCheckin })).mount("main");`;
  await checkInOn(t, await bundle(source));
});

const STRICT =
  "default-src 'none'; require-trusted-types-for 'script'; trusted-types; script-src 'self'";
for (const [file, policy] of [
  ["global.js", `${STRICT} 'wasm-unsafe-eval'`],
  ["plain.global.js", STRICT],
]) {
  test(`${file} under Trusted Types and a strict policy`, inBrowser, async (t) => {
    const script = `${readFileSync(join(app, "node_modules/daybits/bindings-wasm/dist/calendar", file))};
      const calendar = document.body.appendChild(document.createElement("daybits-calendar"));
      Object.assign(calendar, { signIns: daybitsCalendar.${DAYS}, today: "2026-05-03" });
      calendar.addEventListener("checkin", ({ detail }) => detail.respondWith(Promise.resolve()));`;
    await checkInOn(t, script, policy);
  });
}
