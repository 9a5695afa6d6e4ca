/** The words, numbers and dates of a view, in one language. */

import { options, refuse, tag } from "../check.ts";
import { utc } from "./dates.ts";
import { CHINESE, ENGLISH, type Label, type OwnLabels, type PluralForms } from "./labels.ts";

const RIGHT_TO_LEFT = /^(ar|ckb|dv|fa|he|iw|ps|sd|ug|ur|yi)\b/;

/** Making a formatter takes fifty times as long as using one. */
const formats = new Map<string, Intl.DateTimeFormat>();
const MOST_FORMATS = 100;

/** Any tag that is not understood gives English. */
function parseLocale(locale: string): Intl.Locale {
  // Servers often spell a locale as POSIX does: zh_CN.UTF-8.
  const name = locale.replace(/_/g, "-").replace(/[.@].*/, "");
  try {
    // HTML allows a dialect after the language, as in zh-cmn-Hans. Intl does not.
    return new Intl.Locale(name.replace(/^(\w+)-[a-z]{3}\b/i, "$1"));
  } catch {
    return new Intl.Locale("en");
  }
}

function isPlural(label: unknown): label is PluralForms {
  return tag(label) === "Object";
}

/** A label takes the placeholders that its English text has. */
function checkLabel(name: Label, label: unknown): void {
  if (typeof label === "function") return;
  if (isPlural(label) && label.other == null) refuse("type", `label "${name}" has no "other"`);
  const english = JSON.stringify(ENGLISH[name]);
  // Where no number is meant, other words in braces are only text.
  const placeholders = /{|streak"/.test(english) ? /{\w+}/g : /{(n|length)}/g;
  for (const field of JSON.stringify(label).match(placeholders) ?? []) {
    if (!english.includes(field)) refuse("type", `label "${name}" takes no ${field}`);
  }
}

export class Wording {
  readonly locale: string;
  readonly isRightToLeft: boolean;
  /** Intl would fall back to the host's language. */
  readonly #locales: string[];
  readonly #own: OwnLabels;
  readonly #script?: string;
  readonly #digits: Intl.NumberFormat;

  constructor(locale = "en", labels: OwnLabels = {}) {
    const parsed = parseLocale(locale);
    this.locale = `${parsed}`;
    this.#locales = [this.locale, "en"];
    this.isRightToLeft = RIGHT_TO_LEFT.test(this.locale);
    this.#own = options(labels, ...(Object.keys(ENGLISH) as Label[]));
    for (const [name, label] of Object.entries(this.#own)) checkLabel(name as Label, label);
    this.#script = parsed.language === "zh" ? parsed.maximize().script : undefined;
    this.#digits = new Intl.NumberFormat(this.#locales, { useGrouping: false });
  }

  number(number: number): string {
    return this.#digits.format(number);
  }

  /** `n` chooses the plural form, or else `length`. If `n` is text, such as "12+", `count` does. */
  text(name: Label, numbers: Record<string, number | string> = {}): string {
    const [simplified, traditional = simplified] = CHINESE[name];
    const chinese = this.#script === "Hant" ? traditional : simplified;
    // An app that words only `outside` has that on the button too.
    const wider = name === "notStarted" || name === "ended" ? this.#own.outside : undefined;
    let label = this.#own[name] ?? wider ?? (this.#script ? chinese : ENGLISH[name]);
    const length = Number(numbers.length) || 0;
    const n = Number(numbers.count ?? numbers.n ?? length) || 0;
    if (typeof label === "function") label = label({ n, length });
    if (isPlural(label)) {
      const rules = new Intl.PluralRules(this.#own[name] ? this.#locales : "en");
      label = label[rules.select(n)] ?? label.other;
    }
    return `${label}`.replace(/{(n|length)}/g, (field, key) => {
      const value = numbers[key] ?? field;
      return typeof value === "number" ? this.number(value) : value;
    });
  }

  month(month: string): string {
    return this.date(`${month}-01`, { month: "long" });
  }

  /** A date, or those up to `last`. They are formatted in UTC, so the host's zone has no say. */
  date(date: string, fields: Intl.DateTimeFormatOptions, last?: string): string {
    const key = JSON.stringify([this.locale, fields]);
    const format =
      formats.get(key) ??
      new Intl.DateTimeFormat(this.#locales, { ...fields, timeZone: "UTC", calendar: "gregory" });
    if (formats.size < MOST_FORMATS) formats.set(key, format);
    return last ? format.formatRange(utc(date), utc(last)) : format.format(utc(date));
  }
}
