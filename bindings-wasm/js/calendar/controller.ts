/** Joins `<daybits-calendar>` to its session: it draws the state, and turns input into actions. */

import { optional, refuse } from "../check.ts";
import { Actions } from "./actions.ts";
import { announcement, checkInButton, navigation, retryButton } from "./controls.ts";
import { monthOf } from "./dates.ts";
import type { Settings } from "./events.ts";
import { hasPages, moveFocus, turnPages } from "./keyboard.ts";
import type { Layout } from "./layout.ts";
import { calendar } from "./markup.ts";
import { firstOf } from "./render.ts";
import { type App, Session } from "./session.ts";
import css from "./styles.css";
import { type Child, patch, tree } from "./tree.ts";
import { Wording } from "./wording.ts";

const MINUTE_MS = 60_000;
/** A second click this soon and this near is the rest of a double tap. */
const DOUBLE_TAP = { ms: 600, pixels: 24 };

/** The elements that are in a page. */
const connected = new Set<Controller>();

export class Controller implements App {
  readonly settings: Settings = {};
  readonly #host: HTMLElement;
  readonly #root: ShadowRoot;
  /** Only where style sheets cannot be adopted, as a strict style policy forbids the tag. */
  readonly #style: Child;
  #session = new Session(this);
  #actions = new Actions(this.#session);
  readonly #language = new MutationObserver(() => this.redraw());
  /** What is on the screen. */
  #drawn?: { layout: Layout; today: string; focused: string; question?: string; pending?: string };
  #focused = "";
  /** The settings that were assigned since the last draw, if a draw is due. */
  #assigned?: Set<string>;
  #timer?: ReturnType<typeof setTimeout>;
  #openedMonthAt?: MouseEvent;

  constructor(host: HTMLElement) {
    this.#host = host;
    this.#root = host.attachShadow({ mode: "open" });
    if (this.#root.adoptedStyleSheets) {
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(css);
      this.#root.adoptedStyleSheets = [sheet];
    } else {
      this.#style = tree("style", {}, css);
    }
    this.#show(tree("slot", {}));
    this.#root.addEventListener("click", (event) => this.#click(event as MouseEvent));
    this.#root.addEventListener("keydown", (event) => this.#press(event as KeyboardEvent));
  }

  get(name: keyof Settings): unknown {
    const isLearnt = (name === "signIns" || name === "madeUp") && this.#session.state[name];
    return isLearnt ? this.#session.known(name) : this.settings[name];
  }

  set(name: keyof Settings, value: unknown): void {
    const before = this.get(name);
    const assigned = this.redraw().add(name);
    Object.assign(this.settings, { [name]: value });
    const isNewUser = (name === "user" || name === "src") && value !== before;
    // The app's days were the last user's, unless they came with this one.
    const dropsDays = isNewUser && name === "user" && before !== undefined;
    if (dropsDays && !assigned.has("signIns")) this.settings.signIns = undefined;
    if ((dropsDays || (name === "signIns" && before)) && !assigned.has("madeUp"))
      this.settings.madeUp = undefined;
    if (name === "madeUp") this.#session.update({ madeUp: undefined });
    if ((name === "view" || name === "month") && value !== before)
      this.#session.update({ message: undefined, question: undefined });
    if (name === "signIns" || isNewUser) {
      this.#session.isClosed = true;
      this.#session = new Session(this);
      this.#actions = new Actions(this.#session);
    }
  }

  /** Starts or stops watching the page and the clock. */
  connect(isConnected: boolean): void {
    const method = isConnected ? "addEventListener" : "removeEventListener";
    for (const type of ["visibilitychange", "pageshow", "online"])
      window[method](type, this.#comeBack);
    clearTimeout(this.#timer);
    if (isConnected) {
      connected.add(this);
      this.#language.observe(document, { subtree: true, attributeFilter: ["lang"] });
      // A framework may have kept the element aside for any length of time.
      if (this.#drawn) this.#catchUp();
    } else {
      connected.delete(this);
      this.#language.disconnect();
    }
    this.redraw();
  }

  readonly #comeBack = (event: Event): void => {
    const isFirstShowing = (event as PageTransitionEvent).persisted === false;
    if (document.visibilityState !== "hidden" && !isFirstShowing) this.#catchUp();
  };

  #catchUp(): void {
    if (this.settings.src) void this.refresh();
    else this.#session.update({ failed: [] });
  }

  refresh(): Promise<void> {
    return this.#actions.refresh();
  }

  wrote(): void {
    const { src } = this.settings;
    for (const other of connected)
      if (other !== this && src && other.settings.src === src) void other.refresh();
  }

  /** Wakes each minute too, as timers stand still while a device sleeps. */
  #watchClock(): void {
    const untilEnd = () => {
      const { status } = this.#session.state;
      return status ? Date.parse(status.endsAt) - Date.now() : MINUTE_MS;
    };
    // Past the end, this clock may be ahead of the server's, so each wait is longer than the last.
    const wanted = Math.max(Math.abs(untilEnd()), 500);
    const wait = Math.min(wanted, MINUTE_MS - (Date.now() % MINUTE_MS));
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      const isIdle = !this.#session.state.loading[0] && !this.#session.state.pending;
      if (untilEnd() <= 0 && isIdle && document.visibilityState !== "hidden") this.#catchUp();
      else if (this.#session.today !== this.#drawn?.today) this.redraw();
      else this.#watchClock();
    }, wait);
  }

  ask<T>(type: string, detail: object): Promise<T> | undefined {
    let answer: Promise<T> | undefined;
    let isLate = false;
    const respondWith = (given: T) => {
      if (isLate || typeof given === "function")
        refuse("type", "give respondWith a promise, before the listener awaits anything");
      answer = Promise.resolve(given);
    };
    this.tell(type, { ...detail, respondWith });
    isLate = true;
    return answer;
  }

  tell(type: string, detail: object): boolean {
    const init = { detail, bubbles: true, composed: true, cancelable: type === "beforecheckin" };
    return this.#host.dispatchEvent(new CustomEvent(type, init));
  }

  /** Draws once, however many things change together. */
  redraw(): Set<string> {
    if (this.#assigned) return this.#assigned;
    queueMicrotask(() => {
      this.#assigned = undefined;
      try {
        if (this.#host.isConnected && !this.#host.hasAttribute("defer-hydration")) this.#draw();
      } catch (error) {
        this.#show((error as Error).message);
        throw error;
      }
    });
    this.#assigned = new Set();
    return this.#assigned;
  }

  #show(body: Child, news: Child[] = []): void {
    patch(this.#root, [this.#style, body, tree("div", { role: "status" }, ...news)]);
  }

  /** The day whose month, year or week is shown. A view that was on today follows it past midnight. */
  #anchor(today: string): string {
    const before = this.#drawn;
    if (before && before.today !== today && before.layout.cells.some((cell) => cell.today)) {
      if (this.#focused) this.settings.month = undefined;
      this.#focused = "";
    }
    const first = optional(this.settings.month, firstOf);
    const isShown = (date: string) => date && (!first || monthOf(date) === monthOf(first));
    return [this.#focused, today].find(isShown) ?? first ?? today;
  }

  #words(): Wording {
    // `closest` stops at the edge of another component's shadow.
    const marked = this.#host.closest("[lang]") ?? document.documentElement;
    const language = marked.getAttribute("lang") || navigator.language;
    return new Wording(this.settings.locale ?? language, this.settings.labels);
  }

  #draw(): void {
    const session = this.#session;
    const { today } = session;
    const { theme, readonly, renderDay } = this.settings;
    const anchor = this.#anchor(today);
    const { layout, standing, question, message, canRetry } = session.view(anchor);
    this.#watchClock();

    const { loading, pending } = session.state;
    const isBusy = loading.length > 0;
    const dates = layout.cells.map((cell) => cell.date);
    const focused = [anchor, today].find((date) => dates.includes(date)) ?? layout.cells[0].date;
    const picture = { ...layout, words: this.#words(), renderDay, focused, pending };
    const isSignedOut = message?.label === "signedOut" && canRetry;
    const retry = canRetry && retryButton(picture);
    const news = announcement(picture, standing, message);

    // A placeholder from the server knows more than the element does, until a load succeeds.
    const knowsLess = !this.#drawn && standing.streak.truncated && (isBusy || canRetry);
    if (knowsLess && !isSignedOut && this.#host.querySelector(".daybits")) {
      this.#show(tree("slot", {}), [...news, retry]);
      return;
    }

    const actions = [
      !readonly && checkInButton(picture, layout.grid.streak.signedToday, isSignedOut),
      retry,
    ];
    const around = { standing, theme, readonly, question, actions, isBusy };
    const hadFocus = this.#root.activeElement;
    this.#show(
      calendar(picture, {
        ...around,
        navigation: navigation(picture),
        celebrated: message?.earned,
      }),
      news,
    );
    const before = this.#drawn;
    this.#drawn = { layout, today, focused, question: question?.date, pending };
    this.#keepFocus(hadFocus, before?.question);
    if (focused !== before?.focused || layout.view !== before.layout.view) this.#reveal();
    if (before?.pending && !pending && message?.kind) this.#revealMessage();
  }

  /** The answer to an action comes up from below the fold, unless the user has scrolled away. */
  #revealMessage(): void {
    const { top, bottom } = this.#host.getBoundingClientRect();
    if (top < innerHeight && bottom > innerHeight)
      this.#root.lastElementChild?.scrollIntoView({ block: "nearest" });
  }

  get #focusedCell(): HTMLElement | null {
    return this.#root.querySelector('td[tabindex="0"]');
  }

  /** The focus follows the days, and goes back to them from a button that has gone. */
  #keepFocus(had: Element | null, lastQuestion?: string): void {
    // A question opens on Cancel, so that a key which is still held spends nothing.
    if (this.#drawn?.question && this.#drawn.question !== lastQuestion)
      this.#root.querySelector<HTMLElement>('[part="cancel"]')?.focus();
    else if (had && (had.localName === "td" || !had.isConnected))
      this.#focusedCell?.focus({ preventScroll: true });
  }

  /** Scrolls the days alone, and never the page. */
  #reveal(): void {
    const cell = this.#focusedCell;
    const scroller = cell?.closest("div");
    if (cell && scroller) {
      const frame = scroller.getBoundingClientRect();
      scroller.scrollLeft += cell.getBoundingClientRect().x - frame.x - frame.width / 2;
    }
  }

  #goTo(date: string, layout: Layout): void {
    this.#focused = date;
    if (hasPages(layout)) this.settings.month = monthOf(date);
    if (!layout.cells.some((cell) => cell.date === date)) this.#session.turnPage();
    this.redraw();
  }

  #choose(date: string, layout: Layout): void {
    this.#goTo(date, layout);
    // A heatmap's cells are too small to spend a make-up on by a slip.
    if (layout.view === "year") this.set("view", "month");
    else if (!layout.isHeatmap) this.#actions.checkIn(date);
  }

  #isSecondTap({ timeStamp, x, y }: MouseEvent): boolean {
    const first = this.#openedMonthAt;
    if (!first || timeStamp - first.timeStamp > DOUBLE_TAP.ms) return false;
    return Math.hypot(x - first.x, y - first.y) < DOUBLE_TAP.pixels;
  }

  #click(event: MouseEvent): void {
    // The path also leads out of a day's slotted content.
    const path = event.composedPath() as HTMLElement[];
    const isOwn = (node: HTMLElement) => node.getRootNode?.() === this.#root;
    const target = path.find((node) => isOwn(node) && node.matches?.("td, button[part]"));
    const { date, claim } = target?.dataset ?? {};
    const action = target?.getAttribute("part");
    if (this.#isSecondTap(event)) return;
    // Below a placeholder, this is the only button.
    if (action === "retry") this.#actions.retry();
    if (!this.#drawn) return;

    const { layout, focused } = this.#drawn;
    if (date) {
      if (layout.view === "year") this.#openedMonthAt = event;
      this.#choose(date, layout);
    } else if (claim) {
      this.#actions.start({ claim });
    } else if (action === "check-in") {
      this.#actions.start({});
    } else if (action === "confirm" || action === "cancel") {
      this.#actions.answer(action === "confirm");
    } else if (action === "month" || action === "year") {
      this.set("view", action);
    } else if (action === "previous" || action === "next") {
      this.#goTo(turnPages(focused, action === "next" ? 1 : -1, layout), layout);
    }
  }

  #press(event: KeyboardEvent): void {
    const cell = event.target as HTMLElement;
    const layout = this.#drawn?.layout;
    if (event.key === "Escape" && this.#drawn?.question) {
      // A dialog around the calendar stays open.
      event.preventDefault();
      this.#actions.answer(false);
    }
    if (!layout || !cell.dataset.date || event.altKey || event.metaKey) return;
    const date = moveFocus(event, cell, layout);
    const isChoice = event.key === "Enter" || event.key === " ";
    if (date) this.#goTo(date, layout);
    else if (isChoice && !event.repeat) this.#choose(cell.dataset.date, layout);
    if (date || isChoice) event.preventDefault();
  }
}
