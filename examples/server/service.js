// A sign-in service: its keys, its rules, and where they are kept.

import { Bitmap, CheckIns, KeyPattern, MemoryStore } from "daybits";
import { Redis } from "ioredis";

const DAU = new KeyPattern("dau:{yyyy-MM-dd}");
const TIMEOUT_MS = 3000;

/** @param {string | undefined} url Of a Redis server. With none, the days are kept in memory. */
export function openService(url) {
  const store = url ? new Redis(url, { commandTimeout: TIMEOUT_MS }) : new MemoryStore();
  if (store instanceof Redis) store.on("error", (error) => console.error(error.message));
  const checkIns = new CheckIns(store, "sign:{uid}:{yyyyMM}", {
    makeupKeys: "makeup:{uid}:{yyyyMM}",
    dauKeys: DAU,
    retentionDays: 400,
    rewardEvery: 7,
    makeupDays: 7,
    makeupsPerMonth: 3,
    timeout: TIMEOUT_MS,
  });
  return {
    checkIns,
    /** Fails if Redis does not answer. */
    ping: async () => store instanceof Redis && store.ping(),
    /** @param {string} date */
    async dau(date) {
      const { key } = DAU.locate(date, 0);
      return store instanceof Redis ? store.bitcount(key) : new Bitmap(store.get(key)).bitcount();
    },
  };
}

/**
 * A real app credits the user here, in a table whose unique key is the user and the reward's id.
 * @type {(uid: import("daybits").Uid, reward: import("daybits").Reward) => void}
 */
export function pay(uid, reward) {
  console.error(`user ${uid} is paid ${reward.id}`);
}
