/** What an app sees of `<daybits-calendar>`. */

import type { CheckIn, NextReward, Reason, Reward, Streak } from "../results.ts";
import type { CalendarOptions, ProductRules, SignIns } from "../signin.ts";
import type { OwnLabels } from "./labels.ts";
import type { LayoutOptions } from "./layout.ts";
import type { RenderDay } from "./table.ts";

/** Days for the element to add to those that it has. */
export type Update = SignIns | string | { signIns: SignIns | string; madeUp?: SignIns | string };

/** The body that `GET src` gives. */
export interface ServerStatus {
  today: string;
  /** The instant at which today ends. */
  endsAt: string;
  streak: Streak;
  nextReward: NextReward | null;
  makeupsLeft: number | null;
  signIns: SignIns | string;
  madeUp: SignIns | string;
  rules: CalendarOptions;
  /** What the user holds. An older server sends none of these. */
  excused?: SignIns | string;
  cards?: number;
  freezes?: number;
}

/** What the server made of a check-in. The element shows whatever of it is given. */
export interface ServerOutcome {
  accepted: boolean;
  reason?: Reason | null;
  outside?: boolean;
  date?: string;
  streak?: Streak;
  nextReward?: NextReward | null;
  makeupsLeft?: number | null;
  earned?: Reward[];
  status?: ServerStatus;
}

/**
 * The user asked to check in, and the day is pending until the promise settles. It should give a
 * `ServerOutcome`, or a `Response` with one. With none, the element's own decision stands.
 */
export type CheckInEvent = CustomEvent<{
  date: string;
  /** What the element's own rules and days say. The server has the last word. */
  decision: CheckIn;
  respondWith(answer: ServerOutcome | PromiseLike<unknown>): void;
}>;

/** A check-in earned this reward. */
export type RewardEvent = CustomEvent<Reward>;

/** The view or the streak reaches months that the element lacks. */
export type NeedMonthsEvent = CustomEvent<{
  months: string[];
  respondWith(answer: Update | PromiseLike<Update>): void;
}>;

/** The rules that depend on what a server keeps, and so come only from `src`. */
type ServerRules = "makeupCards" | "milestonesOnce" | "points" | "pointsEnd";

/** Each is also an attribute: `signIns` is `sign-ins`. There, lists take commas and objects are JSON. */
export interface Settings extends Omit<ProductRules, "grace" | ServerRules>, LayoutOptions {
  /** The URL of a `checkInHandler`. Its days, today and rules replace those that are set here. */
  src?: string;
  /** Added to each request to `src`. */
  headers?: Record<string, string>;
  fetch?: (url: string, init: RequestInit) => PromiseLike<Response>;
  /** Any name for who is shown. When it changes, all that the element has learnt is dropped. */
  user?: string | number;
  signIns?: SignIns | string;
  /** The user's second bitmap, which marks the days that were made up. */
  madeUp?: SignIns | string;
  /** The date in `timeZone`, or else in the browser's, unless told. */
  today?: string;
  timeZone?: string;
  month?: string;
  renderDay?: RenderDay;
  locale?: string;
  labels?: OwnLabels;
  theme?: "light" | "dark";
  readonly?: boolean;
}

export interface CalendarElement extends HTMLElement, Settings {}

/** The element's props in React 19, for `JSX.IntrinsicElements`. */
export interface CalendarProps extends Settings {
  oncheckin?: (event: CheckInEvent) => void;
  onneedmonths?: (event: NeedMonthsEvent) => void;
  onreward?: (event: RewardEvent) => void;
}

declare global {
  interface HTMLElementTagNameMap {
    "daybits-calendar": CalendarElement;
  }
  interface HTMLElementEventMap {
    checkin: CheckInEvent;
    needmonths: NeedMonthsEvent;
    reward: RewardEvent;
  }
}
