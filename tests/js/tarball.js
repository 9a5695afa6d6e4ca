// An app outside the checkout, with the packed package installed.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { root } from "./redis.js";

export function appFolder() {
  const app = mkdtempSync(join(tmpdir(), "daybits-app-"));
  after(() => rmSync(app, { recursive: true }));
  return app;
}

export function installInto(app) {
  const run = (program, ...args) => execFileSync(program, args, { cwd: app, encoding: "utf8" });
  const tarball = run("npm", "pack", "--silent", "--ignore-scripts", root)
    .trim()
    .split("\n")
    .at(-1);
  mkdirSync(join(app, "node_modules/daybits"), { recursive: true });
  run("tar", "-xzf", tarball, "--strip-components=1", "-C", "node_modules/daybits");
}
