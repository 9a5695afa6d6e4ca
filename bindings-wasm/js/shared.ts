/** What both `daybits` and `daybits/calendar` export. */

export type { Bytes, Value } from "./bytes.ts";
export type { Day, DaybitsError, ErrorKind, Pairs, Uid } from "./check.ts";
export { type KeyOptions, KeyPattern, type Keys, type Layout, type ParsedKey, type Slot } from "./keys.ts";
export { type DecodeOptions, type FetchOptions, fetchStreak, SignIns } from "./signin.ts";
export type { Streak, StreakRules } from "./streak.ts";
export { dateOf } from "./time.ts";
