import { once } from "node:events";
import Database from "better-sqlite3";
import { SqlStore } from "daybits";
import { Redis } from "ioredis";
import pg from "pg";

/** DATABASE_URL is a SQLite file, PostgreSQL or Redis. Beside Redis, the points stay in SQL. */
export async function connect({ DATABASE_URL: url = "", REDIS_URL: redisUrl } = process.env) {
  if (/^rediss?:/.test(url)) [url, redisUrl] = ["", url];
  const inPool = { connectionString: url, connectionTimeoutMillis: 3000, query_timeout: 3000 };
  const db = /^postgres(ql)?:/.test(url) ? new pg.Pool(inPool) : new Database(url || "example.db");
  const sqlStore = db instanceof pg.Pool ? SqlStore.postgres(db) : SqlStore.sqlite(db);
  const redis = redisUrl ? new Redis(redisUrl, { commandTimeout: 3000 }) : undefined;
  await (redis ? once(redis, "ready") : sqlStore.create());
  for (const client of [db, redis]) Object(client).on?.("error", () => {}); // Each call reports it.

  /** @type {(text: string, ...values: unknown[]) => Promise<any>} Gives the first row. */
  async function sql(text, ...values) {
    if (db instanceof pg.Pool) return (await db.query(text, values)).rows[0];
    const statement = db.prepare(text);
    return statement[statement.reader ? "get" : "run"]({ ...[null, ...values] }); // From $1 on.
  }
  return { store: redis ?? sqlStore, sql };
}
