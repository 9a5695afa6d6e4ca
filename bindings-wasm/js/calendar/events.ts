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
 *
 * Another tab can make that decision wrong. A rejection, or a `Response` that is not ok, is a
 * failure. Call `respondWith` before the listener awaits anything.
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

/**
 * `src` has given a status, or said that nobody is signed in. `user` is the account's token.
 *
 * The token changes with the account, and is undefined for nobody.
 */
export type StatusEvent = CustomEvent<{ user?: string }>;

/**
 * The user earned or claimed this reward, which may not have been paid yet.
 *
 * Use it only to celebrate. It can come before a payment that fails, again after a reload, and not
 * at all for another tab's reward. If a reply is lost while something else also changes the user's
 * days, its reward is paid but not announced.
 */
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
  /**
   * The days to start with. Assigning it again starts afresh, and clears `madeUp` unless that is
   * assigned too. A change of `user` clears both.
   */
  signIns?: SignIns | string;
  /** The user's second bitmap, which marks the days that were made up. */
  madeUp?: SignIns | string;
  /** The date in `timeZone`, or else in the browser's, unless told. */
  today?: string;
  timeZone?: string;
  /** The month to show, or a month of the year or week to show. */
  month?: string;
  /** Gives content to show under a day. A child with `slot="2026-05-13"` does the same. */
  renderDay?: RenderDay;
  /** Sets dates, digits, direction and plural rules. It is the page's `lang` unless told. */
  locale?: string;
  labels?: OwnLabels;
  /** The reader's own preference unless told. */
  theme?: "light" | "dark";
  /** Offers no check-ins. */
  readonly?: boolean;
}

/**
 * The element `<daybits-calendar>`.
 *
 * With `src`, the page turns over at the server's midnight, and refreshes when it comes back into
 * view. A request that takes ten seconds has failed, and the user can send it again. If the account
 * changes, all that was shown of the old one is dropped, and a tap that was meant for it only shows
 * the new one. Days that were imported with rewards off show their chests as claimed. At 0, freezes
 * are shown only if `freezeEvery` lets users earn them. Celebrations respect reduced motion.
 *
 * Without `src`, an unsigned today does not end the streak, and there are no cards or points.
 *
 * The grid follows the ARIA pattern. Arrows move by day and week, Home and End within the row, and
 * Page Up and Page Down by page, or with Shift by year. Enter or Space checks in.
 *
 * The custom properties are `--daybits-` followed by `accent`, `on-accent`, `background`, `text`,
 * `muted`, `frozen`, `reward`, `font`, `radius` or `width`.
 *
 * The parts are `calendar`, `header`, `title`, `summary`, `streak`, `total`, `progress`,
 * `scroller`, `grid`, `weekday`, `day`, `prize`, `legend`, `points`, `pays`, `chests`, `chest`,
 * `holdings`, `makeups`, `cards`, `freezes`, `lifetime`, `longest`, `question`, `celebration`,
 * `status`, and the buttons `check-in`, `previous`, `next`, `month`, `year`, `retry`, `confirm` and
 * `cancel`.
 *
 * A day or a chest also has its state as a part, as in `::part(day signed)`. A day's state is
 * `signed`, `made_up`, `missed`, `can_make_up`, `rest`, `frozen`, `today`, `future` or `unknown`,
 * and a chest's is `locked`, `claimable`, `reached` or `claimed`. A day of the streak has
 * `in-streak`, and a strip's day with points has `paying`. A message that is shown has `earned`,
 * `refused` or `failed`.
 */
export interface CalendarElement extends HTMLElement, Settings {
  /** Reads what is shown again. It resolves when that is over; a failure is shown, not thrown. */
  refresh(): Promise<void>;
}

/**
 * The element's props in React 19, for `JSX.IntrinsicElements`.
 *
 * Keep `signIns` in state, or pass its JSON form, so that a render does not assign it again.
 */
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
