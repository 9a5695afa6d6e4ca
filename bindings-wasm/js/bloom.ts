import { type Bytes, output, type Value, view } from "./bytes.ts";
import * as check from "./check.ts";
import { core } from "./core.ts";
import { attach, Handle, pointer, wrap } from "./handle.ts";

/** The shape of a Bloom filter. */
export interface BloomSize {
  bits: number;
  hashes: number;
}

function rate(value: unknown): number {
  return typeof value === "number" ? value : check.wrongType(value, "a number as the error rate");
}

/** The bits and hashes at which `capacity` items give false positives at `errorRate`. */
export function bloomSize(
  capacity: number,
  errorRate: number,
  settings: { rounding?: "ceil" | "truncate" | "guava" } = {},
): BloomSize {
  const { rounding } = check.options(settings, "rounding");
  return core().bloom_size(check.size("capacity", capacity), rate(errorRate), check.word(rounding));
}

/** The expected false-positive rate of a filter that holds `items`. */
export function bloomErrorRate(bits: number, hashes: number, items: number): number {
  return core().bloom_error_rate(
    check.size("bits", bits),
    check.int("hashes", hashes),
    check.size("items", items),
  );
}

/** Guava's two ways of hashing an item. */
export type Scheme = "guava64" | "guava32";

/** Text, bytes, or an integer, which is hashed as its decimal text. */
export type Item = check.Uid | Uint8Array;

/** A filter's size, either as what it must hold or as its bits and hashes. */
export type BloomOptions = ({ capacity: number; errorRate: number } | BloomSize) & {
  scheme?: Scheme;
};

type EveryOption = BloomSize & { capacity: number; errorRate: number; scheme: Scheme };
const EVERY_OPTION = ["capacity", "errorRate", "bits", "hashes", "scheme"] as const;

const inner = (filter: BloomFilter) => pointer(filter, core().BloomFilter);

function item(value: Item): string | Uint8Array {
  return typeof value === "object" ? view(value ?? undefined) : check.digits(value);
}

function fromBytes(value: Value, settings: Partial<BloomSize> & { scheme?: Scheme }) {
  const { bits, hashes, scheme } = check.options(settings, "bits", "hashes", "scheme");
  return core().BloomFilter.from_bytes(
    view(value),
    check.size("bits", bits),
    check.int("hashes", hashes),
    check.word(scheme),
  );
}

/** A Bloom filter whose bytes are a Redis bitmap. */
export class BloomFilter extends Handle {
  /** An empty filter, sized by `capacity` and `errorRate`, or by `bits` and `hashes`. */
  constructor(settings: BloomOptions) {
    super();
    const options = check.options<Partial<EveryOption>>(settings, ...EVERY_OPTION);
    if ("bits" in options || "hashes" in options) {
      attach(this, fromBytes(null, options));
      return;
    }
    const { capacity, errorRate, scheme } = options;
    attach(
      this,
      core().BloomFilter.sized(
        check.size("capacity", capacity),
        rate(errorRate),
        check.word(scheme),
      ),
    );
  }

  /** From a Redis value, which may be shorter than the filter. */
  static fromBytes(value: Value, options: BloomSize & { scheme?: Scheme }): BloomFilter {
    return wrap(BloomFilter, fromBytes(value, options));
  }

  /** Reads what `save` gave. */
  static load(saved: Value): BloomFilter {
    return wrap(BloomFilter, core().BloomFilter.load(view(saved)));
  }

  /** A versioned, checksummed form with the size and scheme. */
  save(): Bytes {
    return output(inner(this).save());
  }

  /** The Redis value, for one SET. */
  toBytes(): Bytes {
    return output(inner(this).bytes());
  }

  /** How many bits it has. */
  get bits(): number {
    return inner(this).bits();
  }

  /** How many bits each item sets. */
  get hashes(): number {
    return inner(this).hashes();
  }

  /** Which of Guava's two ways of hashing it follows. */
  get scheme(): Scheme {
    return inner(this).scheme();
  }

  /** The item's bits, for a pipeline of SETBIT or GETBIT. */
  offsets(value: Item): number[] {
    return inner(this).offsets(item(value));
  }

  /** Adds an item, and returns whether it was certainly new. */
  add(value: Item): boolean {
    return inner(this).add(item(value));
  }

  /** Adds every item, or none if one is refused. */
  update(values: Iterable<Item>): void {
    inner(this).update(check.list(values).map(item));
  }

  /** `false` if the item was never added; `true` if it probably was. */
  has(value: Item): boolean {
    return inner(this).contains(item(value));
  }

  /** For each item, false if it was never added, and true if it probably was. */
  containsEach(values: Iterable<Item>): boolean[] {
    return check.list(values).map((value) => this.has(value));
  }

  /** A filter of the items of both, which must have one size and scheme. */
  union(other: BloomFilter): BloomFilter {
    return wrap(BloomFilter, inner(this).union(inner(other)));
  }

  /** About how many distinct items it holds. */
  estimatedItems(): number {
    return inner(this).estimated_items();
  }

  /** The chance that it now says yes to an item that was never added. */
  errorRate(): number {
    return inner(this).error_rate();
  }
}

check.nameClass(BloomFilter, "BloomFilter");
