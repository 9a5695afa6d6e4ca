/** What both `daybits` and `daybits/calendar` export. */

export type { Bytes, Value } from "./bytes.ts";
export type { Day, Pairs, Uid } from "./check.ts";
export { DaybitsError, type ErrorKind } from "./error.ts";
export type * from "./results.ts";
export {
  type CalendarOptions,
  type CheckInOptions,
  type DecodeOptions,
  SignIns,
  type StreakRules,
} from "./signin.ts";
export { dateOf } from "./time.ts";
