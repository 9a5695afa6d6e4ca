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
}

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
}

/** The reward at `length` days, which comes on `date` if the user signs in every day. */
export interface NextReward {
  length: number;
  /** The length that earned the one before, or 0. */
  previous: number;
  remaining: number;
  date: string;
}

/** A month or a year in weeks of seven cells, padded with `null`. */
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
  reason: "already_signed" | "future" | "too_old" | "excused" | "quota" | "unknown" | null;
  /** The day to load before asking again. */
  needs: string | null;
  writes: Write[];
  /** The current streak once the writes are done. */
  streak: Streak;
  /** The streak length of each reward that it earns. */
  rewards: number[];
}
