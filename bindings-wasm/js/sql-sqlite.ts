/** How to send statements through better-sqlite3 and `node:sqlite`. */

import type { Deadline } from "./deadline.ts";
import type { Reply, SqlDriver, Statement } from "./sql-driver.ts";

interface Sqlite {
  prepare(text: string): Prepared;
  exec(text: string): unknown;
  /** better-sqlite3 has the first of these, and `node:sqlite` the second. */
  inTransaction?: boolean;
  isTransaction?: boolean;
}

interface Prepared {
  all(...parameters: unknown[]): object[];
  run(...parameters: unknown[]): { changes: number | bigint };
}

/** A list of ids, or of days, makes another statement for each of its lengths. */
const MOST_PREPARED = 64;
const LONGEST_PAUSE_MS = 16;

/** Each connection's prepared statements, with the most recently used one last. */
const caches = new WeakMap<Sqlite, Map<string, Prepared>>();

/** The package sqlite3, which answers through callbacks, has `all` as well. */
export function isSqlite(given: object): given is Sqlite {
  return "prepare" in given && "exec" in given && !("all" in given);
}

export function sqliteDriver(db: Sqlite): SqlDriver {
  return {
    isPool: false,
    connect(deadline, call) {
      // In the caller's transaction, the holder of a lock may be waiting for the caller.
      if (isInTransaction(db)) return call(async (statement) => sendAtOnce(db, statement));
      return call((statement) => sendWhenFree(db, statement, deadline));
    },
    isMissingTable: (error) => /^no such table/.test(Object(error).message),
    isOutage: isLocked,
  };
}

function isInTransaction(db: Sqlite): boolean {
  return Boolean(db.inTransaction ?? db.isTransaction);
}

function isLocked(error: unknown): boolean {
  return /^database is locked/.test(Object(error).message);
}

/** Waits out another connection's lock, and a transaction that began here after this call did. */
async function sendWhenFree(db: Sqlite, statement: Statement, deadline: Deadline): Promise<Reply> {
  for (let pause = 1; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    try {
      if (!isInTransaction(db)) return sendAtOnce(db, statement);
    } catch (error) {
      if (!isLocked(error)) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, pause));
    deadline.throwIfPassed();
  }
}

/** SQLite's own wait for a lock would stop the whole process, and the call's timer with it. */
function sendAtOnce(db: Sqlite, statement: Statement): Reply {
  const [setting] = prepared(db, "PRAGMA busy_timeout").all();
  const usualWait = Number(Object.values(setting as object)[0]);
  if (usualWait === 0) return send(db, statement);
  db.exec("PRAGMA busy_timeout = 0");
  try {
    return send(db, statement);
  } finally {
    db.exec(`PRAGMA busy_timeout = ${usualWait}`);
  }
}

function send(db: Sqlite, [text, parameters, givesRows]: Statement): Reply {
  const statement = prepared(db, text);
  if (givesRows) return statement.all(...parameters).map((row) => Object.values(row));
  return Number(statement.run(...parameters).changes);
}

function prepared(db: Sqlite, text: string): Prepared {
  const cache = caches.get(db) ?? new Map<string, Prepared>();
  const statement = cache.get(text) ?? db.prepare(text);
  cache.delete(text);
  caches.set(db, cache.set(text, statement));
  if (cache.size > MOST_PREPARED) cache.delete(cache.keys().next().value as string);
  return statement;
}
