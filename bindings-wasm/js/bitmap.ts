import {
  ByteStore,
  type Bytes,
  type IdSpace,
  output,
  SPACE,
  spaceOf,
  type UsersParts,
  type Value,
  VIEW,
  view,
} from "./bytes.ts";
import * as check from "./check.ts";
import { offsetArray } from "./columns.ts";
import { core } from "./core.ts";
import { warn } from "./warn.ts";

/** Whether a range's ends count bytes or bits. */
export type Unit = "byte" | "bit";
/** An operation of BITOP. */
export type BitOp = "and" | "or" | "xor" | "not" | "diff" | "diff1" | "andor" | "one";

/** The options of a call that can lengthen a bitmap. */
export interface GrowOptions {
  /** Refuse a write past this offset, so that one stray id cannot allocate 512 MiB. */
  maxOffset?: number;
}

export function guard(settings: GrowOptions = {}): number {
  const { maxOffset = check.MAX_U32 } = check.options(settings, "maxOffset");
  return check.int("maxOffset", maxOffset);
}

/** A range index: any signed 64-bit integer. */
function index(value: number | bigint): bigint {
  if (typeof value === "bigint" && BigInt.asIntN(64, value) === value) return value;
  return BigInt(check.safeInteger("an index", value));
}

/** Wraps bytes that nothing else refers to, with no copy. */
export let adopt: (bytes: Uint8Array, space?: IdSpace) => Bitmap;

/**
 * A Redis string, seen as bits. Bit 0 is the top bit of byte 0; an empty one is a missing key.
 * One that an `Activity` gave remembers whose offsets it holds, and so can meet any other.
 *
 * Its bytes and its JSON form forget the users. Where an `IdMap` or a shift makes offsets differ
 * from ids, reading it by offset warns on the console, once for each `Bitmap`. Call `uids` on the
 * activity for the ids.
 *
 * In Node, bytes come out as a `Buffer`, because ioredis and node-redis both mangle a plain
 * `Uint8Array`.
 */
export class Bitmap {
  readonly #store = new ByteStore();
  #space: IdSpace | undefined;
  #hasWarned = false;

  static {
    adopt = (bytes, space) => {
      const bitmap = new Bitmap();
      bitmap.#store.view = bytes;
      bitmap.#space = space;
      return bitmap;
    };
  }

  /** Copies the bytes of a Redis value. */
  constructor(value: Value = null) {
    this.#store.view = view(value).slice();
    this.#space = spaceOf(value);
  }

  /** The value that SETBIT at each offset would leave, ready for one SET. */
  static fromOffsets(offsets: Iterable<number | bigint>, options?: GrowOptions): Bitmap {
    return adopt(core().from_offsets(offsetArray(offsets), guard(options)));
  }

  /** Reads hex in either case, such as `E01C`, `e0 1c` or `0xe0, 0x1c`. */
  static fromHex(text: string): Bitmap {
    return adopt(core().from_hex(check.text(text)));
  }

  /** Reads base64, standard or URL-safe, with or without padding. */
  static fromBase64(text: string): Bitmap {
    return adopt(core().from_base64(check.text(text)));
  }

  /** Reads a value as redis-cli prints it in a terminal. */
  static fromCli(text: string): Bitmap {
    return adopt(core().from_cli(check.text(text)));
  }

  /** Reads the output of `redis-cli GET key > file`, which ends in an added newline. */
  static fromCliRaw(piped: Value): Bitmap {
    return adopt(core().from_cli_raw(view(piped)));
  }

  /** Reads the reply to DUMP, which must be of a string key. */
  static fromDump(payload: Value): Bitmap {
    return payload === null ? new Bitmap() : adopt(core().from_dump(view(payload)));
  }

  /** Reads a Roaring bitmap in the portable 32-bit format. */
  static fromRoaring(portable: Value): Bitmap {
    return portable === null ? new Bitmap() : adopt(core().from_roaring(view(portable)));
  }

  /** For the calls that take or give an offset, which a caller may think is a user's id. */
  #warnUnlessIds(): void {
    if (this.#space === undefined || this.#hasWarned) return;
    this.#hasWarned = true;
    warn(core().warning_about_offsets(this));
  }

  /** The set offsets as a Roaring bitmap, in the portable 32-bit format. */
  toRoaring(): Bytes {
    this.#warnUnlessIds();
    return output(core().to_roaring(this.#store.view));
  }

  /** A copy of the Redis value. */
  toBytes(): Bytes {
    return output(this.#store.view.slice());
  }

  /** The bytes in lower-case hex. */
  toHex(): string {
    return core().to_hex(this.#store.view);
  }

  /** The bytes in standard, padded base64. */
  toBase64(): string {
    return core().to_base64(this.#store.view);
  }

  /** The bytes as redis-cli shows them, quotes included. */
  toCli(): string {
    return core().to_cli(this.#store.view);
  }

  /** A payload for RESTORE. */
  toDump(): Bytes {
    return output(core().to_dump(this.#store.view));
  }

  /** Base64, which `fromBase64` reads. */
  toJSON(): string {
    return this.toBase64();
  }

  /** GETBIT. Bits past the end are clear. */
  getbit(offset: number): number {
    this.#warnUnlessIds();
    return core().getbit(this.#store.view, check.int("offset", offset));
  }

  /** SETBIT: returns the old bit. */
  setbit(offset: number, bit: number | boolean, options?: GrowOptions): number {
    this.#warnUnlessIds();
    return core().setbit(this.#store, check.int("offset", offset), check.bit(bit), guard(options));
  }

  /** BITCOUNT, of the whole value or of a range that includes both ends. */
  bitcount(start?: number | bigint, end?: number | bigint, unit?: Unit): number {
    const from = check.optional(start, index);
    const to = check.optional(end, index);
    return core().bitcount(this.#store.view, from, to, check.word(unit));
  }

  /** BITPOS: the offset of the first such bit, or -1. */
  bitpos(
    bit: number | boolean,
    start: number | bigint = 0,
    end?: number | bigint,
    unit?: Unit,
  ): number {
    this.#warnUnlessIds();
    const from = index(start);
    const to = check.optional(end, index);
    return core().bitpos(this.#store.view, check.bit(bit), from, to, check.word(unit));
  }

  /** BITFIELD, given the words after the key. A reply past 2^53 is a BigInt, and nil is `null`. */
  bitfield(command: string, options?: GrowOptions): (number | bigint | null)[] {
    return core().bitfield(this.#store, check.text(command), guard(options));
  }

  /** GETRANGE: the bytes from `start` to `end`, both included. */
  getrange(start: number | bigint, end: number | bigint): Bytes {
    return output(core().getrange(this.#store.view, index(start), index(end)).slice());
  }

  /** SETRANGE: overwrites from byte `start`, and returns the new length. */
  setrange(start: number, value: Value, options?: GrowOptions): number {
    // The core copies block by block, so a bitmap written over itself must be copied first.
    const bytes = value === this ? this.toBytes() : view(value);
    return core().setrange(this.#store, check.size("start", start), bytes, guard(options));
  }

  /** APPEND: returns the new length. */
  append(value: Value, options?: GrowOptions): number {
    return this.setrange(this.strlen(), value, options);
  }

  /** STRLEN: the length in bytes. */
  strlen(): number {
    return this.#store.view.length;
  }

  /** The offsets of set bits, rising from `start`. */
  offsets(start = 0, limit = Number.MAX_SAFE_INTEGER): Uint32Array {
    this.#warnUnlessIds();
    const bytes = this.#store.view;
    const first = check.int("start", start);
    const offsets = new Uint32Array(core().page_len(bytes, first, check.size("limit", limit)));
    core().fill_offsets(bytes, first, offsets);
    return offsets;
  }

  /** The highest set offsets, falling. A stray id that inflated a key is the first. */
  highestOffsets(count = 10): number[] {
    this.#warnUnlessIds();
    return core().highest_offsets(this.#store.view, check.int("count", count));
  }

  /** The share of the value's bits that are set. */
  density(): number {
    return core().density(this.#store.view);
  }

  /** The offsets below `users` that are clear. */
  complement(users: number, options?: GrowOptions): Bitmap {
    const absent = new Bitmap();
    core().complement(this.#store.view, check.size("users", users), guard(options), absent.#store);
    absent.#space = this.#space;
    return absent;
  }

  /** A new bitmap of the bits that are set in both. */
  and(other: Value): Bitmap {
    return bitop("and", this, other);
  }

  /** A new bitmap of the bits that are set in either. */
  or(other: Value): Bitmap {
    return bitop("or", this, other);
  }

  /** A new bitmap of the bits that are set in exactly one of the two. */
  xor(other: Value): Bitmap {
    return bitop("xor", this, other);
  }

  /** A new bitmap of the bits that are set in this one, and clear in `other`. */
  diff(other: Value): Bitmap {
    return bitop("diff", this, other);
  }

  /** Whether the bytes are the same, trailing zeros included; or, from unlike activities, the users. */
  equals(other: Value): boolean {
    if (needAligning([this, other])) return core().equal_users(this, other);
    return core().equal(this.#store.view, view(other));
  }

  /** A short description, for logs. */
  toString(): string {
    return core().describe_bitmap(this.#store.view);
  }

  /** @internal */
  get [SPACE](): IdSpace | undefined {
    return this.#space;
  }

  /** @internal */
  get [VIEW](): Uint8Array {
    return this.#store.view;
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.toString();
  }
}

/** Bitmaps that plainly share their offsets stay on the JavaScript heap. The core judges the rest. */
function needAligning(sources: Value[]): boolean {
  return new Set(sources.map(spaceOf).filter((space) => space !== undefined)).size > 1;
}

/** Wraps the bytes and the id space that the core gave. */
export function adoptUsers([bytes, space]: UsersParts): Bitmap {
  return adopt(bytes, space);
}

/** BITOP. Sources are padded with zeros to the longest. */
export function bitop(op: BitOp, ...sources: Value[]): Bitmap {
  if (needAligning(sources)) return adoptUsers(core().bitop_users(check.text(op), sources));
  const result = new ByteStore();
  core().bitop(check.text(op), sources.map(view), result);
  return adopt(
    result.view,
    sources.map(spaceOf).find((space) => space !== undefined),
  );
}

/** The number of bits that `bitop` would set, without building the result. */
export function bitopCount(op: BitOp, ...sources: Value[]): number {
  if (needAligning(sources)) return core().bitop_count_users(check.text(op), sources);
  return core().bitop_count(check.text(op), sources.map(view));
}

check.nameClass(Bitmap, "Bitmap");
