// Databases that a test starts for itself: servers on loopback, and SQLite in a file.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import Database from "better-sqlite3";
import mysql from "mysql2/promise";
import pg from "pg";
import { freePorts, root } from "./redis.js";

const isInstalled = ["postgres", "mysql"].every((kind) => existsSync(join(root, ".tools", kind)));

/** Options for a test that needs a server. In CI it is never skipped. */
export const liveSql = {
  skip: !isInstalled && !process.env.CI && "no PostgreSQL or MySQL: run `make sql`",
};

const SERVERS = {
  postgres: { signal: "SIGQUIT", makePool: (settings) => new pg.Pool(settings) },
  mysql: { signal: "SIGKILL", makePool: (settings) => mysql.createPool(settings) },
};

/** Starts `"postgres"` or `"mysql"`. It gives a pool, and the settings and URL to connect again. */
export async function startSql(t, kind) {
  const folder = mkdtempSync(join(tmpdir(), "daybits-"));
  const [port] = await freePorts(1);
  const server = spawn(join(root, "tests/sql-server"), [kind, folder, port], { stdio: "ignore" });
  const exited = once(server, "exit");
  const settings = { host: "127.0.0.1", port, user: "test", database: "test" };
  const pool = SERVERS[kind].makePool(settings);
  // pg reports here each idle connection that a test drops.
  pool.on("error", () => {});
  t.after(async () => {
    server.kill(SERVERS[kind].signal);
    await exited;
    pool.end().catch(() => {});
    rmSync(folder, { recursive: true });
  });
  while (!(await pool.query("SELECT 1").catch(() => false))) {
    if (server.exitCode !== null) throw new Error(readFileSync(join(folder, "log"), "utf8"));
    await setTimeout(50);
  }
  return { pool, settings, url: `${kind}://test@127.0.0.1:${port}/test` };
}

/** A new file, and a better-sqlite3 connection to it. */
export function startSqlite(t) {
  const folder = mkdtempSync(join(tmpdir(), "daybits-"));
  const path = join(folder, "test.db");
  const db = new Database(path);
  db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF");
  t.after(() => {
    db.close();
    rmSync(folder, { recursive: true });
  });
  return { db, path };
}
