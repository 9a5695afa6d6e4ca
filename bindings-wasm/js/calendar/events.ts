/** What an app sees of `<daybits-calendar>`. */

import type { CheckIn, NextReward, Reason, Reward, Streak } from "../results.ts";
import type { CalendarOptions, ProductRules, SignIns } from "../signin.ts";
import type { Facts } from "./facts.ts";
import type { OwnLabels } from "./labels.ts";
import type { LayoutOptions } from "./layout.ts";
import type { RenderDay } from "./table.ts";

/** Days for the element to add to those that it has. */
export type Update = SignIns | string | { signIns: SignIns | string; madeUp?: SignIns | string };

/** What a handler says of the request itself. */
interface Receipt {
  /** A token for whose reply it is. */
  user?: string;
  /** The rewards that were paid during the request. */
  paid?: Reward[];
}

/** The body that `GET src` gives. */
export interface ServerStatus extends Facts, Receipt {
  today: string;
  /** The instant at which today ends. */
  endsAt: string;
  streak: Streak;
  nextReward: NextReward | null;
  makeupsLeft: number | null;
  signIns: SignIns | string;
  madeUp: SignIns | string;
  rules: CalendarOptions;
  excused?: SignIns | string;
}

/** What the server made of a check-in. The element shows whatever of it is given. */
export interface ServerOutcome extends Receipt {
  accepted: boolean;
  /** Any reason of the app's own is shown as text, unless there is a `message` to show. */
  reason?: Reason | (string & {}) | null;
  message?: string;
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

/** A check-in is about to be sent. `preventDefault` stops it, and `refuse` also tells the user why. */
export type BeforeCheckInEvent = CustomEvent<{
  date: string;
  costsCard: boolean;
  refuse(message: string): void;
}>;

/** `src` has given a status, or said that nobody is signed in. `user` is the account's token. */
export type StatusEvent = CustomEvent<{ user?: string }>;

/** The user earned or claimed this reward, which may not have been paid yet. */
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

export interface CalendarElement extends HTMLElement, Settings {
  /** Reads what is shown again. It resolves when that is over; a failure is shown, not thrown. */
  refresh(): Promise<void>;
}

/** The element's props in React 19, for `JSX.IntrinsicElements`. */
export interface CalendarProps extends Settings {
  onbeforecheckin?: (event: BeforeCheckInEvent) => void;
  oncheckin?: (event: CheckInEvent) => void;
  onneedmonths?: (event: NeedMonthsEvent) => void;
  onreward?: (event: RewardEvent) => void;
  onstatus?: (event: StatusEvent) => void;
}

declare global {
  interface HTMLElementTagNameMap {
    "daybits-calendar": CalendarElement;
  }
  interface HTMLElementEventMap {
    beforecheckin: BeforeCheckInEvent;
    checkin: CheckInEvent;
    needmonths: NeedMonthsEvent;
    reward: RewardEvent;
    status: StatusEvent;
  }
}
