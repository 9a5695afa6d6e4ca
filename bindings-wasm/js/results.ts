/** The plain objects that `SignIns` returns. */

/** A run of signed days. */
export interface Streak {
  length: number;
  /** The calendar days from `start` to `end`. */
  span: number;
  start: string | null;
  end: string | null;
  signedToday: boolean;
  /** Whether it touches an unknown day, and so may be longer. */
  truncated: boolean;
  /** That unknown day. */
  needs: string | null;
  /** How many freezes it holds. */
  freezes: number;
}

/** A run of weeks or months that met a goal. Today's counts once it is met. */
export interface GoalStreak {
  length: number;
  /** The signed days of today's period so far. */
  done: number;
  /** Whether the unknown day `needs` could change either. */
  truncated: boolean;
  needs: string | null;
}

/** A reward for reaching `at` days. */
export interface Reward {
  kind: "every" | "milestone" | "month_total" | "points";
  at: number;
  /** Its amount, or 0. */
  points: number;
  /** Stable, and unique for its user, so that the app can pay it once. */
  id: string;
}

/** Why a check-in was not accepted. */
export type Reason =
  "already_signed" | "future" | "too_old" | "excused" | "quota" | "unknown" | "no_cards";

/** What a calendar shows for one day. */
export type DayState =
  | "signed"
  | "made_up"
  | "missed"
  | "can_make_up"
  | "rest"
  | "frozen"
  | "today"
  | "future"
  | "unknown";

/** One day of a grid. */
export interface Cell {
  date: string;
  state: DayState;
  /** Whether it is today, signed or not. */
  today: boolean;
  inStreak: boolean;
  nextReward: boolean;
  /** Whether it is outside the campaign. */
  outside: boolean;
}

/** The reward at `length` days, which comes on `date` if the user signs in every day. */
export interface NextReward {
  length: number;
  /** The length that earned the one before, or 0. */
  previous: number;
  remaining: number;
  date: string;
}

/** A range of days in weeks of seven cells, padded with `null`. */
export interface Grid {
  weeks: (Cell | null)[][];
  /** How many of its days are signed or made up. */
  signed: number;
  streak: Streak;
  nextReward: NextReward | null;
}

/** A bit to SETBIT: a sign-in, or the `mark` of a make-up. */
export interface Write {
  date: string;
  key: string;
  offset: number;
  mark: boolean;
}

/** The decision on a check-in. */
export interface CheckIn {
  accepted: boolean;
  reason: Reason | null;
  /** The day to load before asking again. */
  needs: string | null;
  writes: Write[];
  /** The current streak once the writes are done. */
  streak: Streak;
  /** The streak length of each reward that it earns. */
  rewards: number[];
  /** Each reward that it earns, monthly totals included. */
  earned: Reward[];
  nextReward: NextReward | null;
  /** What is then left of the quota of the day's month. */
  makeupsLeft: number | null;
  /** Whether the day is outside the campaign. The reason is then `"excused"`. */
  outside: boolean;
}
