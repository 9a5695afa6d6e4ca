/** The driver of check-ins. It sends the core's commands through a client, and knows no rule. */

import type * as glue from "#glue";
import { type Bytes, utf8, view } from "./bytes.ts";
import type { Day, Uid } from "./check.ts";
import * as check from "./check.ts";
import { driverFor, type RedisClient } from "./clients.ts";
import { core } from "./core.ts";
import { Deadline, readTimeout } from "./deadline.ts";
import { attach, Handle, pointer } from "./handle.ts";
import type { Keys } from "./keys.ts";
import { type Adjusted, type Outcome, type Ranked, type Status, withSignIns } from "./outcomes.ts";
import type { ProductRules } from "./signin.ts";
import {
  databaseName,
  runSql,
  SQL_TABLE,
  type SqlStore,
  type SqlTable,
  WHY_LATE,
  withNative,
} from "./sql.ts";
import type { SqlDriver } from "./sql-driver.ts";

/** `grace` is on unless told. */
export interface CheckInsOptions extends ProductRules {
  /** Per-user keys that mark the days which were made up. */
  makeupKeys?: Keys;
  /** Per-day keys, in which today's own check-in sets the user's bit. */
  dauKeys?: Keys;
  /** Keys expire this many days after their last day. A key that a rule still needs is kept. */
  retentionDays?: number;
  /** Refuses a user whose bit in the DAU keys would be past this offset. */
  maxOffset?: number;
  /** Keeps each user's `total` and `longest` over their whole life, whatever keys expire. */
  lifetime?: boolean;
  /** Keeps a board current, for `leaderboard`, `rank` and `atRisk`. It implies `lifetime`. */
  board?: boolean;
  /** Goes before every key, as a client's own `keyPrefix` does. Give only one of the two. */
  keyPrefix?: string;
  /** Set it behind a cluster's proxy. A cluster client implies it. */
  cluster?: boolean;
  /** A call that takes this many milliseconds fails, whatever the client's retries; 5000 unless told. */
  timeout?: number;
}

/** What `adjust` changes. */
export interface Adjustment {
  /** Make-up cards and freezes to give, or to take if they are negative. */
  cards?: number;
  freezes?: number;
  /** Days to sign, up to today. They use no quota or card. */
  sign?: Iterable<Day>;
  /** Signed days to take back. */
  unsign?: Iterable<Day>;
  /** Days on which this user needs no check-in, past or future. */
  excuse?: Iterable<Day>;
  /** Excused days to take back. */
  unexcuse?: Iterable<Day>;
  /** Whether the days pay and owe as any others do. They do unless told. */
  rewards?: boolean;
}

/** Stands in for Redis, in demos and tests. Nothing in it expires. */
export class MemoryStore extends Handle {
  constructor() {
    super();
    attach(this, core().MemoryStore.empty());
  }

  /** A key's value, as GET gives it. */
  get(key: string | Uint8Array): Bytes | null {
    return pointer(this, core().MemoryStore).get(utf8(key));
  }
}

/** A store of any kind. */
interface Store {
  name: string;
  isCluster?: boolean;
  sql?: SqlDriver;
  /** Refuses the options that it cannot keep. */
  check?(tasks: glue.CheckIns): void;
  /** Carries a task out, and frees it. */
  run<T>(task: glue.Answering<T>, deadline: Deadline): Promise<T>;
}

function storeFor(given: RedisClient | SqlStore | MemoryStore): Store {
  if (given instanceof MemoryStore) {
    const send = (task: glue.Task) => pointer(given, core().MemoryStore).run(task);
    return { name: "MemoryStore", run: (task, deadline) => runCommands(task, send, deadline) };
  }
  // A framework may bundle this package once for each route, so `instanceof` would fail.
  const table: SqlTable | undefined = Object(given)[SQL_TABLE];
  if (table) {
    return {
      name: databaseName(table),
      sql: table.driver,
      check: (tasks) => withNative(table, (native) => native.check(tasks)),
      run: (task, deadline) => runSql(table, (native) => native.task(task), deadline),
    } as Store;
  }
  const driver = driverFor(given as RedisClient);
  const send = (task: glue.Task) => driver.send(task.words());
  return {
    name: "Redis",
    isCluster: driver.isCluster,
    run: (task, deadline) => runCommands(task, send, deadline),
  };
}

async function runCommands<T>(
  task: glue.Answering<T>,
  send: (task: glue.Task) => unknown,
  deadline: Deadline,
): Promise<T> {
  try {
    for (;;) {
      // A command that arrives after the deadline is harmless, as it compares before it writes.
      const answer = task.reply(view(await deadline.race(send(task))));
      if (answer !== null) return answer;
    }
  } finally {
    task.free();
  }
}

/** @internal How a `CheckIns` from any bundle of this package shows its `Engine`. */
export const ENGINE = Symbol.for("daybits.engine");

/** @internal What the routes need of a `CheckIns`. Each native object is of its own wasm instance. */
export interface Engine {
  /** In milliseconds. */
  timeout: number;
  /** The store's driver, if it is on one SQL connection, which `pay` may share. */
  shared?: SqlDriver;
  routes(timeZone: string, options: object): glue.Routes;
  /** Carries a task out within the timeout, and frees it. With a `writer`, it takes that user's turn. */
  run<T>(task: glue.Answering<T>, writer?: Uid): Promise<T>;
}

/**
 * Check-ins that hold with any number of processes.
 *
 * The store is a `SqlStore`, a `MemoryStore` or a Redis client. ioredis 4, 5 and 6 and iovalkey are
 * tested with sentinels, clusters, `keyPrefix` and `enableAutoPipelining`. node-redis 5 and 6 are
 * tested with pools, sentinels, clusters, `keyPrefix` and RESP3. A client that cannot work, such as
 * node-redis 4 or a pipeline, is refused.
 *
 * One object lets a user's writes take turns, and the wait counts towards their `timeout`. The
 * Python reference of `CheckIns` has the finer rules of ids, expiry and adjustments, which hold
 * here too.
 */
export class CheckIns {
  readonly #tasks: glue.CheckIns;
  readonly #store: Store;
  readonly #timeout: number;
  /** The latest write of each user who has one under way. */
  readonly #writes = new Map<string, Promise<unknown>>();

  /** Checks the keys and the rules. */
  constructor(client: RedisClient | SqlStore | MemoryStore, keys: Keys, options?: CheckInsOptions) {
    const { timeout, ...rest } = Object.fromEntries(check.optionPairs(options));
    this.#timeout = readTimeout(timeout ?? 5000);
    this.#store = storeFor(client);
    this.#tasks = core().CheckIns.read(keys, this.#store.isCluster ?? false, rest);
    this.#store.check?.(this.#tasks);
  }

  /** Checks the user in for today, or makes up `date`. It is safe to repeat. */
  async checkIn(uid: Uid, today: Day, options?: { date?: Day }): Promise<Outcome> {
    const outcome = await this.#write(uid, this.#tasks.check_in(uid, today, options));
    return { ...outcome, status: withSignIns(outcome.status) };
  }

  /** Where the user stands, with the days from `start` to `end`, or else today's month. */
  async status(uid: Uid, today: Day, options?: { start?: Day; end?: Day }): Promise<Status> {
    return withSignIns(await this.#run(this.#tasks.status(uid, today, options)));
  }

  /** The status of each user, in their order. On a single server, it takes one round trip. */
  async statuses(uids: Iterable<Uid>, today: Day): Promise<Status[]> {
    return (await this.#run(this.#tasks.statuses(uids, today))).map(withSignIns);
  }

  /** The `top` users, 10 unless told, by their live streak or their total. It needs `board`. */
  async leaderboard(
    today: Day,
    options?: { top?: number; by?: "streak" | "total" },
  ): Promise<Ranked[]> {
    return this.#run(this.#tasks.leaderboard(today, options));
  }

  /** The user's rank on the leaderboard, or `null` if they are not on it. It needs `board`. */
  async rank(uid: Uid, today: Day, options?: { by?: "streak" | "total" }): Promise<number | null> {
    return (await this.#run(this.#tasks.rank(uid, today, options))) || null;
  }

  /** The users whose streak ends unless they check in today, the longest first. It needs `board`. */
  async *atRisk(today: Day): AsyncGenerator<string, void> {
    let after: string | null = null;
    do {
      const page: [string[], string | null] = await this.#run(this.#tasks.at_risk(today, after));
      yield* page[0];
      after = page[1];
    } while (after !== null);
  }

  /**
   * Changes what the user holds, and their days, in one atomic step. It does nothing if it has seen
   * `id` for this user in the last 30 days.
   */
  async adjust(uid: Uid, today: Day, id: Uid, changes?: Adjustment): Promise<Adjusted> {
    const adjusted = await this.#write(uid, this.#tasks.adjust(uid, today, id, changes));
    return { ...adjusted, status: withSignIns(adjusted.status) };
  }

  /** Deletes the user's keys and record, clears their DAU bits, and tells whether they had any. */
  async erase(uid: Uid, today: Day): Promise<boolean> {
    return this.#write(uid, this.#tasks.erase(uid, today));
  }

  /** Takes a reward out of `unpaid`, and gives whether it was still there. */
  async markPaid(uid: Uid, rewardId: string): Promise<boolean> {
    return this.#write(uid, this.#tasks.mark_paid(uid, rewardId));
  }

  /** @internal */
  [ENGINE](): Engine {
    const { sql } = this.#store;
    return {
      timeout: this.#timeout,
      shared: sql?.isPool ? undefined : sql,
      routes: (timeZone, options) => core().Routes.read(this.#tasks, timeZone, options),
      run: (task, writer) => (writer === undefined ? this.#run(task) : this.#write(writer, task)),
    };
  }

  /** One user's writes take turns: sent at once, each would make all the others start again. */
  async #write<T>(uid: Uid, task: glue.Answering<T>): Promise<T> {
    const user = String(uid);
    const write = this.#run(task, this.#writes.get(user));
    this.#writes.set(user, write);
    try {
      return await write;
    } finally {
      if (this.#writes.get(user) === write) this.#writes.delete(user);
    }
  }

  async #run<T>(task: glue.Answering<T>, earlier?: Promise<unknown>): Promise<T> {
    const deadline = new Deadline(this.#store.name, this.#timeout, this.#store.sql && WHY_LATE);
    try {
      if (earlier) {
        await deadline.race(earlier.catch(() => {})).catch((late) => {
          task.free();
          throw late;
        });
      }
      return await this.#store.run(task, deadline);
    } finally {
      deadline.clear();
    }
  }
}

check.nameClass(CheckIns, "CheckIns");
check.nameClass(MemoryStore, "MemoryStore");
