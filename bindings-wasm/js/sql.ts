/** Check-ins in a SQL table. It sends the core's statements through a driver, and knows no rule. */

import type * as glue from "#glue";
import type { Bytes } from "./bytes.ts";
import * as check from "./check.ts";
import { core } from "./core.ts";
import { Deadline, readTimeout } from "./deadline.ts";
import { refusal } from "./error.ts";
import { KeyPattern, type Keys } from "./keys.ts";
import type { Send, SqlDriver } from "./sql-driver.ts";
import { isMysql, mysqlDriver } from "./sql-mysql.ts";
import { isPostgres, postgresDriver } from "./sql-postgres.ts";
import { isSqlite, sqliteDriver } from "./sql-sqlite.ts";

const DATABASES = {
  sqlite: { name: "SQLite", fits: isSqlite, takes: "a database of better-sqlite3 or node:sqlite" },
  postgres: { name: "PostgreSQL", fits: isPostgres, takes: "a Client or a Pool of pg" },
  mysql: { name: "MySQL", fits: isMysql, takes: "a connection or a pool of mysql2" },
};

type Dialect = keyof typeof DATABASES;

/** The options of a `SqlStore`. */
export interface SqlStoreOptions {
  /** The table's name; `"daybits"` unless told. Several products may share one table. */
  table?: string;
}

/** @internal */
export const WHY_LATE = ": it may be down, locked or out of connections";

/** @internal How a `SqlStore` from any bundle of this package shows its `SqlTable`. */
export const SQL_TABLE = Symbol.for("daybits.sql");

/** @internal It holds no native object, so any wasm instance can use it, and it needs no freeing. */
export interface SqlTable {
  dialect: Dialect;
  name: string | undefined;
  driver: SqlDriver;
}

/**
 * A table that `CheckIns` keeps its users in, one row for each. It commits its own work, unless its
 * connection is in a transaction. Then it joins that one.
 *
 * When the database is down or a row stays locked, a call throws a `DaybitsError` whose `kind` is
 * `"interrupted"`, after the `timeout` of the check-ins. That can close the connection, so prefer a
 * pool. A write that timed out may still arrive, and repeating the call is safe. Under
 * `checkInHandler`, a single connection needs autocommit, or the routes answer 503.
 */
export class SqlStore {
  /** @internal */
  readonly [SQL_TABLE]: SqlTable;

  private constructor(dialect: Dialect, driver: SqlDriver, options?: SqlStoreOptions) {
    if (!driver) check.refuse("type", "call SqlStore.sqlite, SqlStore.postgres or SqlStore.mysql");
    if (Object(options).timeout != null)
      check.refuse("type", "a SqlStore has no timeout: give it to new CheckIns, in milliseconds");
    const name = check.word(check.options(options, "table").table);
    this[SQL_TABLE] = { dialect, name, driver };
    // A bad name fails now, and not at the first request.
    withNative(this[SQL_TABLE], () => {});
  }

  /** Takes a `Database` of better-sqlite3, or a `DatabaseSync` of `node:sqlite`. */
  static sqlite(db: { prepare: unknown; exec: unknown }, options?: SqlStoreOptions): SqlStore {
    if (!isSqlite(Object(db))) refuseConnection(db, "sqlite");
    return new SqlStore("sqlite", sqliteDriver(Object(db)), options);
  }

  /** Takes a `Pool` of pg, or a client, which may be in a transaction. */
  static postgres(db: { query: unknown; connect: unknown }, options?: SqlStoreOptions): SqlStore {
    if (!isPostgres(Object(db))) refuseConnection(db, "postgres");
    return new SqlStore("postgres", postgresDriver(Object(db)), options);
  }

  /** Takes a pool of mysql2, with promises or callbacks, or a connection, which may be in a transaction. */
  static mysql(db: { query: unknown; execute: unknown }, options?: SqlStoreOptions): SqlStore {
    if (!isMysql(Object(db))) refuseConnection(db, "mysql");
    return new SqlStore("mysql", mysqlDriver(db), options);
  }

  /**
   * Makes the table and its indexes, if they are absent. In MySQL, that commits any open transaction.
   * It fails after `timeout` milliseconds; 30,000 unless told.
   */
  async create(options?: { timeout?: number }): Promise<void> {
    await this.#run((native) => native.create(), options);
  }

  /**
   * Every key and value that Redis would hold, for a move to Redis. For `Activity.fromKeys`, give
   * their pattern as `keys`, to leave out those that do not fit it. Each page of 1000 users fails
   * after `timeout` milliseconds; 30,000 unless told.
   */
  async *items(options?: {
    keys?: Keys;
    timeout?: number;
  }): AsyncGenerator<[string | Bytes, Bytes], void> {
    const { keys, timeout } = check.options(options, "keys", "timeout");
    const pattern = typeof keys === "string" ? new KeyPattern(keys) : keys;
    let after: string | null = null;
    do {
      const page: Page = await this.#run((native) => native.items(after), { timeout });
      yield* page[0].filter(([key]) => !pattern || pattern.parse(key));
      after = page[1];
    } while (after !== null);
  }

  async #run<T>(start: Start<T>, options?: { timeout?: number }): Promise<T> {
    const timeout = readTimeout(check.options(options, "timeout").timeout ?? 30_000);
    const deadline = new Deadline(databaseName(this[SQL_TABLE]), timeout, WHY_LATE);
    try {
      return await runSql(this[SQL_TABLE], start, deadline);
    } finally {
      deadline.clear();
    }
  }
}

check.nameClass(SqlStore, "SqlStore");

type Page = [items: [string | Bytes, Bytes][], next: string | null];

function refuseConnection(given: unknown, dialect: Dialect): never {
  for (const [other, { name, fits }] of Object.entries(DATABASES)) {
    if (fits(Object(given)))
      check.refuse("type", `this connection is to ${name}: give it to SqlStore.${other}`);
  }
  return check.wrongType(given, DATABASES[dialect].takes);
}

/** @internal */
export type Start<T> = (native: glue.SqlStore) => glue.SqlAnswering<T>;

/** @internal */
export function databaseName(table: SqlTable): string {
  return DATABASES[table.dialect].name;
}

/** @internal */
export function withNative<T>(table: SqlTable, call: (native: glue.SqlStore) => T): T {
  const native = core().SqlStore.read(table.dialect, table.name);
  try {
    return call(native);
  } finally {
    native.free();
  }
}

/** @internal Carries a task out. After the deadline, it sends no further statement. */
export async function runSql<T>(table: SqlTable, start: Start<T>, deadline: Deadline): Promise<T> {
  const task = withNative(table, start);

  async function converse(send: Send): Promise<T> {
    deadline.throwIfPassed();
    for (;;) {
      const reply = await send(task.statement());
      deadline.throwIfPassed();
      const answer = task.reply(reply);
      if (answer !== null) return answer;
    }
  }

  try {
    return await deadline.race(table.driver.connect(deadline, converse));
  } catch (error) {
    throw explained(table, error);
  } finally {
    task.free();
  }
}

/** Any other error stays the driver's own, since a caller's retries go by its code. */
function explained(table: SqlTable, cause: unknown): unknown {
  if (table.driver.isMissingTable(cause)) {
    const advice = withNative(table, (native) => native.missing_table());
    return Object.assign(refusal("missing", advice), { cause });
  }
  if (!table.driver.isOutage(cause)) return cause;
  // When every address of a host refuses, Node's error has a code and no message.
  const { message, code } = Object(cause);
  const outage = `${databaseName(table)} is unavailable: ${message || code}`;
  return Object.assign(refusal("interrupted", outage), { cause });
}
