/** The element's attributes and properties. */

import type { Settings } from "./events.ts";

const words = (text: string) => text.split(/[\s,]+/).filter(Boolean);
const numbers = (text: string) => words(text).map(Number);

/** How each setting is read from text, which is what attributes and some frameworks give. */
const READERS: Record<keyof Settings, (text: string) => unknown> = {
  signIns: String,
  madeUp: String,
  today: String,
  timeZone: String,
  month: String,
  view: (text) => text.toLowerCase(),
  locale: String,
  labels: JSON.parse,
  theme: (text) => text.toLowerCase(),
  readonly: (text) => text !== "false",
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

export const PROPERTIES = Object.keys(READERS) as (keyof Settings)[];
export const ATTRIBUTES = PROPERTIES.map((name) => name.replace(/[A-Z]/g, "-$&").toLowerCase());

export function readSetting(name: keyof Settings, value: unknown): unknown {
  if (typeof value !== "string") return value ?? undefined;
  return value.trim() || name === "readonly" ? READERS[name](value.trim()) : undefined;
}
