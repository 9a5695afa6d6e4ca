// The three things that the server asks of Redis, and the same on bitmaps in memory.

import { Bitmap } from "daybits";
import { Redis } from "ioredis";

/**
 * @typedef {object} Store
 * @property {(key: string) => Promise<import("daybits").Value>} get
 * @property {(key: string, offset: number) => Promise<number>} getbit
 * @property {(bits: {key: string, offset: number, expireAt: number}[]) => Promise<number[]>} setbits
 *   Sets all the bits at once, and gives their old values.
 */

/** @type {(url: string) => Store} */
export function redisStore(url) {
  const redis = new Redis(url);
  return {
    get: (key) => redis.getBuffer(key),
    getbit: (key, offset) => redis.getbit(key, offset),
    async setbits(bits) {
      const batch = redis.multi();
      for (const { key, offset, expireAt } of bits)
        batch.setbit(key, offset, 1).expireat(key, expireAt);
      const replies = (await batch.exec()) ?? [];
      for (const [error] of replies) if (error) throw error;
      return bits.map((_, index) => Number(replies[index * 2]?.[1]));
    },
  };
}

/** @type {() => Store} */
export function memoryStore() {
  /** @type {Map<string, Bitmap>} */
  const values = new Map();
  return {
    get: async (key) => values.get(key) ?? null,
    getbit: async (key, offset) => values.get(key)?.getbit(offset) ?? 0,
    setbits: async (bits) =>
      bits.map(({ key, offset }) => {
        const bitmap = values.get(key) ?? new Bitmap();
        values.set(key, bitmap);
        return bitmap.setbit(offset, 1);
      }),
  };
}
