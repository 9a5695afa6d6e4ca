/** What the user asks for: check-ins, make-ups and claims. They take turns, and need no DOM. */

import type { CheckIn, Reward } from "../results.ts";
import { monthOf } from "./dates.ts";
import type { ServerOutcome, Update } from "./events.ts";
import { failure, type Message, refusal } from "./messages.ts";
import { patiently, post, readOutcome } from "./requests.ts";
import type { Session } from "./session.ts";
import * as change from "./state.ts";
import { type Action, type Doubt, STATUS } from "./state.ts";

export class Actions {
  readonly #session: Session;
  #queue: Promise<void> = Promise.resolve();
  /** What is queued or under way, so that a double click asks once. */
  readonly #waiting = new Set<string | undefined>();

  constructor(session: Session) {
    this.#session = session;
  }

  /** A tap on today stays a check-in, and never becomes a make-up, however long it waits. */
  checkIn(date: string): void {
    this.start(date === this.#session.today ? {} : { date });
  }

  start(action: Action): void {
    const session = this.#session;
    const key = action.claim ?? action.date;
    if (this.#waiting.has(key) || session.app.settings.readonly) return;
    this.#waiting.add(key);
    const { user } = session.state;
    this.#queue = this.#queue.then(async () => {
      await this.#run(action, user);
      this.#waiting.delete(key);
    });
  }

  answer(mayUseCard: boolean): void {
    const date = this.#session.state.question;
    this.#session.update({ question: undefined });
    if (date && mayUseCard) this.start({ date, mayUseCard });
  }

  retry(): void {
    const action = this.#session.state.message?.retry;
    this.#session.turnPage();
    if (action) this.start(action);
  }

  /** It waits its turn, as a read beside a write may or may not see it. */
  refresh(): Promise<void> {
    return this.#queue.then(() => this.#session.reload());
  }

  async #run(action: Action, user?: string): Promise<void> {
    const session = this.#session;
    const date = action.date ?? session.today;
    const isSameUser = () => !user || user === session.state.user;
    const lacksRules = session.app.settings.src && !session.state.status && action.date;
    try {
      // The second half of a double click must not replace the news of the first.
      const isDone = !action.claim && session.decide(date).reason === "already_signed";
      if (isDone || lacksRules || !isSameUser()) return;
      const message: Message | undefined = action.claim ? undefined : { label: "pending", date };
      session.update({ pending: action.claim ?? date, question: undefined, message });
      await this.#prepare(action);
      if (isSameUser()) await this.#attempt(action);
    } catch (why) {
      const message = failure(why, "failed", date, action);
      if (message.label === "signedOut" && session.app.settings.src) session.readFailed(why);
      else if (isSameUser()) session.update({ message, isStatusCurrent: false });
    } finally {
      const { message } = session.state;
      const kept = message?.label === "pending" ? undefined : message;
      session.update({ pending: undefined, message: kept });
    }
  }

  /** Learns what the action depends on. */
  async #prepare({ date, mayUseCard }: Action): Promise<void> {
    const session = this.#session;
    const { doubts, isStatusCurrent } = session.state;
    if (session.app.settings.src) {
      // Since the last read, a card may have been bought, or the quota used in another tab.
      const mayCostCard = date && date < session.today && session.rules.makeupCards && !mayUseCard;
      // A lost reply is judged by the status that follows it, before anything else changes that.
      if (mayCostCard || (doubts[0] && !isStatusCurrent)) await session.reload(date);
      if (mayCostCard && session.state.failed.includes(STATUS)) throw new Error();
      return;
    }
    // A make-up may join a run that reaches a month which the view did not need.
    for (let asked: string | undefined; ; ) {
      const { needs } = session.decide(date ?? session.today);
      if (!needs || needs === asked) return;
      asked = needs;
      const update = await patiently(() =>
        session.ask<Update>("needmonths", { months: [monthOf(needs)] }),
      );
      if (update) session.update(change.withDays(session.state, update));
    }
  }

  async #attempt(action: Action): Promise<void> {
    const session = this.#session;
    const date = action.date ?? session.today;
    if (session.isClosed) return;
    if (action.claim) return this.#send(action, date);

    const decision = session.decide(date);
    if (decision.reason === "already_signed") return;
    const costsCard = session.costsCard(date);
    if (costsCard && !(action.mayUseCard && decision.accepted))
      return session.update({ question: date });
    if (!decision.accepted && !decision.needs)
      return session.update({ message: refusal(decision, date) });

    let message: Message | undefined;
    const refuse = (text: string) => {
      message = refusal({ accepted: false, message: text }, date);
    };
    if (session.app.tell("beforecheckin", { date, costsCard, refuse }) && !message)
      await this.#send(action, date, decision);
    else session.update({ message });
  }

  async #send(action: Action, date: string, decision?: CheckIn): Promise<void> {
    const session = this.#session;
    const { settings } = session.app;
    const answer = decision && session.ask("checkin", { date, decision });
    if (!answer && !settings.src) return;
    const doubt = this.#expect(date, action.claim, decision);
    session.overtakeReads();
    try {
      const outcome = await (answer
        ? patiently(() => answer.then(readOutcome))
        : post(settings, action, session.state.user));
      this.#receive(outcome ?? { accepted: true, earned: doubt.earned }, action, date);
    } catch (why) {
      // A 4xx says that nothing was done. After anything else, that is not known.
      if (!/^4/.test(Object(why).status))
        session.update({ doubts: [...this.#doubtsBut(date, action.claim), doubt] });
      throw why;
    } finally {
      session.app.wrote();
    }
  }

  #doubtsBut(date: string, claim?: string): Doubt[] {
    const { doubts } = this.#session.state;
    return doubts.filter((doubt) => (doubt.claim ?? doubt.date) !== (claim ?? date));
  }

  /** Rewards that wait for a claim are announced when they are claimed. */
  #paidAtOnce(rewards: Reward[] = []): Reward[] {
    return rewards.filter(({ kind }) => !this.#session.state.status?.claim?.includes(kind));
  }

  /** What the action will bring, by the server's offer or else by the element's own decision. */
  #expect(date: string, claim?: string, decision?: CheckIn): Doubt {
    const { state } = this.#session;
    const { coming, makeUps = [], unpaid = [], nextReward } = state.status ?? {};
    if (!decision) return { date, claim, earned: unpaid.filter(({ id }) => id === claim) };
    const offer = coming?.concat(makeUps).find((offer) => offer.date === date);
    // A server that makes no offers may keep debts, so only its next reward is sure.
    const isSure = ({ kind, at }: Reward) =>
      !this.#session.app.settings.src || (kind !== "points" && at === nextReward?.length);
    return {
      date,
      earned: this.#paidAtOnce(offer?.earned ?? decision.earned.filter(isSure)),
      length: (offer ?? decision.streak).length,
      total: change.totalOfMonth(state, date) + 1,
    };
  }

  #receive(outcome: ServerOutcome, action: Action, asked: string): void {
    const session = this.#session;
    const { claim } = action;
    const { status, accepted, date = asked, paid = [] } = outcome;
    if (session.app.settings.src && status) {
      // The reply shows today's month. Any other stays on the screen until it has been read again.
      const month = monthOf(status.today);
      const isWhole = session.state.asked.every((other) => other === month);
      const state = isWhole ? change.withoutDays(session.state) : session.state;
      session.takeStatus(state, status, [month]);
      session.update({ isStatusCurrent: isWhole });
    } else {
      session.update(change.withOutcome(session.state, outcome, date, session.today));
    }

    // The page now shows another account, which asked for nothing.
    if (outcome.reason === "other_user") return;
    if (accepted) session.update({ doubts: this.#doubtsBut(date, claim) });
    else session.update({ message: refusal(outcome, date, action) });
    session.settleDoubts();
    if (accepted) {
      const claimed = paid.filter(({ id }) => id === claim);
      const earned = claim ? claimed : this.#paidAtOnce(outcome.earned);
      session.update({ message: session.successOf(date, claim, earned) });
      session.announce(earned);
    }
    session.announcePaid(outcome);
  }
}
