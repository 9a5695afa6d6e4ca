import type { Value } from "./bytes.ts";
import type { Day, Uid } from "./check.ts";
import * as check from "./check.ts";
import { core } from "./core.ts";
import { type Keys, keyPattern, type Slot } from "./keys.ts";
import type { Streak } from "./results.ts";
import { type StreakRules, streakRules } from "./rules.ts";
import { SignIns } from "./signin.ts";

export interface FetchOptions extends StreakRules {
  uid: Uid;
  /** How far back to read; ten years unless told. */
  lookbackDays?: number;
}

/**
 * The current streak, calling `fetch(key)` for each key that it reaches.
 * `fetch` gives the value; for per-day keys, the GETBIT reply will do.
 */
export async function fetchStreak(
  fetch: (key: string) => Value | number | PromiseLike<Value | number>,
  keys: Keys,
  today: Day,
  settings: FetchOptions,
): Promise<Streak> {
  const { uid, lookbackDays, ...given } = check.options(settings);
  const [pattern, rules] = [keyPattern(keys), streakRules(given)];
  const lookback = check.optional(lookbackDays, (days) => check.int("lookbackDays", days));
  for (let known = SignIns.fromDays([]); ; ) {
    const next = core().next_fetch(
      known.toJSON(),
      pattern,
      check.digits(uid),
      check.day(today),
      rules,
      lookback,
    );
    if (!next) return known.streak(today, rules);
    const [date, { key }]: [string, Slot] = next;
    const reply = await fetch(key);
    known = known.merge(
      typeof reply === "number" && pattern.layout === "day"
        ? SignIns.fromDays([[date, reply]])
        : SignIns.fromKeys([[key, reply as Value]], pattern, { uid }),
    );
  }
}
