/** What the element says about an action or a load. */

import type { Reward } from "../results.ts";
import type { ServerOutcome } from "./events.ts";
import type { Label } from "./labels.ts";

/** What the user asked for. With neither a date nor a claim, it is today's check-in. */
export interface Action {
  date?: string;
  claim?: string;
  mayUseCard?: boolean;
}

export interface Message {
  label: Label;
  /** The app's own words, in place of the label's. */
  text?: string;
  /** Screen readers hear every message; only those with a kind are shown. */
  kind?: "failed" | "refused" | "earned";
  /** The day that it is about. */
  date: string;
  earned?: Reward[];
  /** The action that failed. */
  retry?: Action;
}

const REASONS = new Map<unknown, Label>([
  ["already_signed", "alreadySigned"],
  ["future", "notYet"],
  ["too_old", "tooOld"],
  ["excused", "excused"],
  ["quota", "quota"],
  ["no_cards", "noCards"],
  ["nothing_to_claim", "claimed"],
]);

/** The core's own reason "unknown" explains nothing to a user. */
export function ownWords({ message, reason }: Partial<ServerOutcome>): string | undefined {
  const words = [message, !REASONS.has(reason) && reason !== "unknown" && reason];
  return words.find((text): text is string => typeof text === "string" && text !== "");
}

export function success(label: Label, date: string, earned: Reward[]): Message {
  return { label, kind: earned[0] && "earned", date, earned };
}

export function refusal(outcome: ServerOutcome, date: string, retry?: Action): Message {
  const label = outcome.outside ? "outside" : REASONS.get(outcome.reason);
  const text = ownWords(outcome);
  if (!label && !text) return { label: "failed", kind: "failed", date, retry };
  return { label: label ?? "failed", text, kind: "refused", date };
}

export function failure(why: unknown, label: Label, date: string, retry?: Action): Message {
  const { status, ownText: text } = Object(why);
  return { label: status === 401 ? "signedOut" : label, text, kind: "failed", date, retry };
}
