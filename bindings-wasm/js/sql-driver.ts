/** What every database's driver offers, and how a call gets a connection to itself. */

import type { Bytes } from "./bytes.ts";
import type { Deadline } from "./deadline.ts";

export type Statement = [text: string, parameters: (number | string | Bytes)[], givesRows: boolean];
/** The rows of a statement that gives rows, and for any other the number that it affected. */
export type Reply = unknown[][] | number;
export type Send = (statement: Statement) => Promise<Reply>;

export interface SqlDriver {
  /** A pool has no transaction of the caller's to join. */
  isPool: boolean;
  /** Refuses a connection on which `pay` would open a transaction that nobody ends. */
  checkPayments?(): Promise<void>;
  /** Gives one call a way to send its statements. */
  connect<T>(deadline: Deadline, call: (send: Send) => Promise<T>): Promise<T>;
  isMissingTable(error: unknown): boolean;
  /** Whether the database is out of reach. Its other errors go to the caller as they are. */
  isOutage(error: unknown): boolean;
}

/** The latest call on each connection that is not a pool's. */
const latestCalls = new WeakMap<object, Promise<unknown>>();

/** Calls wait here. In the driver's own queue, a statement would be sent even after its timeout. */
export function inTurn<T>(connection: object, call: () => Promise<T>): Promise<T> {
  const result = latestCalls.get(connection)?.then(call) ?? call();
  const ignore = () => {};
  latestCalls.set(connection, result.then(ignore, ignore));
  return result;
}

/** How long the server gets to hear that a statement is no longer wanted. */
export const CANCEL_MS = 2000;

export interface Lender<C> {
  take(): Promise<C>;
  giveBack(connection: C, isBroken: boolean): void;
  /** Closes it, and stops its statement: the server would go on waiting for a lock. It never fails. */
  abandon(connection: C): Promise<void>;
  isOutage(error: unknown): boolean;
}

/** Lends a pool's connection to one call. One that hangs is closed, or such would fill the pool. */
export async function onLoan<C, T>(
  lender: Lender<C>,
  deadline: Deadline,
  call: (connection: C) => Promise<T>,
): Promise<T> {
  const connection = await lender.take();
  const cameTooLate = deadline.hasPassed;
  try {
    deadline.throwIfPassed();
    const answer = await deadline.race(call(connection));
    lender.giveBack(connection, false);
    return answer;
  } catch (error) {
    if (deadline.hasPassed && !cameTooLate) await lender.abandon(connection);
    else lender.giveBack(connection, lender.isOutage(error));
    throw error;
  }
}
