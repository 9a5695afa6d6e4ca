// Runs the manual's JavaScript and HTML. What an example prints is in the comments after console.log.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { CheckIns, checkInHandler, MemoryStore } from "daybits";
import { inBrowser, openPage, resolve } from "./browser.js";
import { live, root, startRedis } from "./redis.js";
import { appFolder } from "./tarball.js";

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

const TUTORIAL = "docs/tutorials/check-in.md";
const tutorialFolder = appFolder();

/** The folder has only the page's two files, and the packages that the page installs. */
function followTutorial() {
  const text = readFileSync(join(root, TUTORIAL), "utf8");
  const packages = text.match(/^npm install "git\+\$URL" (.*)/m)[1].split(" ");
  for (const name of ["daybits", ...packages]) {
    const link = join(tutorialFolder, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(name === "daybits" ? root : join(root, "node_modules", name), link);
  }
  writeFileSync(join(tutorialFolder, "server.mjs"), examples(TUTORIAL, "js").join("\n"));
  writeFileSync(join(tutorialFolder, "index.html"), examples(TUTORIAL, "html")[0]);
}

async function startTutorial(t, now) {
  const command = [`--import=data:text/javascript,Date.now=()=>${now}`, "server.mjs"];
  const options = { cwd: tutorialFolder, env: { PORT: "0" }, stdio: ["ignore", "pipe", "inherit"] };
  const server = spawn(process.execPath, command, options);
  t.after(() => server.kill());
  const closed = once(server, "close");
  const [url] = await Promise.race([once(server.stdout, "data"), closed]);
  return { url: String(url).trim(), stop: () => server.kill() && closed };
}

test("the tutorial's app pays a check-in and a make-up, and keeps them", inBrowser, async (t) => {
  followTutorial();
  const now = Date.parse("2026-05-13T17:00Z");
  const page = await openPage(t);
  async function shows(streak, balance) {
    await page.locator('[part~="streak"]', { hasText: new RegExp(`^${streak}\\D`) }).waitFor();
    await page.locator("#balance", { hasText: new RegExp(`^${balance}$`) }).waitFor();
  }

  const first = await startTutorial(t, now);
  await page.goto(first.url);
  await shows(0, 0);
  await page.locator('[part~="check-in"]', { hasText: "Check in" }).click();
  await shows(1, 5);
  await page.locator('[data-date="2026-05-12"]').click();
  await shows(2, 10);

  await first.stop();
  await page.goto((await startTutorial(t, now)).url);
  await shows(2, 10);
  await page.getByRole("button", { name: "Checked in today" }).waitFor();
});
