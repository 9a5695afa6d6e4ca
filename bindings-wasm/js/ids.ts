import { type Bytes, output, type Value, view } from "./bytes.ts";
import type { Pairs, Uid } from "./check.ts";
import * as check from "./check.ts";
import { integer, offsetArray, type Uids, uidColumn } from "./columns.ts";
import { core } from "./core.ts";
import { attach, Handle, pointer, wrap } from "./handle.ts";

const inner = (ids: IdMap) => pointer(ids, core().IdMap);

/**
 * Gives users' own ids dense offsets, which are never reassigned.
 *
 * Give an id past 2^53 as a BigInt or a string. Integer ids come back as numbers, or as BigInts
 * once one of them is past 2^53. Half of a surrogate pair in an id is refused.
 */
export class IdMap extends Handle {
  /** An empty map. */
  constructor(...none: []) {
    super();
    if (none.length) check.refuse("type", "an IdMap starts empty: use internAll or fromPairs");
    attach(this, core().IdMap.empty());
  }

  /** Adopts a mapping of ids to offsets, such as an HGETALL reply. */
  static fromPairs(pairs: Pairs<Uid, number | string | Uint8Array>): IdMap {
    const entries = check.pairs(pairs);
    const offsets = entries.map(([, offset]) =>
      /^\d+$/.test(`${offset}`) ? Number(offset) : (offset as number),
    );
    return wrap(
      IdMap,
      core().IdMap.from_pairs(uidColumn(entries.map(([uid]) => uid)), offsetArray(offsets)),
    );
  }

  /** Reads what `save` gave. */
  static load(saved: Value): IdMap {
    return wrap(IdMap, core().IdMap.load(view(saved)));
  }

  /** A versioned, checksummed form. */
  save(): Bytes {
    return output(inner(this).save());
  }

  /** How many ids it holds. */
  get size(): number {
    return inner(this).size();
  }

  /** The id's offset, which is the next free one if the id is new. */
  intern(uid: Uid): number {
    return inner(this).intern(uid);
  }

  /** Interns every id, or none if one is refused, and returns their offsets. */
  internAll(uids: Iterable<Uid>): Uint32Array {
    return inner(this).intern_all(uidColumn(uids));
  }

  /** Whether the id has an offset. */
  has(uid: Uid): boolean {
    return this.offset(uid) !== null;
  }

  /** The id's offset, or `null` if it has none. */
  offset(uid: Uid): number | null {
    return inner(this).offset(check.digits(uid)) ?? null;
  }

  /** Each id's offset, or -1 for an id that has none. */
  offsets(uids: Iterable<Uid>): Int32Array {
    const column = uidColumn(uids);
    const offsets = new Int32Array(column.length);
    inner(this).offsets(column, offsets);
    return offsets;
  }

  /** The id at an offset; a BigInt past 2^53. */
  uid(offset: number): Uid | null {
    return inner(this).uid(check.int("offset", offset));
  }

  /** The ids at these offsets, all of which must have one. */
  uids(offsets: Iterable<number>): Uids {
    return inner(this).uids(offsetArray(offsets));
  }
}

function unsigned(uid: number | bigint): bigint {
  return integer(uid) < 0 ? check.refuse("range", `${uid} is negative`) : integer(uid);
}

/** The segment that holds an id, and its offset there. */
export function splitId(
  uid: number | bigint,
  segmentSize: number,
): [segment: number | bigint, offset: number] {
  return core().split_id(unsigned(uid), check.size("segmentSize", segmentSize));
}

/** The inverse of `splitId`; a BigInt past 2^53. */
export function joinId(
  segment: number | bigint,
  offset: number,
  segmentSize: number,
): number | bigint {
  return core().join_id(
    unsigned(segment),
    check.int("offset", offset),
    check.size("segmentSize", segmentSize),
  );
}

/**
 * Java's `Math.abs(murmur3_128(text).asInt())`, for keys already written that way.
 * Each key costs about 256 MiB, and about 23,000 of 10 million users are lost to collisions.
 */
export function hashOffset(text: string): number {
  return core().hash_offset(check.wellFormed(check.text(text)));
}

/** How many of `users` are expected to share another's `hashOffset`. */
export function hashCollisions(users: number): number {
  return core().hash_collisions(check.size("users", users));
}

check.nameClass(IdMap, "IdMap");
