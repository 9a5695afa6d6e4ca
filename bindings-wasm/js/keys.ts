import { type Day, KEY_PARTS, nameClass, type Uid } from "./check.ts";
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

  constructor(pattern: string, options?: KeyOptions) {
    const described = core().describe_pattern(pattern, options);
    this.pattern = pattern;
    this.shift = described.shift;
    this.epoch = described.epoch;
    this.segmentSize = described.segmentSize;
    this.layout = described.layout;
    Object.freeze(this);
  }

  /** The key and bit of a user's day. */
  locate(date: Day, options: Uid | { uid: Uid }): Slot {
    return core().ask_pattern("locate", [this, date, uidOf(options)], null);
  }

  /** Reads a key's name, or gives `null` if it is not of this pattern. */
  parse(key: string | Uint8Array): ParsedKey | null {
    return core().ask_pattern("parse", [this, key], null);
  }

  /** The keys that hold the days from `start` to `end`. */
  keys(start: Day, end: Day, options?: Uid | { uid?: Uid }): string[] {
    return core().ask_pattern("keys", [this, start, end], { uid: uidOf(options) });
  }

  /** A glob for SCAN MATCH. It may match other keys too, so `parse` what it finds. */
  scanPattern(): string {
    return core().ask_pattern("scan_pattern", [this], null);
  }

  /** The day at whose start the key for `date` may expire; the same for every write. */
  expires(date: Day, retentionDays: number): string {
    return core().ask_pattern("expires", [this, date, retentionDays], null);
  }

  /** Redis's memory for this layout. Pass `whole` if values come by SET, not SETBIT. */
  estimateMemory(
    users: number,
    days: number,
    options?: { ttl?: boolean; whole?: boolean },
  ): MemoryEstimate {
    return core().ask_pattern("estimate_memory", [this, users, days], options);
  }

  /** @internal */
  get [KEY_PARTS](): [string, KeyOptions] {
    return [this.pattern, { shift: this.shift, epoch: this.epoch, segmentSize: this.segmentSize }];
  }
}

function uidOf(options?: Uid | { uid?: Uid }): Uid | undefined {
  return typeof options === "object" ? options?.uid : options;
}

nameClass(KeyPattern, "KeyPattern");
