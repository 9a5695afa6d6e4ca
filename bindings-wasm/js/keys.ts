import type { Bytes } from "./bytes.ts";
import { type Day, KEY_PARTS, nameClass, type Uid } from "./check.ts";
import { core } from "./core.ts";

/** What one key holds: a user's month, year or days since an epoch, or everyone's day. */
export type Layout = "user_month" | "user_year" | "user_epoch" | "day";

/** A `KeyPattern`, or its text. */
export type Keys = KeyPattern<Serializer> | string;

/** How key names are wrapped: by Java's object serialization, or not at all. */
export type Serializer = "java" | null;

/** A key's name is text, or bytes where its pattern has a serializer. */
export type KeyName<S extends Serializer> = S extends "java" ? Bytes : string;

/** Values by their keys. Names that are bytes need a `Map`, which ioredis's `mset` takes too. */
export type KeyValues<S extends Serializer> = S extends "java"
  ? Map<Bytes, Bytes>
  : Record<string, Bytes>;

/** The options of a `KeyPattern`. */
export interface KeyOptions<S extends Serializer = null> {
  /** Added to the natural offset: 1 where the first day is bit 1, -1 where user 1 is bit 0. */
  shift?: number;
  /** The day of bit 0, for a pattern with `{uid}` and no date. */
  epoch?: Day | null;
  /** How many ids share a key, for a pattern with `{segment}`. */
  segmentSize?: number | null;
  /** The year of names that have none. */
  year?: number | null;
  /** What stands for `{event}`. Without it, the pattern is of every event. */
  event?: string | null;
  /** `"java"` for names as Spring's default `RedisTemplate` writes them. */
  serializer?: S;
  /** The ids are text or large, so a load that is given no `IdMap` makes its own. */
  mapIds?: boolean;
}

/** The arguments of SETBIT and GETBIT for one user on one day. */
export interface Slot<Name = string> {
  key: Name;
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

/** What the core finds in a pattern's text and options. */
export type PatternFields = Pick<KeyPattern<Serializer>, keyof KeyOptions | "layout" | "period">;

/** A family of keys, such as `sign:{uid}:{yyyyMM}` or `dau:{yyyy-MM-dd}`. */
export class KeyPattern<S extends Serializer = null> {
  /** The pattern's text. */
  readonly pattern: string;
  /** Added to the natural offset: 1 where the first day is bit 1. */
  readonly shift: number;
  /** The day of bit 0, for a pattern with `{uid}` and no date. */
  readonly epoch: string | null;
  /** How many ids share a key, for a pattern with `{segment}`. */
  readonly segmentSize: number | null;
  /** The year of names that have none. */
  readonly year: number | null;
  /** What stands for `{event}`. Without it, the pattern is of every event. */
  readonly event: string | null;
  /** How the names are wrapped. With one, each name that a call gives is bytes. */
  readonly serializer: S;
  /** Whether a load that is given no `IdMap` makes its own, for text or large ids. */
  readonly mapIds: boolean;
  /** What a bit is: a user for `"day"`, and otherwise one user's day. */
  readonly layout: Layout;
  /** How much time one key holds. */
  readonly period: "hour" | "day" | "week" | "month" | "year" | "endless";

  /** Reads a pattern, and refuses one that cannot work with these options. */
  constructor(pattern: string, options?: KeyOptions<S>) {
    const described = core().describe_pattern(pattern, options);
    this.pattern = pattern;
    this.shift = described.shift;
    this.epoch = described.epoch;
    this.segmentSize = described.segmentSize;
    this.year = described.year;
    this.event = described.event;
    this.serializer = described.serializer as S;
    this.mapIds = described.mapIds;
    this.layout = described.layout;
    this.period = described.period;
    Object.freeze(this);
  }

  /** The key and bit of a user's day. */
  locate(date: Day, options: Uid | { uid: Uid }): Slot<KeyName<S>> {
    return core().locate(this, date, uidOf(options)) as Slot<KeyName<S>>;
  }

  /** Reads a key's name, or gives `null` if it is not of this pattern. */
  parse(key: string | Uint8Array): ParsedKey | null {
    return core().parse_key(this, key);
  }

  /** The keys that hold the days from `start` to `end`. */
  keys(start: Day, end: Day, options?: Uid | { uid?: Uid }): KeyName<S>[] {
    return core().keys_between(this, start, end, uidOf(options)) as KeyName<S>[];
  }

  /** A glob for SCAN MATCH. It may match other keys too, so `parse` what it finds. */
  scanPattern(): string {
    return core().scan_pattern(this);
  }

  /** The day at whose start the key for `date` may expire; the same for every write. */
  expires(date: Day, retentionDays: number): string {
    return core().expires(this, date, retentionDays);
  }

  /** Redis's memory for this layout. Pass `whole` if values come by SET, not SETBIT. */
  estimateMemory(
    users: number,
    days: number,
    options?: { ttl?: boolean; whole?: boolean },
  ): MemoryEstimate {
    return core().estimate_memory(this, users, days, options);
  }

  /** @internal */
  get [KEY_PARTS](): [string, KeyOptions<S>] {
    const { shift, epoch, segmentSize, year, event, serializer, mapIds } = this;
    return [this.pattern, { shift, epoch, segmentSize, year, event, serializer, mapIds }];
  }
}

function uidOf(options?: Uid | { uid?: Uid }): Uid | undefined {
  return typeof options === "object" ? options?.uid : options;
}

nameClass(KeyPattern, "KeyPattern");
