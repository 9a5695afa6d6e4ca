/** The element's attributes and properties. */

import { refuse } from "../check.ts";
import type { CalendarOptions } from "../signin.ts";
import type { Settings } from "./events.ts";

const words = (text: string) => text.split(/[\s,]+/).filter(Boolean);
const numbers = (text: string) => words(text).map(Number);

const lowerCase = (text: string) => text.toLowerCase();
const callback = () =>
  refuse("type", "fetch and renderDay are functions, so set them as properties");

/** A comma that may group thousands: "1,000", "1,500 coins" or "$1,500", but not "50,100,200". */
const THOUSANDS = /\d,(0\d\d|\d{3}\s*[^\d\s,，])|\p{Sc}\d+,\d{3}/u;

/** A JSON list, or labels between commas. */
function prizes(text: string): string[] {
  if (text[0] === "[") return JSON.parse(text);
  if (THOUSANDS.test(text))
    refuse("invalid", `a comma in the prizes "${text}" may be part of a number: give a JSON list`);
  return text.split(/\s*[,，]\s*/);
}

const RULES = {
  weekStart: String,
  restDays: words,
  frozen: words,
  forgive: Number,
  freezeEvery: Number,
  maxFreezes: Number,
  reset: String,
  starts: String,
  ends: String,
  makeupDays: Number,
  makeupsPerMonth: Number,
  rewardEvery: Number,
  milestones: numbers,
  monthTotals: numbers,
};

/** How each setting is read from text, which is what attributes and some frameworks give. */
const READERS: Record<keyof Settings, (text: string) => unknown> = {
  src: String,
  headers: JSON.parse,
  fetch: callback,
  user: String,
  signIns: String,
  madeUp: String,
  today: String,
  timeZone: String,
  month: String,
  view: lowerCase,
  start: String,
  end: String,
  days: Number,
  prizes,
  goalDays: Number,
  goalPeriod: lowerCase,
  renderDay: callback,
  locale: String,
  labels: JSON.parse,
  theme: lowerCase,
  readonly: (text) => text !== "false",
  ...RULES,
};

export const PROPERTIES = Object.keys(READERS) as (keyof Settings)[];
export const ATTRIBUTES = PROPERTIES.map((name) => name.replace(/[A-Z]/g, "-$&").toLowerCase());

export function readSetting(name: keyof Settings, value: unknown): unknown {
  if (typeof value !== "string") return value ?? undefined;
  return value.trim() || name === "readonly" ? READERS[name](value.trim()) : undefined;
}

export function rulesOf(settings: Settings): CalendarOptions {
  return Object.fromEntries(Object.entries(settings).filter(([name]) => name in RULES));
}
