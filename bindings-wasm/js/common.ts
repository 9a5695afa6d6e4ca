/** What both `daybits` and `daybits/calendar` export. */

export type { Bytes, Value } from "./bytes.ts";
export type { Day, DaybitsError, ErrorKind, Pairs, Uid } from "./check.ts";
export type * from "./results.ts";
export type { CalendarOptions, CheckInOptions, StreakRules } from "./rules.ts";
export { type DecodeOptions, SignIns } from "./signin.ts";
export { dateOf } from "./time.ts";
