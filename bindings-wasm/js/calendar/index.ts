/** A sign-in calendar: its rules, its HTML and the `<daybits-calendar>` element. */

import "./element.ts";

export * from "../common.ts";
export type {
  BeforeCheckInEvent,
  CalendarElement,
  CalendarProps,
  CheckInEvent,
  NeedMonthsEvent,
  RewardEvent,
  ServerOutcome,
  ServerStatus,
  Settings,
  StatusEvent,
  Update,
} from "./events.ts";
export {
  type ActivityRow,
  activityRows,
  type MonthOptions,
  monthGrid,
  type YearOptions,
  yearGrid,
} from "./grids.ts";
export type { Labels, OwnLabels } from "./labels.ts";
export {
  calendarStyles,
  type RenderOptions,
  renderCalendar,
  renderMonth,
  renderYear,
  type ViewOptions,
} from "./render.ts";
