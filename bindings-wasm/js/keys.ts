import { utf8 } from "./bytes.ts";
import type { Day, Uid } from "./check.ts";
import * as check from "./check.ts";
import { core } from "./core.ts";

export type Layout = "user_month" | "user_year" | "user_epoch" | "day";

/** A `KeyPattern`, or its text. */
export type Keys = KeyPattern | string;

export interface KeyOptions {
  /** Added to the natural offset: 1 where the first day is bit 1, -1 where user 1 is bit 0. */
  shift?: number;
  /** The day of bit 0, for a pattern with `{uid}` and no date. */
  epoch?: Day | null;
  /** How many ids share a key, for a pattern with `{segment}`. */
  segmentSize?: number | null;
}

/** The arguments of SETBIT and GETBIT for one user on one day. */
export interface Slot {
  key: string;
  offset: number;
}

/** What a key's name says: whose it is, and the days that it holds. */
export interface ParsedKey {
  uid: string | null;
  segment: number | bigint | null;
  start: string;
  end: string;
}

/** A layout's keys, the sum of their lengths, and what they add to Redis's `used_memory`. */
export interface MemoryEstimate {
  keys: number;
  valueBytes: number;
  bytes: number;
}

/** A family of keys, such as `sign:{uid}:{yyyyMM}` or `dau:{yyyy-MM-dd}`. */
export class KeyPattern {
  readonly pattern: string;
  readonly shift: number;
  readonly epoch: string | null;
  readonly segmentSize: number | null;
  readonly layout: Layout;

  constructor(pattern: string, settings: KeyOptions = {}) {
    const { shift = 0, epoch, segmentSize, ...rest } = check.options(settings);
    check.noMore(rest);
    this.pattern = check.text(pattern);
    this.shift = check.int("shift", shift, Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
    this.epoch = check.optional(epoch, check.day) ?? null;
    this.segmentSize = check.optional(segmentSize, (ids) => check.size("segmentSize", ids)) ?? null;
    this.layout = core().layout(this);
    Object.freeze(this);
  }

  /** The key and bit of a user's day. */
  locate(date: Day, options: Uid | { uid: Uid }): Slot {
    return core().locate(this, check.day(date), check.digits(uidOf(options)));
  }

  /** Reads a key's name, or gives `null` if it is not of this pattern. */
  parse(key: string | Uint8Array): ParsedKey | null {
    return core().parse_key(this, utf8(key));
  }

  /** The keys that hold the days from `start` to `end`. */
  keys(start: Day, end: Day, options?: Uid | { uid?: Uid }): string[] {
    const uid = check.optional(uidOf(options), check.digits);
    return core().list_keys(this, check.day(start), check.day(end), uid);
  }

  /** A glob for SCAN MATCH. It may match other keys too, so `parse` what it finds. */
  scanPattern(): string {
    return core().scan_pattern(this);
  }

  /** The day at whose start the key for `date` may expire; the same for every write. */
  expires(date: Day, retentionDays: number): string {
    return core().expires(this, check.day(date), check.int("retentionDays", retentionDays));
  }

  /** Redis's memory for this layout. Pass `whole` if values come by SET, not SETBIT. */
  estimateMemory(
    users: number,
    days: number,
    settings: { ttl?: boolean; whole?: boolean } = {},
  ): MemoryEstimate {
    const { ttl = false, whole = false, ...rest } = check.options(settings);
    check.noMore(rest);
    return core().estimate_memory(
      this,
      check.size("users", users),
      check.int("days", days),
      check.bit(ttl),
      check.bit(whole),
    );
  }
}

function uidOf(options?: Uid | { uid?: Uid }): Uid | undefined {
  return typeof options === "object" ? options?.uid : options;
}

/** Set by the build. The calendar entry leaves key patterns out, as they would add a quarter to it. */
declare const HAS_KEYS: boolean;

export function keyPattern(keys: Keys): KeyPattern {
  if (HAS_KEYS) return keys instanceof KeyPattern ? keys : new KeyPattern(keys);
  else return check.refuse("invalid", 'to use key patterns, import SignIns from "daybits"');
}
