// The calendar in Firefox, in the oldest Firefox that it claims, and in WebKit.
// No one driver speaks to all three, so the page drives itself and reports back.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { CheckIns, checkInHandler, MemoryStore } from "daybits";
import { resolve } from "../js/browser.js";
import { root } from "../js/redis.js";

const firefox = (program) => (home) => [program, "--headless", "--no-remote", "--profile", home];

function webKit() {
  const libraries = `/usr/lib/${readdirSync("/usr/lib").find((name) => name.endsWith("-linux-gnu"))}`;
  const folder = readdirSync(libraries).findLast((name) => name.startsWith("webkit2gtk-"));
  return ["xvfb-run", "-a", join(libraries, folder, "MiniBrowser")];
}

const BROWSERS = {
  Firefox: firefox("firefox-esr"),
  "Firefox 99": firefox(join(root, ".tools/firefox/bin/firefox")),
  WebKit: webKit,
};

async function serve(t, entry) {
  const checkIns = new CheckIns(new MemoryStore(), "sign:{uid}:{yyyyMM}", { milestones: [1] });
  const handle = checkInHandler(checkIns, { timeZone: "UTC", user: () => 7 });
  const scripts = {
    "/calendar.js": resolve(entry),
    "/page.js": join(root, "tests/browsers/page.js"),
  };
  const server = createServer(async (request, response) => {
    const { url, method, headers } = request;
    const body = (await text(request)) || undefined;
    if (url === "/report") server.emit("report", JSON.parse(body));
    if (scripts[url]) return response.end(readFileSync(scripts[url]));
    if (url.startsWith("/api")) {
      const reply = await handle(new Request(`http://localhost${url}`, { method, headers, body }));
      return response.writeHead(reply.status).end(await reply.text());
    }
    response.setHeader("content-type", "text/html; charset=utf-8").end(
      `<!doctype html><html lang="en"><daybits-calendar src="/api" theme="light"></daybits-calendar>
      <script src="/page.js"></script><script src="/calendar.js"></script>`,
    );
  });
  t.after(() => server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

for (const [name, command] of Object.entries(BROWSERS)) {
  for (const entry of ["daybits/calendar/global.js", "daybits/calendar/plain/global.js"]) {
    test(`${entry} in ${name}`, { timeout: 60_000 }, async (t) => {
      const server = await serve(t, entry);
      const home = mkdtempSync(join(tmpdir(), "daybits-browser-"));
      const [program, ...flags] = command(home);
      const options = {
        env: { PATH: process.env.PATH, HOME: home },
        stdio: "ignore",
        detached: true,
      };
      const browser = spawn(
        program,
        [...flags, `http://127.0.0.1:${server.address().port}/`],
        options,
      );
      browser.on("exit", (code) => server.emit("report", `${program} ended with ${code}`));
      t.after(() => {
        if (browser.exitCode === null) process.kill(-browser.pid, "SIGKILL");
        rmSync(home, { recursive: true, maxRetries: 10 });
      });
      assert.deepEqual((await once(server, "report"))[0], {
        light: "rgb(11, 122, 92)",
        isRound: true,
        dark: "rgb(23, 27, 33)",
        streak: "1 day streak",
      });
    });
  }
}
