/** What an app sees of `<daybits-calendar>`. */

import type { CheckIn } from "../results.ts";
import type { CalendarOptions, SignIns } from "../signin.ts";
import type { Labels } from "./labels.ts";

/** Days for the element to add to those that it has. */
export type Update = SignIns | string | { signIns: SignIns | string; madeUp?: SignIns | string };

/** The user asked to check in. The day is pending until the promise settles, and signed if it resolves. */
export type CheckInEvent = CustomEvent<{
  date: string;
  /** What the element's own rules and days say. The server has the last word. */
  decision: CheckIn;
  respondWith(answer: PromiseLike<unknown>): void;
}>;

/** The view or the streak reaches months that the element lacks. */
export type NeedMonthsEvent = CustomEvent<{
  months: string[];
  respondWith(answer: Update | PromiseLike<Update>): void;
}>;

/** Each is also an attribute: `signIns` is `sign-ins`. There, lists take commas and `labels` is JSON. */
export interface Settings extends Omit<CalendarOptions, "grace"> {
  signIns?: SignIns | string;
  /** The date in `timeZone`, or else in the browser's, unless told. */
  today?: string;
  timeZone?: string;
  month?: string;
  view?: "month" | "year";
  locale?: string;
  labels?: Partial<Labels>;
  theme?: "light" | "dark";
  readonly?: boolean;
}

export interface CalendarElement extends HTMLElement, Settings {}

/** The element's props in React 19, for `JSX.IntrinsicElements`. */
export interface CalendarProps extends Settings {
  oncheckin?: (event: CheckInEvent) => void;
  onneedmonths?: (event: NeedMonthsEvent) => void;
}

declare global {
  interface HTMLElementTagNameMap {
    "daybits-calendar": CalendarElement;
  }
  interface HTMLElementEventMap {
    checkin: CheckInEvent;
    needmonths: NeedMonthsEvent;
  }
}
