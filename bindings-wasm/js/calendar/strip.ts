/** The strip: the days of the streak's present cycle with what each pays, and the days to make up. */

import { list } from "../check.ts";
import { core } from "../core.ts";
import type { Cell, Reward, Streak } from "../results.ts";
import { type CalendarOptions, SignIns } from "../signin.ts";
import { plainDate } from "../time.ts";
import { addDays, monthOf } from "./dates.ts";
import { type Facts, pointsOf } from "./facts.ts";
import { cells } from "./grids.ts";

/** A longer cycle is shown five weeks at a time, and a shorter one as a week. */
const LONGEST_CYCLE = 35;
const SHORTEST_CYCLE = 3;
/** As far back as a server lists make-ups. */
const MAKE_UP_REACH = 62;
/** A word this long does not fit one of seven columns on a phone, and nor does "Day 100". */
const LONG_WORD = /\S{6}/;

export interface Step {
  /** Its day of the streak. A day to make up has none. */
  number?: number;
  points: number;
  /** Whether it earns more than the day's points. */
  isReward: boolean;
  prize?: string;
}

interface Strip {
  cells: [Cell, ...Cell[]];
  weeks: Cell[][];
  steps: Step[];
}

/** What the core grants for this day of an unbroken run. */
function worth(number: number, rules: CalendarOptions): Reward[] {
  const { points, pointsEnd, rewardEvery, milestones, milestonesOnce } = rules;
  const day = (at: number) => addDays("2000-01-01", at);
  const run = SignIns.fromDates(Array.from({ length: number - 1 }, (_, at) => day(at + 1)));
  // Only the server knows whether this run was the one to earn a milestone that comes once.
  const paying = { points, pointsEnd, rewardEvery, milestones: milestonesOnce ? [] : milestones };
  return run.checkIn(day(number), day(number), paying).earned;
}

/** The lengths of the streak at which the cycle after `done` days starts and ends. */
function cycle(done: number, rules: CalendarOptions, prizes: string[], { coming }: Facts) {
  const around = (rules: CalendarOptions) => core().rewards_around(done, rules);
  const paid = Math.max(list(rules.points ?? []).length, rules.rewardEvery ?? 0);
  const own = coming ? 0 : prizes.length;
  const rewardEvery = [paid, own].find((days) => days >= SHORTEST_CYCLE);
  const toMilestone = !rewardEvery && !paid && !coming && around(rules);
  return toMilestone || (around({ rewardEvery: rewardEvery ?? 7 }) ?? [0, 0]);
}

function inRows(days: Cell[], columns: number): Cell[][] {
  const rows = [];
  for (let at = 0; at < days.length; at += columns) rows.push(days.slice(at, at + columns));
  return rows;
}

/** While the streak is unknown it gives nothing, or the app's prizes if no day of it is known. */
export function strip(
  signIns: SignIns,
  today: string,
  rules: CalendarOptions,
  streak: Streak,
  prizes: string[],
  facts: Facts,
): Strip | undefined {
  const { coming, makeUps = [] } = facts;
  if (streak.truncated && (streak.length || !prizes[0])) return;
  const range = (first: string, last: string) => signIns.rangeGrid(first, last, today, rules);
  const opens = plainDate(rules.starts ?? today);
  const upcoming = opens > today ? opens : today;

  // A cycle stays in view on the day that completes it, and once the campaign is over.
  const isAtRest = streak.signedToday || coming?.length === 0;
  const done = Math.max(streak.length - Number(isAtRest), 0);
  const [previous, next] = cycle(done, rules, prizes, facts);
  const skipped = done - ((done - previous) % LONGEST_CYCLE);
  const length = Math.min(next - skipped, LONGEST_CYCLE);

  const signed = signIns.dates().filter((date) => date >= (streak.start ?? today) && date <= today);
  const { weeks } = range(upcoming, addDays(upcoming, 7));
  const isComing = (cell: Cell) => {
    if (coming) return coming.some(({ date }) => date === cell.date);
    if (rules.reset === "week") return weeks[0]?.some((day) => day?.date === cell.date);
    return cell.date >= today && (!rules.reset || monthOf(cell.date) === monthOf(upcoming));
  };
  const run = cells(range(signed[skipped] ?? upcoming, addDays(upcoming, length)))
    .filter((cell) => !cell.outside && (signed.includes(cell.date) || isComing(cell)))
    .slice(0, length);
  if (!run[0]) return;

  const step = ({ date }: Cell, at: number): Step => {
    const number = at < run.length ? skipped + at + 1 : undefined;
    const offer = (number ? coming : makeUps)?.find((offer) => offer.date === date);
    const all = offer?.earned ?? (number ? worth(number, rules) : []);
    // A month's totals have their chests.
    const earned = all.filter(({ kind }) => kind !== "month_total");
    const isReward = earned.some(({ kind }) => kind !== "points");
    // A server that says what it pays is believed over the app's labels.
    const hasPrize = number && (isReward || !coming);
    const prize = hasPrize ? prizes[(number - 1) % prizes.length] : undefined;
    return { number, points: pointsOf(earned), isReward, prize };
  };
  const reach = streak.truncated ? 0 : Math.min(rules.makeupDays ?? 0, MAKE_UP_REACH);
  const lately = (cards?: number) =>
    cells(signIns.rangeGrid(addDays(today, -reach), today, today, { ...rules, cards }));
  // A day that lacks only a card stays, and an unknown one is listed so that it is loaded.
  const isListed = lately(1).map(({ state }) => /can_make_up|unknown/.test(state));
  const missed = lately(rules.cards)
    .filter((cell, at) => !cell.today && !cell.outside && isListed[at])
    .slice(-7);
  const shown = [...run, ...missed] as Strip["cells"];
  const steps = shown.map(step);
  const isWide = ({ number = 0, prize = "" }: Step) => number > 99 || LONG_WORD.test(prize);
  const columns = steps.some(isWide) ? 4 : 7;
  return { cells: shown, weeks: [...inRows(run, columns), ...inRows(missed, columns)], steps };
}
