/** Today in any number of time zones, for a server. */

import { dateOf, endOfDay } from "./time.ts";

/** A date, and the instant at which it ends, in seconds since 1970. */
export type Today = [date: string, endsAt: number];

const MINUTE_MS = 60_000;
/** There are about 600 names, but users can spell each in many ways. */
const MOST_ZONES = 1000;

/** Remembers each zone's day for the present minute, since days turn only on whole minutes. */
export class Zones {
  readonly #days = new Map<string, Today>();
  #minute = Number.NaN;

  constructor(readonly dayStartsAt?: number) {}

  /** Throws for a zone that is not known. */
  today(now: number, zone: string): Today {
    const minute = Math.floor(now / MINUTE_MS);
    if (minute !== this.#minute || this.#days.size > MOST_ZONES) this.#days.clear();
    this.#minute = minute;
    const today = this.#days.get(zone) ?? this.#workOut(now, zone);
    this.#days.set(zone, today);
    return today;
  }

  #workOut(now: number, zone: string): Today {
    const { dayStartsAt } = this;
    const date = dateOf(now, zone, { dayStartsAt });
    return [date, endOfDay(now, zone, dayStartsAt).getTime() / 1000];
  }
}
