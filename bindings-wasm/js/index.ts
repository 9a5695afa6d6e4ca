/** Redis bitmaps without Redis: sign-in calendars, streaks, retention and Bloom filters. */

export {
  Activity,
  type AgeOptions,
  type BracketOptions,
  type FunnelOptions,
  type RetentionOptions,
} from "./activity.ts";
export { Bitmap, type BitOp, bitop, bitopCount, type GrowOptions, type Unit } from "./bitmap.ts";
export {
  BloomFilter,
  type BloomOptions,
  type BloomSize,
  bloomErrorRate,
  bloomSize,
  type Item,
  type Scheme,
} from "./bloom.ts";
export { type Adjustment, CheckIns, type CheckInsOptions, MemoryStore } from "./checkins.ts";
export type { RedisClient } from "./clients.ts";
export type { Uids } from "./columns.ts";
export * from "./common.ts";
export { type FetchOptions, fetchStreak } from "./fetch.ts";
export { checkInHandler, type HandlerOptions } from "./handler.ts";
export { hashCollisions, hashOffset, IdMap, joinId, splitId } from "./ids.ts";
export { type Family, inspect } from "./inspect.ts";
export {
  type KeyOptions,
  KeyPattern,
  type Keys,
  type Layout,
  type MemoryEstimate,
  type ParsedKey,
  type Serializer,
  type Slot,
} from "./keys.ts";
export type {
  Dated,
  Grouped,
  LeaderboardOptions,
  LifecycleOptions,
  LoadOptions,
  PeriodOptions,
  RewardOptions,
  StreakOptions,
  Where,
  WindowOptions,
} from "./options.ts";
export type { Adjusted, Outcome, Ranked, Status } from "./outcomes.ts";
export { type RdbFile, readRdb } from "./rdb.ts";
export type * from "./rows.ts";
export { Loader } from "./scan.ts";
export type { ProductRules } from "./signin.ts";
export { SqlStore, type SqlStoreOptions } from "./sql.ts";
export { type Column, Table } from "./table.ts";
