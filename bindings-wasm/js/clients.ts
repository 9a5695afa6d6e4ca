/** How to send one command through each kind of Redis client, and get its reply as bytes. */

import type { Bytes } from "./bytes.ts";
import * as check from "./check.ts";
import { refusal } from "./error.ts";

type Word = string | Bytes;

interface IoRedis {
  callBuffer(command: string, ...words: Word[]): Promise<unknown>;
  evalBuffer(...words: Word[]): Promise<unknown>;
  pipeline(): IoPipeline;
  isCluster?: boolean;
  isPipeline?: boolean;
  options?: { enableAutoPipelining?: boolean; dropBufferSupport?: boolean };
}

interface IoPipeline {
  evalBuffer(...words: Word[]): IoPipeline;
  exec(): Promise<[[Error | null, unknown]]>;
}

interface NodeRedis {
  sendCommand(...request: unknown[]): Promise<unknown>;
  withTypeMapping?(mapping: object): NodeRedis;
  eval(script: unknown, options: { keys: Word[]; arguments: Word[] }): Promise<unknown>;
}

/** A client of ioredis, iovalkey or node-redis: plain, pool, sentinel or cluster. */
export type RedisClient = { callBuffer: unknown } | { sendCommand: unknown };

/** Takes the words of an EVAL: its name, the script, the number of keys, the keys and the rest. */
type Send = (words: Word[]) => Promise<unknown>;

export interface Driver {
  isCluster: boolean;
  send: Send;
}

/** RESP's mark for a bulk string. */
const BULK = "$".charCodeAt(0);

export function driverFor(client: RedisClient): Driver {
  if ("callBuffer" in Object(client)) {
    const redis = client as IoRedis;
    return { isCluster: redis.isCluster === true, send: ioRedisSender(redis) };
  }
  if (!("sendCommand" in Object(client)))
    check.wrongType(
      client,
      "an ioredis, iovalkey or node-redis client, a SqlStore or a MemoryStore",
    );
  return { isCluster: "masters" in client, send: nodeRedisSender(client as NodeRedis) };
}

function ioRedisSender(redis: IoRedis): Send {
  if (redis.isPipeline)
    throw refusal("type", "check-ins wait for each reply: give the client, not its pipeline");
  // Only ioredis 4, which alone has maxScriptsCachingTime, heeds dropBufferSupport.
  if (redis.options?.dropBufferSupport && "maxScriptsCachingTime" in redis.options)
    throw refusal("invalid", "check-ins read bytes: give a client without dropBufferSupport");

  // ioredis finds a command's keys by its name in lower case.
  if (!redis.options?.enableAutoPipelining)
    return ([, ...words]) => redis.callBuffer("eval", ...words);
  // Before ioredis 6, an automatic pipeline loses the name that callBuffer was given.
  if (!redis.isCluster) return ([, ...words]) => redis.evalBuffer(...words);
  // Older clusters would choose an automatic pipeline's node by the script, and not by a key.
  return async ([, ...words]) => {
    const pipeline = redis.pipeline().evalBuffer(...words);
    const [[error, reply]] = await pipeline.exec();
    if (error) throw error;
    return reply;
  };
}

function nodeRedisSender(redis: NodeRedis): Send {
  const typeMapping = { [BULK]: globalThis.Buffer };
  if (redis.withTypeMapping === undefined) {
    if ("eval" in redis)
      throw refusal(
        "type",
        "check-ins need node-redis 5 or later, and not its legacy() or multi()",
      );
    return (words) => (redis as NodeRedis).sendCommand(words, { typeMapping });
  }
  if (isEarlySentinel(redis)) {
    const isReadonly = false;
    return (words) => redis.sendCommand(isReadonly, words, { typeMapping });
  }
  // A named command applies the client's keyPrefix, and sendCommand does not.
  const binary = redis.withTypeMapping(typeMapping);
  return ([, script, keyCount, ...rest]) => {
    const count = Number(keyCount);
    return binary.eval(script, { keys: rest.slice(0, count), arguments: rest.slice(count) });
  };
}

/**
 * A sentinel, or a lease of one, from before keyPrefix came in node-redis 6.1. In node-redis 5, its
 * withTypeMapping would also turn the app's own replies into bytes.
 */
function isEarlySentinel(redis: NodeRedis): boolean {
  const isSentinel = "acquire" in redis || "release" in redis;
  return isSentinel && !("_keyPrefix" in redis);
}
