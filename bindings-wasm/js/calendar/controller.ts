/** What `<daybits-calendar>` does: it draws, loads the months that it lacks, and checks in. */

import { refuse } from "../check.ts";
import type { CheckIn, Grid } from "../results.ts";
import { type CalendarOptions, SignIns } from "../signin.ts";
import { dateOf, plainDate } from "../time.ts";
import type { Settings, Update } from "./events.ts";
import { cells, monthGrid, yearGrid } from "./grids.ts";
import { addMonths, moveFocus } from "./keyboard.ts";
import { Wording } from "./labels.ts";
import { calendarHtml, type View } from "./markup.ts";
import css from "./styles.css";

function merged(days: SignIns | string | undefined, more: SignIns | string): SignIns {
  return SignIns.fromJSON(more).merge(days ?? more);
}

export class Controller {
  readonly settings: Settings = {};
  readonly #host: HTMLElement;
  readonly #root: ShadowRoot;
  readonly #body: Element;
  /** Outside the redrawn part, so that screen readers hear it change. */
  readonly #status: Element;
  #focused = "";
  #pending?: string;
  /** The day that the status congratulates on. */
  #earned?: string;
  #loading = false;
  #loadFailed = false;
  /** Months that were asked for and are still unknown. Asking again could loop for ever. */
  #asked: string[] = [];
  /** Counts the app's replacements of the days, so that a late answer cannot mix two users. */
  #generation = 0;
  #isDirty = false;

  constructor(host: HTMLElement) {
    this.#host = host;
    this.#root = host.attachShadow({ mode: "open" });
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(css);
    this.#root.adoptedStyleSheets = [sheet];
    this.#root.innerHTML = '<div></div><p part="status" role="status"></p>';
    [this.#body, this.#status] = Array.from(this.#root.children) as [Element, Element];
    this.#root.addEventListener("click", (event) => this.#click(event.target as Element));
    this.#root.addEventListener("keydown", (event) => this.#press(event as KeyboardEvent));
  }

  set(name: keyof Settings, value: unknown): void {
    Object.assign(this.settings, { [name]: value });
    if (name === "signIns") this.#generation++;
    this.redraw();
  }

  /** Draws once, however many settings change together. */
  redraw(): void {
    if (this.#isDirty) return;
    this.#isDirty = true;
    queueMicrotask(() => {
      this.#isDirty = false;
      try {
        if (this.#host.isConnected) this.#draw();
      } catch (error) {
        this.#body.textContent = (error as Error).message;
        throw error;
      }
    });
  }

  get #view(): View {
    return this.settings.view === "year" ? "year" : "month";
  }

  get #days(): SignIns {
    return SignIns.fromJSON(this.settings.signIns ?? SignIns.fromDays([]));
  }

  get #today(): string {
    const { today, timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone } = this.settings;
    return today ? plainDate(today) : dateOf(Date.now(), timeZone);
  }

  get #options(): CalendarOptions {
    const { signIns, today, timeZone, month, view, locale, labels, theme, readonly, ...options } =
      this.settings;
    return { ...options, grace: true };
  }

  get #words(): Wording {
    const language = this.#host.closest("[lang]")?.getAttribute("lang") || navigator.language;
    return new Wording(this.settings.locale ?? language, this.settings.labels);
  }

  #draw(): void {
    const days = this.#days;
    const today = this.#today;
    const view = this.#view;
    const words = this.#words;
    if (this.#earned && !days.dates().includes(this.#earned)) this.#say("");
    const options = { ...this.#options, today };
    const month = monthGrid(days, { ...options, month: this.settings.month });
    const first = cells(month)[0].date;
    const grid =
      view === "month" ? month : yearGrid(days, { ...options, year: Number(first.slice(0, 4)) });
    const inMonth = (date: string) => date.startsWith(first.slice(0, 7));
    this.#focused = [this.#focused, today].find(inMonth) ?? first;
    this.#load(grid);

    const button = (action: string, content: string, attributes = "") =>
      `<button type="button" part="${action}" ${attributes}>${content}</button>`;
    const tab = (name: View) => button(name, words.html(name), `aria-pressed="${name === view}"`);
    const arrow = (name: "previous" | "next", sign: string) =>
      button(name, sign, `aria-label="${words.html(name)}"`);
    const label = this.#pending ? "pending" : grid.streak.signedToday ? "done" : "checkIn";
    const checkIn = button("check-in", words.html(label), `aria-disabled="${label !== "checkIn"}"`);
    const active = this.#root.activeElement;
    this.#body.innerHTML = calendarHtml(grid, view, words, this.settings.theme, {
      navigation: tab("month") + tab("year") + arrow("previous", "‹") + arrow("next", "›"),
      action:
        (this.#loadFailed ? button("retry", words.html("retry")) : "") +
        (this.settings.readonly || this.#decide(today).outside ? "" : checkIn),
      focused: this.#focused,
      pending: this.#pending,
    });
    this.#body.querySelector("table")?.setAttribute("aria-busy", `${this.#loading}`);
    this.#restoreFocus(active);
  }

  #restoreFocus(before: Element | null): void {
    const find = (selector: string) => this.#body.querySelector<HTMLElement>(selector);
    const [cell, scroller] = [find('[tabindex="0"]'), find("[part=scroller]")];
    if (cell && scroller) scroller.scrollLeft = cell.offsetLeft - scroller.clientWidth / 2;
    if (before) (find(`button[part="${before.part}"]`) ?? cell)?.focus();
  }

  /** Sends an event, and gives the answer of the listener that called `respondWith`. */
  #ask<T>(type: string, detail: object): Promise<T> | undefined {
    let answer: Promise<T> | undefined;
    let isLate = false;
    const respondWith = (given: T) => {
      if (isLate || typeof given === "function")
        refuse("type", "give respondWith a promise, before the listener awaits anything");
      answer = Promise.resolve(given);
    };
    this.#host.dispatchEvent(
      new CustomEvent(type, { detail: { ...detail, respondWith }, bubbles: true, composed: true }),
    );
    isLate = true;
    return answer;
  }

  #add(update: Update): void {
    const { signIns, madeUp } =
      typeof update === "object" && "signIns" in update
        ? update
        : { signIns: update, madeUp: undefined };
    this.settings.signIns = merged(this.settings.signIns, signIns);
    if (madeUp) this.settings.madeUp = merged(this.settings.madeUp, madeUp);
  }

  async #load(grid: Grid): Promise<void> {
    const unknown = cells(grid).flatMap((cell) => (cell.state === "unknown" ? cell.date : []));
    const lacking = new Set(
      [grid.streak.needs ?? [], unknown].flat().map((date) => date.slice(0, 7)),
    );
    this.#asked = this.#asked.filter((month) => lacking.has(month));
    const months = [...lacking].filter((month) => !this.#asked.includes(month)).sort();
    if (this.#loading || months.length === 0) return;
    this.#asked.push(...months);
    const answer = this.#ask<Update>("needmonths", { months });
    if (!answer) return;
    const generation = this.#generation;
    [this.#loading, this.#loadFailed] = [true, false];
    try {
      const update = await answer;
      if (generation === this.#generation) this.#add(update);
      else this.#asked = [];
    } catch {
      this.#loadFailed = true;
      this.#say(this.#words.text("loadFailed"), "failed");
    }
    this.#loading = false;
    this.redraw();
  }

  async #checkIn(date: string): Promise<void> {
    if (this.#pending || this.settings.readonly) return;
    const today = this.#today;
    const words = this.#words;
    const generation = this.#generation;
    let decision = this.#decide(date);
    if (!decision.accepted && !decision.needs) return;
    this.#pending = date;
    try {
      // A make-up may join a run that reaches a month which the view did not need.
      for (let asked = ""; decision.needs && decision.needs !== asked; ) {
        asked = decision.needs;
        const update = await this.#ask<Update>("needmonths", { months: [asked.slice(0, 7)] });
        if (generation !== this.#generation) return;
        if (update) this.#add(update);
        decision = this.#decide(date);
      }
      const answer =
        (decision.accepted || decision.needs) && this.#ask("checkin", { date, decision });
      if (!answer) return;
      this.#say(words.text("pending"));
      const reply = await answer;
      if (reply instanceof Response && !reply.ok) throw reply;
      const day = SignIns.fromDays([[date, 1]]);
      if (generation === this.#generation)
        this.#add({ signIns: day, madeUp: date < today ? day : undefined });
      const length = decision.earned.at(-1)?.at;
      if (length) this.#say(words.text("earned", { length }), "earned");
      else this.#say(words.text(date < today ? "madeUp" : "signed"));
      this.#earned = date;
    } catch {
      this.#say(words.text("failed"), "failed");
    } finally {
      this.#pending = undefined;
      this.redraw();
    }
  }

  #decide(date: string): CheckIn {
    // The server holds the quota, so marks that this page lacks count as none.
    const madeUp = merged(this.settings.madeUp, SignIns.fromDates([]));
    return this.#days.checkIn(date, this.#today, { ...this.#options, madeUp });
  }

  /** Screen readers hear every message; only those with a `kind` are shown. */
  #say(message: string, kind = ""): void {
    this.#earned = undefined;
    this.#status.textContent = message;
    this.#status.setAttribute("part", `status ${kind}`.trim());
    this.redraw();
  }

  #goTo(date: string): void {
    this.#focused = date;
    this.set("month", date.slice(0, 7));
  }

  #click(target: Element): void {
    const date = target.closest("td")?.dataset.date;
    const action = target.closest("button")?.getAttribute("part");
    if (date) {
      this.#goTo(date);
      // A year's cells are too small to spend a make-up on by a slip.
      if (this.#view === "year") this.set("view", "month");
      else void this.#checkIn(date);
    } else if (action === "check-in") {
      void this.#checkIn(this.#today);
    } else if (action === "month" || action === "year") {
      this.set("view", action);
    } else if (action) {
      const pages = { previous: -1, next: 1 }[action] ?? 0;
      [this.#asked, this.#loadFailed] = [[], false];
      this.#goTo(addMonths(this.#focused, pages * (this.#view === "year" ? 12 : 1)));
      this.#say(this.#words.date(this.#focused, { year: "numeric", month: "long" }));
    }
  }

  #press(event: KeyboardEvent): void {
    const cell = (event.target as Element).closest("td");
    if (!cell || event.altKey || event.metaKey) return;
    const date = moveFocus(event, cell, this.#view);
    if (date) this.#goTo(date);
    else if (event.key === "Enter" || event.key === " ") this.#click(cell);
    else return;
    event.preventDefault();
  }
}
