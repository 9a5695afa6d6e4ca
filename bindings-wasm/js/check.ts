/** Checks of JavaScript's own types. wasm would wrap or coerce whatever got past them. */

export type ErrorKind =
  | "type"
  | "invalid"
  | "range"
  | "limit"
  | "corrupt"
  | "stray"
  | "missing"
  | "mismatch"
  | "interrupted";

/** What a refused call throws. Nothing was changed. */
export interface DaybitsError extends Error {
  kind: ErrorKind;
}

/** `"2026-05-13"`, or a `Temporal.PlainDate`. */
export type Day = string | { readonly [Symbol.toStringTag]: "Temporal.PlainDate" };
/** A user's own id. Give one past 2^53 as a BigInt or a string. */
export type Uid = number | bigint | string;
/** An object, a Map, or any iterable of pairs. */
export type Pairs<K, V> = Readonly<Record<string, V>> | Iterable<readonly [K, V]>;

export const MAX_U32 = 2 ** 32 - 1;

export function refuse(kind: ErrorKind, message: string): never {
  throw Object.assign(new (kind === "type" ? TypeError : Error)(message), { kind });
}

/** The built-in class of a value. Unlike `instanceof`, it works across realms. */
export function tag(value: unknown): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

export function wrongType(value: unknown, expected: string): never {
  return refuse("type", `got ${tag(value)}, but expected ${expected}`);
}

export function optional<T, U>(value: T | null | undefined, read: (value: T) => U): U | undefined {
  return value == null ? undefined : read(value);
}

export function int(name: string, value: unknown, min = 0, max = MAX_U32): number {
  if (typeof value !== "number" && typeof value !== "bigint")
    wrongType(value, `a number as ${name}`);
  const number = Number(value);
  if (Number.isInteger(number) && number >= min && number <= max) return number;
  return refuse("range", `${name} is a whole number from ${min} to ${max}, not ${value}`);
}

export function size(name: string, value: unknown): number {
  return int(name, value, 0, Number.MAX_SAFE_INTEGER);
}

export function bit(value: unknown): boolean {
  if (typeof value === "string") wrongType(value, "a boolean, or 0 or 1");
  return typeof value === "boolean" ? value : int("a bit", value, 0, 1) === 1;
}

export function text(value: unknown): string {
  return typeof value === "string" ? value : wrongType(value, "a string");
}

export function weekday(value: unknown): string {
  return typeof value === "string" ? value : wrongType(value, 'a weekday such as "sun"');
}

export function word(value: unknown): string | undefined {
  return optional(value, text);
}

export function day(value: unknown): string {
  if (typeof value === "string" || tag(value) === "Temporal.PlainDate") return String(value);
  return wrongType(
    value,
    'a date such as "2026-05-13"; for an instant, use dateOf(instant, timeZone)',
  );
}

/** An id or a reply, as text that has lost no digit. */
export function digits(value: unknown): string {
  if (typeof value === "number" && !Number.isSafeInteger(value)) {
    refuse("range", `${value} is not an exact integer: give it as a string or a BigInt`);
  }
  const isScalar = ["number", "bigint", "string"].includes(typeof value);
  return isScalar ? String(value) : wrongType(value, "an id or reply: an integer or a string");
}

export function list<T>(items: Iterable<T>): T[] {
  const iterable = typeof items === "object" && items !== null && Symbol.iterator in items;
  return iterable ? Array.from(items) : wrongType(items, "an array or another iterable of items");
}

export function pairs<K, V>(given: Pairs<K, V>): (readonly [K | string, V])[] {
  if (tag(given) === "Object" && !(Symbol.iterator in given)) return Object.entries(given);
  return list(given as Iterable<readonly [K, V]>).map((pair) =>
    Array.isArray(pair) && pair.length === 2 ? pair : wrongType(pair, "a [key, value] pair"),
  );
}

/** A call's options. Destructuring a number or a Bitmap would find none, and so use the defaults. */
export function options<T extends object>(given: T | undefined): T {
  const isPlain = tag(given) === "Object" && !("toJSON" in Object(given));
  return given == null ? ({} as T) : isPlain ? given : wrongType(given, "an object of options");
}

/** Refuses the options that a call left over, as a misspelt one would be a silent default. */
export function noMore(rest: object): void {
  for (const name of Object.keys(rest))
    refuse("type", `there is no option "${name}" here; names are in camelCase`);
}
