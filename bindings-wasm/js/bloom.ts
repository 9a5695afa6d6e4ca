import * as check from "./check.ts";
import { core } from "./core.ts";

/** The shape of a Bloom filter. */
export interface BloomSize {
  bits: number;
  hashes: number;
}

function rate(value: number): number {
  return typeof value === "number" ? value : check.wrongType(value, "a number as the error rate");
}

/** The bits and hashes at which `capacity` items give false positives at `errorRate`. */
export function bloomSize(
  capacity: number,
  errorRate: number,
  { rounding, ...rest }: { rounding?: "ceil" | "truncate" | "guava" } = {},
): BloomSize {
  check.noMore(rest);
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
