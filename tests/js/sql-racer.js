// One of several processes that make up the same days. It sends its parent the points that it won.

import { once } from "node:events";
import Database from "better-sqlite3";
import { CheckIns, SqlStore } from "daybits";
import mysql from "mysql2";
import pg from "pg";
import { KEYS } from "./races.js";
import { from, MAKE_UPS, may, points } from "./reward-cases.js";

const [kind, address, step] = process.argv.slice(2);
const connect = {
  sqlite: () => new Database(address),
  postgres: () => new pg.Pool({ connectionString: address }),
  mysql: () => mysql.createPool(address),
};
const options = { ...MAKE_UPS, makeupDays: 60, points: [1], board: true, timeout: 60_000 };
const checkIns = new CheckIns(SqlStore[kind](connect[kind]()), KEYS, options);
await checkIns.status(7, may(42));
process.send("ready");
await once(process, "message");

let won = 0;
// 41 is prime, so each step visits every day, in an order of its own.
for (const turn of from(1, 41)) {
  const date = may(1 + ((turn * step) % 41));
  won += points((await checkIns.checkIn(7, may(42), { date })).earned);
}
process.send(won, () => process.exit());
