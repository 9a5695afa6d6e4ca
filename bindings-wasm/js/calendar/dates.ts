/** Steps between dates, for moving through a view. They stop at the ends of years 1 to 9999. */

export function utc(date: string): Date {
  return new Date(`${date}T00:00Z`);
}

function iso(date: Date): string {
  const text = date.toISOString().slice(0, 10);
  return text[0] === "+" ? "9999-12-31" : text < "0001" ? "0001-01-01" : text;
}

export function addDays(date: string, days: number): string {
  return iso(new Date(utc(date).getTime() + days * 864e5));
}

/** The same day of another month, or that month's last. */
export function addMonths(date: string, months: number): string {
  const moved = utc(date);
  const day = moved.getUTCDate();
  moved.setUTCMonth(moved.getUTCMonth() + months + 1, 0);
  moved.setUTCDate(Math.min(day, moved.getUTCDate()));
  return iso(moved);
}

export function monthOf(date: string): string {
  return date.slice(0, 7);
}
