/** How to send statements through a connection or a pool of mysql2. */

import { refuse } from "./check.ts";
import { DaybitsError } from "./error.ts";
import type { Lender, Reply, Send, SqlDriver, Statement } from "./sql-driver.ts";
import { CANCEL_MS, inTurn, onLoan } from "./sql-driver.ts";

type Callback<T> = (error: unknown, result: T) => void;
type Result = unknown[][] & { affectedRows: number; serverStatus: number };

interface Connection {
  query(request: object, done: Callback<Result>): unknown;
  execute(request: object, done: Callback<Result>): unknown;
  config: { queryFormat?: unknown };
  /** The flags of the server's last reply. Older releases of mysql2 do not keep them. */
  serverStatus?: number;
}

interface PoolConnection extends Connection {
  threadId: number;
  release(): void;
  destroy(): void;
}

interface Pool {
  getConnection(done: Callback<PoolConnection>): void;
}

const IN_TRANSACTION = 1;
const AUTOCOMMIT = 2;
const NO_SUCH_TABLE = 1146;

/** These stand in for the app's own settings. Only a function overrides its `typeCast`. */
const PLAIN_ROWS = {
  rowsAsArray: true,
  nestTables: false,
  typeCast: (_: unknown, next: () => unknown) => next(),
};

/** A new connection's flags may be from before the app or `init_connect` turned autocommit off. */
const asked = new WeakSet<Connection>();

/** Each object of mysql2/promise wraps one that takes callbacks. */
function unwrapped(given: object): object {
  const { connection, pool } = Object(given);
  return "promise" in given ? given : Object(connection ?? pool);
}

export function isMysql(given: object): boolean {
  const inner = unwrapped(given);
  return "promise" in inner && "execute" in inner;
}

export function mysqlDriver(given: object): SqlDriver {
  const inner = unwrapped(given) as Connection | Pool;
  const isPool = "getConnection" in inner;
  return {
    isPool,
    checkPayments: isPool ? undefined : () => inTurn(inner, () => checkPayments(inner)),
    connect(deadline, call) {
      const callOn = async (connection: Connection) => {
        deadline.throwIfPassed();
        return call(await sender(connection, isPool));
      };
      return isPool ? onLoan(lender(inner), deadline, callOn) : inTurn(inner, () => callOn(inner));
    },
    isMissingTable: (error) => Object(error).errno === NO_SUCH_TABLE,
    isOutage,
  };
}

/** Only an error that the server sent has a state. */
function isOutage(error: unknown): boolean {
  const { fatal, sqlState } = Object(error);
  return !(error instanceof DaybitsError) && (fatal || sqlState === undefined);
}

function promised<T>(start: (done: Callback<T>) => unknown): Promise<T> {
  return new Promise((resolve, reject) => {
    start((error, result) => (error ? reject(error) : resolve(result)));
  });
}

function lender(pool: Pool): Lender<PoolConnection> {
  return {
    take: () => promised((done) => pool.getConnection(done)),
    giveBack: (connection, isBroken) => (isBroken ? connection.destroy() : connection.release()),
    async abandon(connection) {
      // Asking in the same tick gets the place that this frees, ahead of the pool's queue.
      connection.destroy();
      const other = await this.take().catch(() => null);
      if (!other) return;
      const request = { sql: `KILL QUERY ${connection.threadId}`, timeout: CANCEL_MS };
      other.query(request, (error) => this.giveBack(other, Boolean(error) && isOutage(error)));
    },
    isOutage,
  };
}

async function checkPayments(connection: Connection): Promise<void> {
  if ((await serverFlags(connection)) & (AUTOCOMMIT | IN_TRANSACTION)) return;
  refuse(
    "invalid",
    "with autocommit off, pay would open a transaction that nobody commits: turn autocommit on, or begin a transaction before the request and commit it afterwards",
  );
}

async function sender(connection: Connection, isPooled: boolean): Promise<Send> {
  const flags = await serverFlags(connection);
  if (flags & AUTOCOMMIT) return (statement) => send(connection, statement);
  if (!(flags & IN_TRANSACTION)) return (statement) => sendAndCommit(connection, statement);
  if (isPooled)
    refuse(
      "invalid",
      "the pool's connection was left in a transaction: turn autocommit on, or commit before each release",
    );
  return (statement) => send(connection, statement);
}

async function serverFlags(connection: Connection): Promise<number> {
  const known = connection.serverStatus ?? 0;
  if (asked.has(connection) && known & AUTOCOMMIT) return known;
  const { serverStatus } = await command(connection, "DO 0");
  asked.add(connection);
  return serverStatus;
}

function command(connection: Connection, sql: string): Promise<Result> {
  return promised((done) => connection.query({ sql }, done));
}

/** Both are queued at once, so that nothing of the app's can come between them. */
async function sendAndCommit(connection: Connection, statement: Statement): Promise<Reply> {
  const [reply] = await Promise.all([send(connection, statement), command(connection, "COMMIT")]);
  return reply;
}

/**
 * Each value is a number or bytes, which `query` writes in hex, so no SQL mode changes it. `execute`
 * keeps every statement on the server, and is only for an app that has replaced the marks `?`.
 */
async function send(connection: Connection, [sql, values, givesRows]: Statement): Promise<Reply> {
  const method = connection.config.queryFormat ? "execute" : "query";
  const request = { sql, values, ...PLAIN_ROWS };
  const result = await promised<Result>((done) => connection[method](request, done));
  return givesRows ? result : result.affectedRows;
}
