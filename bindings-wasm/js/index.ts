/** Redis bitmaps without Redis: sign-in calendars, streaks, retention and Bloom filters. */

export { Bitmap, type BitOp, bitop, bitopCount, type GrowOptions, type Unit } from "./bitmap.ts";
export { type BloomSize, bloomErrorRate, bloomSize } from "./bloom.ts";
export { type FetchOptions, fetchStreak } from "./fetch.ts";
export {
  type KeyOptions,
  KeyPattern,
  type Keys,
  type Layout,
  type ParsedKey,
  type Slot,
} from "./keys.ts";
export * from "./shared.ts";
