/** Many keys and values in one buffer, so that they cross to or from wasm in one call. */

import { type Bytes, output, utf8, type Value, view } from "./bytes.ts";
import { wellFormed } from "./check.ts";

const BATCH_BYTES = 1 << 16;
/** Each entry starts with its key's length and its value's, in four bytes each. */
const HEADER = 8;
/** In place of a value's length. */
const ABSENT = 2 ** 32 - 1;
const MOST_BYTES_PER_LETTER = 3;

/** Gathers entries, and hands over each batch. `send` must not keep it. */
export class Packer {
  readonly #bytes = new Uint8Array(BATCH_BYTES);
  readonly #numbers = new DataView(this.#bytes.buffer);
  #used = 0;

  constructor(readonly send: (batch: Uint8Array) => void) {}

  /** False for an entry that is too large, and so is best sent alone. */
  add(key: string | Uint8Array, given: Value): boolean {
    const value = given === null || given instanceof Uint8Array ? given : view(given);
    const name = typeof key === "string" ? key : view(key ?? undefined);
    const most = HEADER + name.length * MOST_BYTES_PER_LETTER + (value?.length ?? 0);
    if (this.#used + most > BATCH_BYTES) this.flush();
    if (most > BATCH_BYTES) return false;

    const start = this.#used + HEADER;
    const length = this.#writeKey(name, start);
    if (value) this.#bytes.set(value, start + length);
    this.#numbers.setUint32(this.#used, length, true);
    this.#numbers.setUint32(this.#used + 4, value?.length ?? ABSENT, true);
    this.#used = start + length + (value?.length ?? 0);
    return true;
  }

  /** Nearly every key is ASCII, and a call to an encoder would take longer than the whole entry. */
  #writeKey(key: string | Uint8Array, start: number): number {
    if (typeof key !== "string") {
      this.#bytes.set(key, start);
      return key.length;
    }
    for (let at = 0; at < key.length; at++) {
      const code = key.charCodeAt(at);
      if (code > 0x7f) return this.#writeKey(utf8(wellFormed(key)), start);
      this.#bytes[start + at] = code;
    }
    return key.length;
  }

  flush(): void {
    const used = this.#used;
    this.#used = 0;
    this.send(this.#bytes.subarray(0, used));
  }
}

/** Keys as one text and values as one buffer, with where each key and each value ends. */
export type PackedValues = [keys: string, values: Uint8Array, ends: Uint32Array];

export function unpack(batches: PackedValues[]): Record<string, Bytes> {
  // With no prototype yet, even the key `__proto__` becomes a plain property.
  const all: Record<string, Bytes> = Object.create(null);
  for (const [keys, packed, ends] of batches) {
    const values = output(packed);
    for (let at = 0; at < ends.length; at += 2) {
      const key = keys.slice(ends[at - 2] ?? 0, ends[at]);
      all[key] = values.subarray(ends[at - 1] ?? 0, ends[at + 1]) as Bytes;
    }
  }
  return Object.setPrototypeOf(all, Object.prototype);
}
