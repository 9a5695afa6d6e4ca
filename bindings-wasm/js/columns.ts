/** Ids and offsets in bulk, made into columns of one type. */

import type { Uid } from "./check.ts";
import * as check from "./check.ts";
import { core } from "./core.ts";

/** Users' own ids: numbers where all are exact, BigInts where one is past 2^53, or text. */
export type Uids = Float64Array | BigInt64Array | BigUint64Array | string[];

export function offsetArray(offsets: Iterable<number | bigint>): Uint32Array {
  if (offsets instanceof Uint32Array) return offsets;
  return new Uint32Array(check.list(offsets).map((offset) => check.int("an offset", offset)));
}

/** An integer id of up to 64 bits, signed or not. */
export function integer(uid: number | bigint): bigint {
  if (typeof uid === "string") check.wrongType(uid, "a number or a BigInt");
  const number = BigInt(check.digits(uid));
  if (BigInt.asIntN(64, number) !== number) core().check_storable(number);
  return number;
}

export function uidColumn(uids: Iterable<Uid>): Uids {
  if (uids instanceof BigInt64Array || uids instanceof BigUint64Array) return uids;
  const given = check.list(uids);
  if (given.every(Number.isSafeInteger)) return new Float64Array(given as number[]);
  if (given.some((uid) => typeof uid === "string")) return given.map(check.digits);
  const wide = (given as (number | bigint)[]).map(integer);
  if (wide.every((uid) => uid < 2n ** 63n)) return new BigInt64Array(wide);
  if (wide.every((uid) => uid >= 0)) return new BigUint64Array(wide);
  return check.refuse("mismatch", "integer ids are all signed or all unsigned 64-bit integers");
}
