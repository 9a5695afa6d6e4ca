/** The words, numbers and dates of a view, in one language. */

import { options } from "../check.ts";
import { utc } from "./dates.ts";
import { CHINESE, ENGLISH, type Label, type Labels } from "./labels.ts";

const RIGHT_TO_LEFT = /^(ar|ckb|dv|fa|he|iw|ps|sd|ug|ur|yi)\b/;

/** Making a formatter takes fifty times as long as using one. */
const formats = new Map<string, Intl.DateTimeFormat>();
const MOST_FORMATS = 100;

export class Wording {
  readonly locale: string;
  readonly isRightToLeft: boolean;
  readonly #own: Partial<Labels>;
  readonly #script?: string;
  readonly #digits: Intl.NumberFormat;

  constructor(locale = "en", labels: Partial<Labels> = {}) {
    // Servers often spell a locale as POSIX does: zh_CN.UTF-8.
    const parsed = new Intl.Locale(locale.replace(/_/g, "-").replace(/[.@].*/, ""));
    this.locale = `${parsed}`;
    this.isRightToLeft = RIGHT_TO_LEFT.test(this.locale);
    this.#own = options(labels, ...(Object.keys(ENGLISH) as Label[]));
    this.#script = parsed.language === "zh" ? parsed.maximize().script : undefined;
    this.#digits = new Intl.NumberFormat(this.locale, { useGrouping: false });
  }

  number(number: number): string {
    return this.#digits.format(number);
  }

  text(name: Label, numbers: Record<string, number | string> = {}): string {
    const [simplified, traditional = simplified] = CHINESE[name];
    const chinese = this.#script === "Hant" ? traditional : simplified;
    const label = this.#own[name] ?? (this.#script ? chinese : ENGLISH[name]);
    return `${label}`.replace(/{(n|length)}/g, (field, key) => {
      const value = numbers[key] ?? field;
      return typeof value === "number" ? this.number(value) : value;
    });
  }

  /** A date, or those up to `last`. They are formatted in UTC, so the host's zone has no say. */
  date(date: string, fields: Intl.DateTimeFormatOptions, last?: string): string {
    const key = JSON.stringify([this.locale, fields]);
    const format =
      formats.get(key) ??
      new Intl.DateTimeFormat(this.locale, { ...fields, timeZone: "UTC", calendar: "gregory" });
    if (formats.size < MOST_FORMATS) formats.set(key, format);
    return last ? format.formatRange(utc(date), utc(last)) : format.format(utc(date));
  }
}
