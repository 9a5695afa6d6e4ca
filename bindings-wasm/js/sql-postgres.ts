/** How to send statements through a client or a pool of pg. */

import { refuse } from "./check.ts";
import type { Deadline } from "./deadline.ts";
import { DaybitsError } from "./error.ts";
import type { Lender, Reply, SqlDriver, Statement } from "./sql-driver.ts";
import { CANCEL_MS, inTurn, onLoan } from "./sql-driver.ts";

interface Client {
  query(request: object): Promise<{ rows: unknown[][]; rowCount: number | null }>;
  binary?: boolean;
}

interface PoolClient extends Client {
  on(event: "error", listener: () => void): unknown;
  off(event: "error", listener: () => void): unknown;
  release(isBroken: boolean): void;
  host: string;
  port: number;
  processID: number;
  secretKey: number;
  connection: { constructor: new (options: object) => Wire };
}

/** pg's own `Connection`, which speaks the protocol. */
interface Wire {
  connect(portOrPath: number | string, host?: string): void;
  cancel(processID: number, secretKey: number): void;
  on(event: "connect" | "end" | "error", listener: (value: unknown) => void): unknown;
  stream: { destroy(): void };
}

interface Pool {
  totalCount: number;
  options: { stream?: unknown };
  connect(): Promise<PoolClient>;
}

const UNDEFINED_TABLE = "42P01";
const SERIALIZATION_FAILURE = "40001";
const IN_FAILED_TRANSACTION = "25P02";
/** The codes of a lost connection, and of a server that is starting or stopping. */
const OUTAGE = /^(08|57P)/;
const BYTEA = 17;

/** These stand in for the app's own parsers. The core reads a number from its digits. */
const TYPES = { getTypeParser: (type: number) => (type === BYTEA ? readBytea : String) };

export function isPostgres(given: object): given is Client | Pool {
  return "query" in given && ("escapeIdentifier" in given || "totalCount" in given);
}

export function postgresDriver(given: Client | Pool): SqlDriver {
  return {
    isPool: "totalCount" in given,
    connect(deadline, call) {
      const callOn = (client: Client) => call((statement) => send(client, statement, deadline));
      if ("totalCount" in given) return onLoan(lender(given), deadline, callOn);
      return inTurn(given, () => callOn(given));
    },
    isMissingTable: (error) => Object(error).code === UNDEFINED_TABLE,
    isOutage,
  };
}

/** Only an error that the server sent has a severity. */
function isOutage(error: unknown): boolean {
  const { severity, code } = Object(error);
  return !(error instanceof DaybitsError) && (severity === undefined || OUTAGE.test(code));
}

function lender(pool: Pool): Lender<PoolClient> {
  // A dropped connection fails its statement. Unheard, its event would also end the process.
  const ignore = () => {};
  return {
    async take() {
      const client = await pool.connect();
      client.on("error", ignore);
      return client;
    },
    giveBack(client, isBroken) {
      client.off("error", ignore);
      client.release(isBroken);
    },
    async abandon(client) {
      await cancel(client, pool).catch(ignore);
      this.giveBack(client, true);
    },
    isOutage,
  };
}

/** The protocol's request to cancel needs no login, so even a server that is full takes it. */
async function cancel(client: PoolClient, pool: Pool): Promise<void> {
  const { host, port, processID, secretKey } = client;
  const wire = new client.connection.constructor({ stream: pool.options.stream });
  let timer: ReturnType<typeof setTimeout> | undefined;
  await new Promise((done) => {
    timer = setTimeout(done, CANCEL_MS);
    wire.on("connect", () => wire.cancel(processID, secretKey));
    wire.on("end", done);
    wire.on("error", done);
    if (host.startsWith("/")) wire.connect(`${host}/.s.PGSQL.${port}`);
    else wire.connect(port, host);
  });
  clearTimeout(timer);
  wire.stream.destroy();
}

/**
 * Above READ COMMITTED, a statement that meets another's write fails, and can be sent again. A
 * caller's transaction has failed with it, and refuses that, so the caller gets the first error.
 */
async function send(client: Client, statement: Statement, deadline: Deadline): Promise<Reply> {
  if (client.binary) refuse("invalid", "pg damages bytes with the option binary: leave it out");
  const [text, values, givesRows] = statement;
  let conflict: unknown;
  for (;;) {
    try {
      const result = await client.query({ text, values, rowMode: "array", types: TYPES });
      return givesRows ? result.rows : (result.rowCount ?? 0);
    } catch (error) {
      const { code } = Object(error);
      if (code === IN_FAILED_TRANSACTION) throw conflict ?? error;
      if (code !== SERIALIZATION_FAILURE) throw error;
      conflict = error;
    }
    deadline.throwIfPassed();
  }
}

/** The server's `bytea_output` chooses between hex, and text with octal escapes. */
function readBytea(text: string): Uint8Array {
  if (text.startsWith("\\x")) return Buffer.from(text.slice(2), "hex");
  const letters = text.replace(/\\(\\|\d{3})/g, (_, escaped) =>
    escaped === "\\" ? escaped : String.fromCharCode(Number.parseInt(escaped, 8)),
  );
  return Buffer.from(letters, "latin1");
}
