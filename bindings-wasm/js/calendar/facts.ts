/** What only a server knows. An older server, an app's own routes and a static view give none of it. */

import type { Reward } from "../results.ts";

/** What signing one day would do. */
export interface Offer {
  date: string;
  /** The streak's length afterwards. */
  length: number;
  earned: Reward[];
  costsCard: boolean;
}

/** The reward for so many days in a month. */
export interface Chest {
  days: number;
  points: number;
  state: "locked" | "claimable" | "reached" | "claimed";
  id: string | null;
}

export interface MonthFacts {
  month: string;
  signed: number;
  makeupsLeft: number | null;
  chests: Chest[];
}

/** A server's status fits this. Its `months` and `makeUps` should cover every month that is shown. */
export interface Facts {
  /** The kinds of reward that wait in `unpaid` for a claim. */
  claim?: Reward["kind"][];
  unpaid?: Reward[];
  coming?: Offer[];
  makeUps?: Offer[];
  months?: MonthFacts[];
  cards?: number;
  freezes?: number;
  total?: number | null;
  longest?: number | null;
}

/** Making up `date` would spend one of the user's `cards`, of which there may be none. */
export interface Question {
  date: string;
  cards: number;
}

export function pointsOf(rewards: Reward[]): number {
  // An older server's rewards have no points.
  return rewards.reduce((sum, { points = 0 }) => sum + points, 0);
}
