"use client";

/** `<daybits-calendar>` as a React component, which also renders on the server. */

import {
  type BeforeCheckInEvent,
  type CalendarElement,
  type CheckInEvent,
  type NeedMonthsEvent,
  type RewardEvent,
  renderCalendar,
  type Settings,
  type StatusEvent,
} from "daybits/calendar";
import {
  type CSSProperties,
  createElement,
  forwardRef,
  type ReactElement,
  type ReactNode,
  useEffect,
  useImperativeHandle,
  useRef,
  useSyncExternalStore,
} from "react";

export interface Props extends Settings {
  onBeforeCheckIn?: (event: BeforeCheckInEvent) => void;
  onCheckIn?: (event: CheckInEvent) => void;
  onNeedMonths?: (event: NeedMonthsEvent) => void;
  onReward?: (event: RewardEvent) => void;
  onStatus?: (event: StatusEvent) => void;
  id?: string;
  className?: string;
  style?: CSSProperties;
  /** Content for days, each with its date as `slot`. */
  children?: ReactNode;
}

const neverChanges = () => () => {};

/** Given `signIns` and `today`, the server's HTML has the whole calendar. */
function placeholder(settings: Settings): ReactNode {
  const { signIns, today, src, headers, fetch, user, timeZone, readonly, ...options } = settings;
  if (!signIns || !today) return null;
  const offers = readonly && { makeupDays: 0, makeupsPerMonth: 0 };
  const __html = renderCalendar(signIns, { ...options, ...offers, today });
  return createElement("div", {
    // biome-ignore lint/security/noDangerouslySetInnerHtml: renderCalendar escapes all text
    dangerouslySetInnerHTML: { __html },
    // The browser's Intl may word a date otherwise than the server's.
    suppressHydrationWarning: true,
  });
}

/** Assigning `signIns` starts afresh, so a render with equal days must not. */
function assign(element: CalendarElement, before: Settings, settings: Settings): void {
  const isSameUser = before.user === settings.user && `${before.signIns}` === `${settings.signIns}`;
  for (const name of Object.keys({ ...before, ...settings }) as (keyof Settings)[]) {
    const isDays = name === "signIns" || name === "madeUp";
    const isSame = isDays
      ? isSameUser && `${before[name]}` === `${settings[name]}`
      : before[name] === settings[name];
    if (!isSame) Reflect.set(element, name, settings[name]);
  }
}

/**
 * Its `ref` is the element, which has `refresh()`.
 *
 * Given `signIns` and `today`, it renders on the server. From a server component, pass the days as
 * text.
 */
export const Calendar = forwardRef<CalendarElement, Props>(
  function Calendar(props, outerRef): ReactElement {
    const { onBeforeCheckIn, onCheckIn, onNeedMonths, onReward, onStatus, ...rest } = props;
    const { id, className, style, children, ...settings } = rest;
    const ref = useRef<CalendarElement>(null);
    useImperativeHandle(outerRef, () => ref.current as CalendarElement, []);
    const assigned = useRef<Settings>({});
    const isHydrated = useSyncExternalStore(
      neverChanges,
      () => true,
      () => false,
    );

    // Hydration sets no property or listener of a custom element, so the element waits for this.
    useEffect(() => {
      const element = ref.current as CalendarElement;
      const listeners = Object.entries({
        beforecheckin: onBeforeCheckIn,
        checkin: onCheckIn,
        needmonths: onNeedMonths,
        reward: onReward,
        status: onStatus,
      });
      for (const [type, listener] of listeners)
        element.addEventListener(type, listener as EventListener);
      assign(element, assigned.current, settings);
      assigned.current = settings;
      element.removeAttribute("defer-hydration");
      return () => {
        for (const [type, listener] of listeners)
          element.removeEventListener(type, listener as EventListener);
      };
    });

    const attributes = { ref, id, class: className, style, "defer-hydration": "" };
    return createElement(
      "daybits-calendar",
      attributes,
      !isHydrated && placeholder(settings),
      children,
    );
  },
);
