// A sign-in service: its keys, its rules, and the reads and writes behind each question.

import { Bitmap, fetchStreak, KeyPattern, SignIns } from "daybits";

export const RULES = { rewardEvery: 7, makeupDays: 7, makeupsPerMonth: 3 };
const SIGN_INS = new KeyPattern("sign:{uid}:{yyyyMM}");
const MARKS = new KeyPattern("makeup:{uid}:{yyyyMM}");
const DAU = new KeyPattern("dau:{yyyy-MM-dd}");
const RETENTION_DAYS = 400;

export class Service {
  #store;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();

  /** @param {import("./store.js").Store} store */
  constructor(store) {
    this.#store = store;
  }

  /** @type {(keys: KeyPattern, uid: number, start: string, end: string) => Promise<SignIns>} */
  #read = async (keys, uid, start, end) => {
    const read = async (/** @type {string} */ key) =>
      /** @type {const} */ ([key, await this.#store.get(key)]);
    return SignIns.fromKeys(await Promise.all(keys.keys(start, end, uid).map(read)), keys);
  };

  /**
   * The months from `start` to `end`, and the earlier ones that a run from `start` reaches.
   * @type {(uid: number, start: string, end: string) => Promise<{signIns: SignIns, madeUp: SignIns}>}
   */
  days = async (uid, start, end) => {
    let signIns = await this.#read(SIGN_INS, uid, start, end);
    for (;;) {
      const { needs } = signIns.streak(start, { grace: true });
      if (!needs) break;
      signIns = signIns.merge(await this.#read(SIGN_INS, uid, needs, needs));
    }
    return { signIns, madeUp: await this.#read(MARKS, uid, start, end) };
  };

  /**
   * One at a time, as two make-ups decided together could both take the last of a quota.
   * With several servers, hold a lock for each user in Redis instead.
   * @type {(uid: number, date: string, today: string) => Promise<import("daybits").CheckIn>}
   */
  checkIn = (uid, date, today) => {
    const decision = this.#queue.then(() => this.#checkIn(uid, date, today));
    this.#queue = decision.catch(() => {});
    return decision;
  };

  /** @type {(uid: number, date: string, today: string) => Promise<import("daybits").CheckIn>} */
  #checkIn = async (uid, date, today) => {
    const earliest = new Date(Date.parse(today) - RULES.makeupDays * 864e5)
      .toISOString()
      .slice(0, 10);
    const { signIns, madeUp } = await this.days(uid, earliest, today);
    const decision = signIns.checkIn(date, today, {
      ...RULES,
      grace: true,
      madeUp,
      keys: SIGN_INS,
      makeupKeys: MARKS,
      uid,
    });
    if (!decision.accepted) return decision;
    /** @type {(keys: KeyPattern, day: string) => number} */
    const expiry = (keys, day) => Date.parse(keys.expires(day, RETENTION_DAYS)) / 1000;
    const bits = decision.writes.map((write) => ({ ...write, expireAt: expiry(SIGN_INS, date) }));
    const [wasSigned] = await this.#store.setbits([
      ...bits,
      { ...DAU.locate(today, uid), expireAt: expiry(DAU, today) },
    ]);
    // Only the request that flipped the bit is paid, even if another server decided at the same time.
    return wasSigned
      ? { ...decision, accepted: false, reason: "already_signed", writes: [], rewards: [] }
      : decision;
  };

  /** @type {(uid: number, date: string) => Promise<boolean>} */
  isSigned = async (uid, date) => {
    const { key, offset } = SIGN_INS.locate(date, uid);
    return (await this.#store.getbit(key, offset)) === 1;
  };

  /** @type {(uid: number, month: string) => Promise<number>} */
  monthCount = async (uid, month) =>
    (await this.#read(SIGN_INS, uid, `${month}-01`, `${month}-01`)).dates().length;

  /** @type {(uid: number, today: string) => Promise<import("daybits").Streak>} */
  streak = (uid, today) => fetchStreak(this.#store.get, SIGN_INS, today, { uid, grace: true });

  /** @type {(date: string) => Promise<number>} */
  dau = async (date) => new Bitmap(await this.#store.get(DAU.locate(date, 0).key)).bitcount();
}
