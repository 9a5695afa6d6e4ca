import { type Bytes, outputEntries, utf8, type Value, view } from "./bytes.ts";
import type { Day, Pairs, Uid } from "./check.ts";
import * as check from "./check.ts";
import { core } from "./core.ts";
import { type Keys, keyPattern } from "./keys.ts";
import type { CheckIn, Grid, Streak } from "./results.ts";
import {
  type CalendarOptions,
  type CheckInOptions,
  calendarOptions,
  type StreakRules,
  shortForm,
  streakRules,
} from "./rules.ts";

export interface DecodeOptions {
  /** What to do with a set bit that can be no real day, such as 30 February. */
  stray?: "error" | "ignore";
}

type Reply = number | bigint | string;

/** The days on which one user signed in, and the days that are known at all. */
export class SignIns {
  readonly #days: string;

  private constructor(days: string) {
    this.#days =
      days ?? check.refuse("type", "make SignIns with fromMonths or another from method");
  }

  /** From values by month, such as `{ "2026-05": bytes }`. `null` is a month with no sign-in. */
  static fromMonths(
    months: Pairs<string, Value>,
    settings: DecodeOptions & { shift?: number } = {},
  ): SignIns {
    const { shift = 0, stray, ...rest } = check.options(settings);
    check.noMore(rest);
    const [names, values] = columns(months, check.text, view);
    return new SignIns(
      core().from_months(names, values, check.int("shift", shift), check.word(stray)),
    );
  }

  /** From one user's keys and values, in any layout. Per-day keys need the `uid`. Not in `daybits/calendar`. */
  static fromKeys(
    values: Pairs<string | Uint8Array, Value>,
    keys: Keys,
    settings: DecodeOptions & { uid?: Uid } = {},
  ): SignIns {
    const { uid, stray, ...rest } = check.options(settings);
    check.noMore(rest);
    const [names, bytes] = columns(values, utf8, view);
    const user = check.optional(uid, check.digits);
    return new SignIns(core().from_keys(names, bytes, keyPattern(keys), user, check.word(stray)));
  }

  /** From the reply to `BITFIELD key GET u<width> 0`. Later days are unknown. */
  static fromBitfield(
    month: string,
    reply: Reply | readonly (Reply | null)[],
    settings: DecodeOptions & { width?: number; shift?: number } = {},
  ): SignIns {
    const { width = 31, shift = 0, stray, ...rest } = check.options(settings);
    check.noMore(rest);
    // Clients reply with an array, one item for each operation.
    const field = check.digits(Array.isArray(reply) && reply.length === 1 ? reply[0] : reply);
    const [bits, first] = [check.int("width", width), check.int("shift", shift)];
    return new SignIns(
      core().from_bitfield(check.text(month), field, bits, first, check.word(stray)),
    );
  }

  /** From GETBIT replies on per-day keys. Only these days are known. */
  static fromDays(days: Pairs<Day, number | boolean>): SignIns {
    return new SignIns(core().from_days(...columns(days, check.day, check.bit)));
  }

  /** These days are signed, and every other day is known to be unsigned. */
  static fromDates(dates: Iterable<Day>): SignIns {
    return new SignIns(core().from_dates(check.list(dates).map(check.day)));
  }

  /** Reads what `toJSON` gave, before or after `JSON.parse`. */
  static fromJSON(json: SignIns | string): SignIns {
    const days = shortForm(json);
    return new SignIns(core().merge(days, days));
  }

  /** A short string, for sending to a page. */
  toJSON(): string {
    return this.#days;
  }

  toString(): string {
    return this.#days;
  }

  /** The Redis value of each month that has a sign-in. */
  toMonths(): Record<string, Bytes> {
    return outputEntries(core().to_months(this.#days));
  }

  /** The keys and values that SETBIT would have left. Not in `daybits/calendar`. */
  toKeys(keys: Keys, uid: Uid): Record<string, Bytes> {
    return outputEntries(core().to_keys(this.#days, keyPattern(keys), check.digits(uid)));
  }

  dates(): string[] {
    return core().dates(this.#days);
  }

  /** Whether the day is signed. An unknown day is an error. */
  has(date: Day): boolean {
    return this.count(date, date) === 1;
  }

  count(start: Day, end: Day): number {
    return core().count(this.#days, check.day(start), check.day(end));
  }

  firstMissed(start: Day, end: Day): string | null {
    return core().first_missed(this.#days, check.day(start), check.day(end));
  }

  /** The last `days` days as a number whose lowest bit is today; a BigInt past 2^53. */
  recent(today: Day, days: number): number | bigint {
    return core().recent(this.#days, check.day(today), check.int("days", days));
  }

  /** The days that either knows. */
  merge(other: SignIns | string): SignIns {
    return new SignIns(core().merge(this.#days, shortForm(other)));
  }

  equals(other: SignIns): boolean {
    return this.#days === shortForm(other);
  }

  /** The walk back from `today` to the first day that was missed. */
  streak(today: Day, rules?: StreakRules): Streak {
    return core().streak(this.#days, check.day(today), streakRules(rules));
  }

  /** The longest run up to `today`; the latest of equal ones. */
  longestStreak(today: Day, rules?: StreakRules): Streak {
    return core().longest_streak(this.#days, check.day(today), streakRules(rules));
  }

  /** Every run up to `today`, earliest first. */
  runs(today: Day, rules?: StreakRules): Streak[] {
    return core().runs(this.#days, check.day(today), streakRules(rules));
  }

  /** A month's calendar as plain data. */
  monthGrid(month: string, today: Day, options?: CalendarOptions): Grid {
    return core().month_grid(
      this.#days,
      check.text(month),
      check.day(today),
      calendarOptions(options),
    );
  }

  /** A year's calendar as plain data. */
  yearGrid(year: number, today: Day, options?: CalendarOptions): Grid {
    return core().year_grid(
      this.#days,
      check.int("year", year, 1, 9999),
      check.day(today),
      calendarOptions(options),
    );
  }

  /** Decides a check-in for `date`, which is today or a make-up. Nothing is changed. */
  checkIn(date: Day, today: Day, settings: CheckInOptions = {}): CheckIn {
    const { keys, makeupKeys, uid, ...options } = check.options(settings);
    const request = [
      this.#days,
      check.day(date),
      check.day(today),
      calendarOptions(options),
    ] as const;
    if ((keys ?? makeupKeys ?? uid) == null) return core().check_in(...request);
    if (keys == null || uid == null) check.refuse("type", "keys and uid go together");
    const [signs, marks] = [keyPattern(keys), check.optional(makeupKeys, keyPattern)];
    return core().check_in_to_keys(...request, signs, marks, check.digits(uid));
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return `<SignIns ${this.#days}>`;
  }
}

function columns<K, V, A, B>(
  given: Pairs<K, V>,
  key: (key: unknown) => A,
  value: (value: unknown) => B,
): [A[], B[]] {
  const entries = check.pairs(given);
  return [entries.map((entry) => key(entry[0])), entries.map((entry) => value(entry[1]))];
}
