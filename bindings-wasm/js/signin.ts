/** One user's days. */

import type { Bytes, Value } from "./bytes.ts";
import { type Day, nameClass, type Pairs, refuse, shortForm, type Uid } from "./check.ts";
import { core } from "./core.ts";
import type { KeyPattern, Keys, KeyValues, Serializer } from "./keys.ts";
import type { CheckIn, GoalStreak, Grid, Streak } from "./results.ts";

/** The unsigned days that a streak steps over. */
export interface StreakRules {
  /** An unsigned today does not end the streak yet. */
  grace?: boolean;
  /** Weekdays that need no sign-in, such as `["sat", "sun"]`. */
  restDays?: Iterable<string>;
  /** Dates that need no sign-in. */
  frozen?: Iterable<Day>;
  /** Up to this many missed days in a row end no streak. */
  forgive?: number;
  /** Each so-manyth day of a run earns a freeze, which a missed day spends. */
  freezeEvery?: number;
  /** How many freezes can be held. */
  maxFreezes?: number;
  /** A run ends with its week or month. */
  reset?: "week" | "month";
  /** A campaign's first and last days. No other day counts. */
  starts?: Day;
  ends?: Day;
  /** The first day of a week, and the first column of a grid; Monday unless told. */
  weekStart?: string;
}

/** Numbers of days, or a mapping from each to its points. */
export type Targets = Iterable<number> | Record<number, number> | Map<number, number>;

/** How a product's calendar works. By default there are no make-up days and no rewards. */
export interface ProductRules extends StreakRules {
  /** How many days back a make-up may go. */
  makeupDays?: number;
  /** How many days of one month may be made up. */
  makeupsPerMonth?: number;
  /** A make-up that no quota covers costs a card. */
  makeupCards?: boolean;
  /** A reward at every multiple of this length. */
  rewardEvery?: number;
  /** A reward at each of these lengths. */
  milestones?: Targets;
  /** Each milestone is granted once in a user's life, and not once in each run. */
  milestonesOnce?: boolean;
  /** A reward when a month's signed days reach each of these. */
  monthTotals?: Targets;
  /** What a run's first day pays, and its second, and so on. */
  points?: Iterable<number>;
  /** After the last of those, the table repeats, unless told to hold its last entry. */
  pointsEnd?: "repeat" | "hold";
}

/** The rules, and what else is known of the user. */
export interface CalendarOptions extends ProductRules {
  /** The user's second bitmap, which marks the days that were made up. */
  madeUp?: SignIns | string;
  /** The user's own days that need no sign-in. */
  excused?: SignIns | string;
  /** How many make-up cards they hold. */
  cards?: number;
  /** How many freezes a server holds for them. If it is given, none is worked out from the days. */
  freezes?: number;
}

/** Without `keys`, a write names its month. */
export interface CheckInOptions extends CalendarOptions {
  keys?: Keys;
  makeupKeys?: Keys;
  uid?: Uid;
}

/** The options of reading days from bytes. */
export interface DecodeOptions {
  /** What to do with a set bit that can be no real day, such as 30 February. */
  stray?: "error" | "ignore";
}

type Reply = number | bigint | string;

/** The days on which one user signed in, and the days that are known at all. */
export class SignIns {
  readonly #days: string;

  private constructor(days: string) {
    this.#days = days ?? refuse("type", "make SignIns with fromMonths or another from method");
  }

  /** From values by month, such as `{ "2026-05": bytes }`. `null` is a month with no sign-in. */
  static fromMonths(
    months: Pairs<string, Value>,
    options?: DecodeOptions & { shift?: number },
  ): SignIns {
    return new SignIns(core().from_months(months, options));
  }

  /** From one user's keys and values, in any layout. Per-day keys need the `uid`. Not in `daybits/calendar`. */
  static fromKeys(
    values: Pairs<string | Uint8Array, Value>,
    keys: Keys,
    options?: DecodeOptions & { uid?: Uid },
  ): SignIns {
    return new SignIns(core().from_keys(values, keys, options));
  }

  /** From the reply to `BITFIELD key GET u<width> 0`. Later days are unknown. */
  static fromBitfield(
    month: string,
    reply: Reply | readonly (Reply | null)[],
    options?: DecodeOptions & { width?: number; shift?: number },
  ): SignIns {
    // Clients reply with an array, one item for each operation.
    const field = Array.isArray(reply) && reply.length === 1 ? reply[0] : reply;
    return new SignIns(core().from_bitfield(month, field, options));
  }

  /** From GETBIT replies on per-day keys. Only these days are known. */
  static fromDays(days: Pairs<Day, number | boolean>): SignIns {
    return new SignIns(core().from_days(days));
  }

  /** These days are signed, and every other day is known to be unsigned. */
  static fromDates(dates: Iterable<Day>): SignIns {
    return new SignIns(core().from_dates(dates));
  }

  /** Reads what `toJSON` gave, before or after `JSON.parse`. */
  static fromJSON(json: SignIns | string): SignIns {
    return new SignIns(core().from_json(json));
  }

  /** A short string, for sending to a page. */
  toJSON(): string {
    return this.#days;
  }

  /** The same text as the JSON form. */
  toString(): string {
    return this.#days;
  }

  /** The Redis value of each month that has a sign-in. */
  toMonths(): Record<string, Bytes> {
    return core().to_months(this.#days);
  }

  /** The keys and values that SETBIT would have left. Not in `daybits/calendar`. */
  toKeys<S extends Serializer = null>(keys: KeyPattern<S> | string, uid: Uid): KeyValues<S> {
    return core().to_keys(this.#days, keys, uid) as KeyValues<S>;
  }

  /** The signed days, in order. */
  dates(): string[] {
    return core().dates(this.#days);
  }

  /** Whether the day is signed. An unknown day is an error. */
  has(date: Day): boolean {
    return this.count(date, date) === 1;
  }

  /** How many days from `start` to `end` are signed. All of them must be known. */
  count(start: Day, end: Day): number {
    return core().count_days(this.#days, start, end);
  }

  /** The first unsigned day from `start` to `end`. The days up to it must be known. */
  firstMissed(start: Day, end: Day): string | null {
    return core().first_missed(this.#days, start, end);
  }

  /** The last `days` days as a number whose lowest bit is today; a BigInt past 2^53. */
  recent(today: Day, days: number): number | bigint {
    return core().recent(this.#days, today, days);
  }

  /** The days that either knows. */
  merge(other: SignIns | string): SignIns {
    return new SignIns(core().merge(this.#days, other));
  }

  /** Whether both know the same days, and have the same ones signed. */
  equals(other: SignIns): boolean {
    return this.#days === shortForm(other);
  }

  /** The run that is alive on `today`. */
  streak(today: Day, rules?: StreakRules): Streak {
    return core().streak(this.#days, today, rules);
  }

  /** The longest run up to `today`; the latest of equal ones. It is `truncated` while any earlier day is unknown. */
  longestStreak(today: Day, rules?: StreakRules): Streak {
    return core().longest_streak(this.#days, today, rules);
  }

  /** Every run up to `today`, earliest first. */
  runs(today: Day, rules?: StreakRules): Streak[] {
    return core().runs(this.#days, today, rules);
  }

  /** A month's calendar as plain data. */
  monthGrid(month: string, today: Day, options?: CalendarOptions): Grid {
    return core().month_grid(this.#days, month, today, options);
  }

  /** A year's calendar as plain data. */
  yearGrid(year: number, today: Day, options?: CalendarOptions): Grid {
    return core().year_grid(this.#days, year, today, options);
  }

  /** The calendar of the days from `start` to `end`, as plain data. */
  rangeGrid(start: Day, end: Day, today: Day, options?: CalendarOptions): Grid {
    return core().range_grid(this.#days, start, end, today, options);
  }

  /**
   * How many weeks or months in a row have at least `days` signed days. Days outside the campaign
   * do not count. A period that `frozen` days or the campaign leave too short is stepped over.
   */
  goalStreak(
    today: Day,
    goal: { days: number; period?: "week" | "month" } & Pick<
      StreakRules,
      "weekStart" | "frozen" | "starts" | "ends"
    >,
  ): GoalStreak {
    return core().goal_streak(this.#days, today, goal);
  }

  /** Decides a check-in for `date`, which is today or a make-up. Nothing is changed. */
  checkIn(date: Day, today: Day, options?: CheckInOptions): CheckIn {
    return core().check_in(this.#days, date, today, options);
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return `<SignIns ${this.#days}>`;
  }
}

nameClass(SignIns, "SignIns");
