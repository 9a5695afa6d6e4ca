/** Why a call was refused, for code to test. */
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

/** Marks a refusal from any entry of this package. */
const REFUSAL = Symbol.for("daybits.error");

/**
 * What a refused call throws. Nothing was changed.
 * One of kind `"type"` is an instance of `TypeError` too.
 */
export class DaybitsError extends Error {
  /** Why the call was refused. */
  declare kind: ErrorKind;

  constructor(message: string, kind: ErrorKind = "invalid") {
    super(message);
    this.name = "DaybitsError";
    mark(this, kind);
  }

  static [Symbol.hasInstance](value: unknown): boolean {
    // biome-ignore lint/complexity/noThisInStatic: a subclass must match only its own instances
    const { prototype } = this;
    return prototype === DaybitsError.prototype
      ? REFUSAL in Object(value)
      : Object.prototype.isPrototypeOf.call(prototype, Object(value));
  }
}

function mark(error: Error, kind: ErrorKind): DaybitsError {
  return Object.defineProperty(Object.assign(error, { kind }), REFUSAL, {});
}

export function refusal(kind: ErrorKind, message: string): DaybitsError {
  return kind === "type" ? mark(new TypeError(message), kind) : new DaybitsError(message, kind);
}
