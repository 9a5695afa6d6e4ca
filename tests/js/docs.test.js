// Runs the manual's JavaScript and HTML. What an example prints is in the comments after console.log.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { CheckIns, checkInHandler, MemoryStore } from "daybits";
import { inBrowser, openPage, resolve } from "./browser.js";
import { live, root, startRedis } from "./redis.js";

function examples(page, language) {
  const blocks = readFileSync(`${root}/${page}`, "utf8").matchAll(/```(\w+)\n(.*?)```/gs);
  return [...blocks].filter((block) => block[1] === language).map((block) => block[2]);
}

const pages = readdirSync(`${root}/docs`).filter((name) => name.endsWith(".md"));

for (const page of ["README.md", ...pages.map((name) => `docs/${name}`)]) {
  for (const code of examples(page, "js")) {
    test(`an example in ${page}`, live, async (t) => {
      const { path } = await startRedis(t);
      const client = `import Redis from "ioredis"; const redis = new Redis(${JSON.stringify(path)});`;
      const options = {
        cwd: root,
        env: {},
        encoding: "utf8",
        input: `${client}\n${code}\nredis.disconnect();`,
      };
      const printed = execFileSync(process.execPath, ["--input-type=module"], options);
      const expected = [...code.matchAll(/^console\.log.* \/\/ (.*)/gm)].map((line) => line[1]);
      assert.deepEqual(printed.trimEnd().split("\n"), expected);
    });
  }
}

async function openExample(t, number, reply) {
  const page = await openPage(t);
  const imports =
    '<script type="importmap">{ "imports": { "daybits/calendar": "/calendar.js" } }</script>';
  const files = {
    "/": { contentType: "text/html", body: imports + examples("docs/calendar.md", "html")[number] },
    "/node_modules/daybits/bindings-wasm/dist/calendar/global.js": {
      path: resolve("daybits/calendar/global.js"),
    },
    "/calendar.js": { path: resolve("daybits/calendar/global.js").replace("global", "browser") },
  };
  await page.route("**", async (route) => {
    const { pathname } = new URL(route.request().url());
    await route.fulfill(files[pathname] ?? (await reply(route.request(), pathname)));
  });
  await page.goto("http://127.0.0.1/");
  return page;
}

test("the calendar page's first HTML", inBrowser, async (t) => {
  const checkIns = new CheckIns(new MemoryStore(), "sign:{uid}:{yyyyMM}");
  const handle = checkInHandler(checkIns, { timeZone: "UTC", user: () => 7 });
  const page = await openExample(t, 0, async (request) => {
    const init = { method: request.method(), headers: request.headers(), body: request.postData() };
    return { body: await (await handle(new Request(request.url(), init))).text() };
  });
  await page.getByRole("button", { name: "Check in" }).click();
  await page.locator('[part~="streak"]', { hasText: "1" }).waitFor();
});

test("the calendar page's HTML for your own routes", inBrowser, async (t) => {
  const page = await openExample(t, 1, (_, path) => ({
    body: path === "/sign-ins/2026-05" ? Buffer.of(0xc0) : "",
  }));
  await page.locator('[part~="streak"]', { hasText: "2" }).waitFor();
  const posted = page.waitForRequest("**/check-in/2026-05-03");
  await page.getByRole("button", { name: "Check in" }).click();
  assert.equal((await posted).method(), "POST");
  await page.locator('[part~="streak"]', { hasText: "3" }).waitFor();
});
