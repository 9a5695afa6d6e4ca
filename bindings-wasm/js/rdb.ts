import { type Bytes, output, view } from "./bytes.ts";
import * as check from "./check.ts";
import { core } from "./core.ts";

/** An RDB file: its bytes, or its chunks in order from a generator, so that it need not fit in memory. */
export type RdbFile = Uint8Array | ArrayBuffer | IterableIterator<Uint8Array>;

/** Hands a file to the core piece by piece. */
export class Chunks {
  readonly #later: Iterator<unknown>;
  #rest: Uint8Array = new Uint8Array();
  #thrown: [unknown] | undefined;

  constructor(file: RdbFile) {
    if (typeof file === "string" || Symbol.asyncIterator in Object(file))
      check.wrongType(
        file,
        "bytes, as from readFileSync, or a generator of chunks that is not async",
      );
    this.#later = "next" in Object(file) ? (file as Iterator<unknown>) : [view(file)].values();
  }

  take(most: number): Uint8Array {
    try {
      while (this.#rest.length === 0) {
        const next = this.#later.next();

        if (next.done) break;
        this.#rest = view(next.value);
      }
    } catch (thrown) {
      this.#thrown = [thrown];
      throw thrown;
    }
    const part = this.#rest.subarray(0, most);
    this.#rest = this.#rest.subarray(most);
    return part;
  }

  /** Runs a call that reads, and throws what the caller's iterator threw in place of the core's error. */
  during<T>(read: () => T): T {
    try {
      return read();
    } catch (failure) {
      throw this.#thrown ? this.#thrown[0] : failure;
    }
  }

  close(): void {
    this.#later.return?.();
  }
}

export function readEach(files: RdbFile | RdbFile[], read: (chunks: Chunks) => void): void {
  for (const file of Array.isArray(files) ? files : [files]) {
    const chunks = new Chunks(file);
    try {
      chunks.during(() => read(chunks));
    } finally {
      chunks.close();
    }
  }
}

/** Yields the key and value of every string in an RDB file. The checksum is checked last. */
export function* readRdb(
  file: RdbFile,
  settings: { db?: number } = {},
): Generator<[key: Bytes, value: Bytes], void> {
  const { db = 0 } = check.options(settings, "db");
  const chunks = new Chunks(file);
  let strings: { free(): void } | undefined;
  try {
    const opened = chunks.during(() => core().RdbStrings.open(chunks, check.int("db", db)));
    strings = opened;
    for (;;) {
      const pair = chunks.during(() => opened.next_pair());
      if (pair === null) return;
      yield [output(pair[0]), output(pair[1])];
    }
  } finally {
    strings?.free();
    chunks.close();
  }
}
