/**
 * One user's time with the element: what is shown, and the reads that keep it true. It has no DOM.
 * Another `user` gets another session, so a late reply only ever changes one that is no longer shown.
 */

import type { CheckIn, Reward } from "../results.ts";
import { type CalendarOptions, SignIns } from "../signin.ts";
import { dateOf, plainDate } from "../time.ts";
import { monthOf } from "./dates.ts";
import type { ServerStatus, Settings, Update } from "./events.ts";
import type { Question } from "./facts.ts";
import { type Layout, layOut } from "./layout.ts";
import type { Standing } from "./markup.ts";
import { failure, type Message, success } from "./messages.ts";
import * as needs from "./months.ts";
import { getStatus, PATIENCE_MS } from "./requests.ts";
import { rulesOf } from "./settings.ts";
import * as change from "./state.ts";
import { FRESH, merged, STATUS, type State } from "./state.ts";

export interface App {
  settings: Settings;
  /** Sends an event, and gives the answer of the listener that called `respondWith`. */
  ask<T>(type: string, detail: object): Promise<T> | undefined;
  /** Sends an event, and gives false if a listener cancelled it. */
  tell(type: string, detail: object): boolean;
  redraw(): unknown;
  /** Told when something has been sent that may have changed the server. */
  wrote(): void;
}

/** All that is to be drawn. */
export interface View {
  layout: Layout;
  standing: Standing;
  question?: Question;
  message?: Message;
  canRetry: boolean;
}

const NO_MAKEUPS = { makeupDays: 0, makeupsPerMonth: 0, makeupCards: false };
/** The length of a range until the server has named its campaign. */
const DAYS_WHILE_WAITING = 28;

export class Session {
  state: State = FRESH;
  /** Once another user has taken its place, it asks for nothing more. */
  isClosed = false;
  readonly app: App;
  readonly #settings: Settings;
  /** Rises with each request to `src`. A read that another request has overtaken may be stale. */
  #turn = 0;
  #shown: string[] = [];
  readonly #announced = new Set<string>();

  constructor(app: App) {
    this.app = app;
    this.#settings = app.settings;
  }

  update(changes: Partial<State>): void {
    this.state = { ...this.state, ...changes };
    if (!this.isClosed) this.app.redraw();
  }

  /** Replaces the state, which may have been another user's, by what follows from a status. */
  takeStatus(state: State, status: ServerStatus, months: string[]): void {
    this.state = change.withStatus(state, status, months);
    this.update({});
    this.#tellStatus();
  }

  /** The app may have figures of its own to read again, such as a balance. */
  #tellStatus(): void {
    if (!this.isClosed) this.app.tell("status", { user: this.state.user });
  }

  known(name: "signIns" | "madeUp"): SignIns | undefined {
    return this.state.status ? this.state[name] : merged(this.#settings[name], this.state[name]);
  }

  get days(): SignIns {
    return this.known("signIns") ?? SignIns.fromDays([]);
  }

  get today(): string {
    const { today, timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone } = this.#settings;
    return plainDate(this.state.status?.today ?? today ?? dateOf(Date.now(), timeZone));
  }

  get rules(): CalendarOptions {
    const own = rulesOf(this.#settings);
    const { rules: servers, excused, cards, freezes } = this.state.status ?? {};
    // Unless weeks end a run, their first day is a matter of taste, and so the page's.
    const taste = servers?.reset !== "week" && { weekStart: own.weekStart };
    const rules = servers ? { ...taste, ...servers, excused, cards, freezes } : own;
    const offers = this.#settings.readonly && NO_MAKEUPS;
    return { ...rules, ...offers, madeUp: this.known("madeUp"), grace: true };
  }

  decide(date: string, more?: CalendarOptions): CheckIn {
    // The server holds the quota, so marks that this page lacks count as none.
    const madeUp = merged(this.known("madeUp"), SignIns.fromDates([]));
    return this.days.checkIn(date, this.today, { ...this.rules, madeUp, ...more });
  }

  costsCard(date: string): boolean {
    return this.decide(date, { cards: 0 }).reason === "no_cards";
  }

  /** What to draw for the page that has `anchor`. It also asks for whatever that lacks. */
  view(anchor: string): View {
    const { today, rules } = this;
    const { status } = this.state;
    const { src, start, days } = this.#settings;
    const awaitsCampaign = src && !status && !start && !days;
    const options = { ...this.#settings, days: awaitsCampaign ? DAYS_WHILE_WAITING : days };
    const layout = layOut(this.days, today, anchor, rules, options, status);
    this.#shown = needs.monthsShown(layout);
    const lacking = this.#lacking(layout);
    this.#load(lacking);

    const standing = this.#standing(layout);
    for (const cell of layout.cells) cell.nextReward = cell.date === standing.nextReward?.date;
    const { failed, message, loadProblem, question: date } = this.state;
    const hasFailed = lacking.some((month) => failed.includes(month));
    const problem = loadProblem ?? failure(null, "loadFailed", today);
    const retry = message?.retry;
    // The button "Check in" is itself the way to try today again, and its reply has a status.
    const checkInWillDo = src && retry;
    return {
      layout,
      standing,
      question: date && this.costsCard(date) ? { date, cards: status?.cards ?? 0 } : undefined,
      message: hasFailed && !message?.kind ? problem : message,
      canRetry: !!(retry?.date ?? retry?.claim) || (hasFailed && !checkInWillDo),
    };
  }

  /** The server's figures where it has given them, and otherwise those of the days at hand. */
  #standing({ grid, today, rules }: Layout): Standing {
    const { standing, status } = this.state;
    const told: Partial<Standing> = standing?.today === today ? standing : {};
    const streak = told.streak ?? grid.streak;
    // Only a server knows debts, so the days alone may promise a reward that it will not grant.
    const trustsDays = !status && streak.length === grid.streak.length;
    const makeupsLeft = told.makeupsLeft ?? this.days.checkIn(today, today, rules).makeupsLeft;
    return {
      streak,
      nextReward: told.nextReward ?? (trustsDays ? grid.nextReward : null),
      makeupsLeft: this.#settings.readonly ? null : makeupsLeft,
    };
  }

  /** The months, in order, that the view needs. If `src` is to be read, `STATUS` comes last. */
  #lacking(layout: Layout): string[] {
    const { status, isStatusCurrent, asked } = this.state;
    const { src } = this.#settings;
    if (src && !(status && isStatusCurrent)) return [STATUS];
    const first = monthOf(plainDate(layout.rules.starts ?? "0001-01-01"));
    const unknown = [
      ...needs.monthsForCells(this.days, layout),
      ...needs.monthsForStreak(layout),
      ...needs.monthsForGoal(layout),
    ].filter((month) => month >= first);
    if (!src) return needs.inOrder(unknown);
    // A month that was read only for the streak came without its marks, quota and chests.
    const unread = [...unknown, ...this.#shown].filter((month) => !asked.includes(month));
    return unread[0] ? [...needs.inOrder(unread), STATUS] : [];
  }

  #load(lacking: string[]): void {
    const wanted = change.toRequest(this.state, lacking);
    const months = wanted.filter((month) => month !== STATUS);
    if (!this.#settings.src) {
      if (months[0] && !this.#askApp(months))
        this.state = change.loadEnded(this.state, months, "asked");
    } else if (wanted.includes(STATUS) && !this.state.pending) {
      if (!lacking[1]) void this.reload();
      else if (months[0] && !this.#askApp(months)) void this.#read(needs.oneRequest(months));
    }
  }

  ask<T>(type: string, detail: object): Promise<T> | undefined {
    return this.isClosed ? undefined : this.app.ask(type, detail);
  }

  /** A request that takes too long counts as failed, but its answer is still welcome. */
  #askApp(months: string[]): Promise<void> | undefined {
    const answer = this.ask<Update>("needmonths", { months });
    if (!answer) return;
    this.update(change.loadStarted(this.state, months));
    return new Promise((resolve) => {
      const end = (state: State, as: "asked" | "failed") => {
        clearTimeout(timer);
        resolve(this.update(change.loadEnded(state, months, as)));
      };
      const fail = () => end(this.state, "failed");
      const timer = setTimeout(fail, PATIENCE_MS);
      answer.then((update) => end(change.withDays(this.state, update), "asked")).catch(fail);
    });
  }

  /** Reads again all that is shown, and the month of `date`. A failure is kept in the state. */
  async reload(date?: string): Promise<void> {
    const { status, asked } = this.state;
    if (!this.#settings.src) {
      await (this.#shown[0] && this.#askApp(this.#shown));
      return this.update({ standing: undefined });
    }
    // Months that a goal needed come along if there is room, so that its count does not blink.
    const shown = date ? [monthOf(date), ...this.#shown] : this.#shown;
    const all = needs.oneRequest([...shown, ...asked]);
    const months = shown.every((month) => all.includes(month)) ? all : needs.oneRequest(shown);
    await this.#read(status ? months : [], true);
  }

  /** Makes any read that is under way stale. */
  overtakeReads(): number {
    this.state = change.loadEnded(this.state, [STATUS]);
    return ++this.#turn;
  }

  async #read(months: string[], isFull?: boolean): Promise<void> {
    if (this.isClosed) return;
    const turn = this.overtakeReads();
    this.update({
      ...change.loadStarted(this.state, [STATUS]),
      isStatusCurrent: !isFull,
    });
    try {
      const status = await getStatus(this.#settings, months);
      if (turn === this.#turn) {
        const ended = change.loadEnded(this.state, [STATUS]);
        const state = isFull ? change.withoutDays(ended) : ended;
        this.takeStatus(state, status, months[0] ? months : [monthOf(status.today)]);
        this.settleDoubts();
      } else if (status.paid?.[0]) {
        this.#tellStatus();
      }
      // Even a stale read is the only one to tell what it paid.
      if ((this.state.user ?? status.user) === status.user) this.announcePaid(status);
    } catch (why) {
      if (turn === this.#turn) this.readFailed(why);
    }
  }

  readFailed(why: unknown): void {
    const loadProblem = failure(why, "loadFailed", this.today);
    // The next to log in may be someone else.
    if (loadProblem.label === "signedOut") {
      this.state = { ...FRESH, pending: this.state.pending };
      this.#tellStatus();
    }
    this.update({ ...change.loadEnded(this.state, [STATUS], "failed"), loadProblem });
  }

  /** An action whose reply was lost may have got through. */
  settleDoubts(): void {
    for (const doubt of this.state.doubts) {
      if (!change.gotThrough(this.state, doubt)) continue;
      const earned = this.announce(change.broughtBy(this.state, doubt));
      const message = this.successOf(doubt.date, doubt.claim, earned);
      this.update({ doubts: this.state.doubts.filter((other) => other !== doubt), message });
    }
  }

  successOf(date: string, claim: string | undefined, earned: Reward[]): Message {
    return success(claim ? "claimed" : date < this.today ? "madeUp" : "signed", date, earned);
  }

  /** Tells the app of the rewards that it has not heard of, and gives those. */
  announce(rewards: Reward[], user = this.state.user): Reward[] {
    return rewards.filter((reward) => {
      const key = `${user} ${reward.id}`;
      // Only a handler, which names its user, is known to use each id once.
      if (this.isClosed || (user && this.#announced.has(key))) return false;
      this.#announced.add(key);
      this.app.tell("reward", reward);
      return true;
    });
  }

  /** A request also pays what was due from before, such as the rewards of a repair. */
  announcePaid({ paid = [], user }: { paid?: Reward[]; user?: string }): void {
    const news = this.announce(paid, user);
    const { message } = this.state;
    if (!news[0]) return;
    const label = message?.earned ? message.label : "reward";
    const earned = [...(message?.earned ?? []), ...news];
    this.update({ message: success(label, message?.date ?? this.today, earned) });
  }

  /** On another page, what was said of this one no longer holds, and what failed is tried again. */
  turnPage(): void {
    const asked = this.#settings.src ? this.state.asked : [];
    this.update({ asked, failed: [], message: undefined, question: undefined });
  }
}
