/** The words and dates of a view, in one language. */

import { options } from "../check.ts";

const ENGLISH = {
  signed: "Checked in",
  madeUp: "Made up",
  missed: "Missed",
  canMakeUp: "Can make up",
  rest: "Rest day",
  frozen: "Frozen",
  today: "Today",
  future: "Upcoming",
  unknown: "Not loaded",
  reward: "Reward",
  streak: "day streak",
  total: "Days checked in: {n}",
  nextReward: "{n} more to the {length}-day reward",
  checkIn: "Check in",
  done: "Checked in today",
  pending: "Checking in…",
  failed: "Check-in failed. Try again.",
  earned: "You earned the {length}-day reward!",
  loadFailed: "Could not load these days.",
  retry: "Retry",
  month: "Month",
  year: "Year",
  previous: "Previous",
  next: "Next",
};

/** Every label is shown as text. `{n}` and `{length}` stand for numbers. */
export type Labels = typeof ENGLISH;

const CHINESE: Labels = {
  signed: "已签到",
  madeUp: "已补签",
  missed: "未签到",
  canMakeUp: "可补签",
  rest: "休息日",
  frozen: "已冻结",
  today: "今天",
  future: "未开始",
  unknown: "未加载",
  reward: "奖励",
  streak: "天连续签到",
  total: "已签到 {n} 天",
  nextReward: "再签 {n} 天可得 {length} 天奖励",
  checkIn: "签到",
  done: "今日已签到",
  pending: "签到中…",
  failed: "签到失败，请重试。",
  earned: "已获得连签 {length} 天奖励！",
  loadFailed: "加载失败。",
  retry: "重试",
  month: "月",
  year: "年",
  previous: "上一页",
  next: "下一页",
};

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (letter) => `&#${letter.charCodeAt(0)};`);
}

export function utc(date: string): Date {
  return new Date(`${date}T00:00Z`);
}

export class Wording {
  readonly #labels: Labels;
  readonly #formats = new Map<string, Intl.DateTimeFormat>();

  constructor(
    readonly locale = "en",
    labels: Partial<Labels> = {},
  ) {
    const own = options(labels, ...(Object.keys(ENGLISH) as (keyof Labels)[]));
    this.#labels = { ...(/^zh\b/i.test(locale) ? CHINESE : ENGLISH), ...own };
  }

  text(name: keyof Labels, numbers: Record<string, number> = {}): string {
    return String(this.#labels[name]).replace(
      /{(n|length)}/g,
      (field, key) => `${numbers[key] ?? field}`,
    );
  }

  html(name: keyof Labels, numbers?: Record<string, number>): string {
    return escapeHtml(this.text(name, numbers));
  }

  /** As HTML. Dates are formatted in UTC, so the host's time zone has no say. */
  date(date: string | Date, fields: Intl.DateTimeFormatOptions): string {
    const key = JSON.stringify(fields);
    const format =
      this.#formats.get(key) ??
      new Intl.DateTimeFormat(this.locale, { ...fields, timeZone: "UTC", calendar: "gregory" });
    this.#formats.set(key, format);
    return escapeHtml(format.format(typeof date === "string" ? utc(date) : date));
  }
}
