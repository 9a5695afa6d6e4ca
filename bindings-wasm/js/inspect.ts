/** Finds the families of keys in RDB files. */

import type { Bytes } from "./bytes.ts";
import * as check from "./check.ts";
import { core } from "./core.ts";
import { type KeyOptions, KeyPattern, type Serializer } from "./keys.ts";
import { type RdbFile, readEach } from "./rdb.ts";

/** The string keys whose names differ only in ids and dates. */
export interface Family {
  pattern: string;
  /** One of its names. */
  example: Bytes;
  count: number;
  holds: "bitmap" | "hyperloglog" | "roaring" | "number" | "other";
  /** How to load it. It is `null` unless they are bitmaps with one reading, and the notes say why. */
  keys: KeyPattern<Serializer> | null;
  start: string | null;
  /** For per-user keys, the last day that anyone signed. */
  end: string | null;
  /** The bit of a per-user key's first day, if the values show it. */
  shift: number | null;
  /** How many periods in between have no key. */
  gaps: number;
  /** How many per-user values have a bit that can be no day. */
  strays: number;
  notes: string[];
  /** The guesses in `keys` that could move a date or make up a user. Show them before any figure. */
  warnings: string[];
  /** Each way to read the keys, likeliest first, if there is a warning or `keys` is `null`. */
  offers: {
    pattern: string;
    /** Those of a `KeyPattern` for that pattern. */
    options: KeyOptions<Serializer>;
    /** What you must add to those options. */
    needs: ("epoch" | "year" | "segment_size" | "event")[];
    meaning: string;
    notUsers: string[];
  }[];
  /** The ids in other families' keys that the pattern fits too, with `*` for any text. */
  notUsers: string[];
}

/** A family as the core gives it, with the options of its `KeyPattern`. */
export type FoundFamily = Omit<Family, "keys"> & { keys: KeyOptions<Serializer> | null };

/** The families of an RDB file, or of a cluster's several: those of bitmaps first, and then the larger. */
export function inspect(files: RdbFile | RdbFile[], options: { db?: number } = {}): Family[] {
  const db = check.int("db", check.options(options, "db").db ?? 0);
  const inspector = core().Inspector.start();
  try {
    readEach(files, (chunks) => inspector.add_rdb(chunks, db));
    return inspector.finish().map((family) => ({
      ...family,
      keys: family.keys && new KeyPattern(family.pattern, family.keys),
    }));
  } finally {
    inspector.free();
  }
}
