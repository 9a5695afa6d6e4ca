/** How to send one command through each kind of Redis client, and get its reply as bytes. */

import type { Bytes } from "./bytes.ts";
import * as check from "./check.ts";

type Word = string | Bytes;

interface IoRedis {
  callBuffer(command: string, ...words: Word[]): Promise<unknown>;
  isCluster?: boolean;
}

interface NodeRedis {
  sendCommand(...request: unknown[]): Promise<unknown>;
}

/** An ioredis or node-redis client, plain or cluster. */
export type RedisClient = { callBuffer: unknown } | { sendCommand: unknown };

export interface Driver {
  isCluster: boolean;
  send(words: Word[]): Promise<unknown>;
}

/** RESP's mark for a bulk string. */
const BULK = "$".charCodeAt(0);

export function driverFor(client: RedisClient): Driver {
  if ("callBuffer" in Object(client)) {
    const redis = client as IoRedis;
    // ioredis finds a command's keys by its name in lower case.
    const send = ([, ...words]: Word[]) => redis.callBuffer("eval", ...words);
    return { isCluster: redis.isCluster === true, send };
  }
  if (!("sendCommand" in Object(client)))
    check.wrongType(client, "an ioredis or node-redis client, or a MemoryStore");
  const redis = client as NodeRedis;
  const asBytes = { typeMapping: { [BULK]: globalThis.Buffer } };
  if (!("masters" in redis))
    return { isCluster: false, send: (words) => redis.sendCommand(words, asBytes) };
  // The fourth word is a key, and the command is no mere read.
  return { isCluster: true, send: (words) => redis.sendCommand(words[3], false, words, asBytes) };
}
