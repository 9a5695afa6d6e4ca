// Lists every way in which a value can be read. The page asks when more than one of them fits.

import { Bitmap } from "daybits";

export interface Reading {
  /** How it was read, to show. */
  how: string;
  /** The value's bytes, or the text of a BITFIELD reply. */
  value: Bitmap | string;
  /** Why the user must agree to it, even if no other reading fits. */
  doubt?: string;
}

/** A reading, or the library's reason for refusing it. Lists of them have the likeliest first. */
export type Attempt = Reading | Error;

interface Notation {
  how: string;
  looksLike(text: string): boolean;
  read(text: string): Bitmap | string;
  /** Whether `redis-cli GET key | ...` writes it, and so may have added a newline. */
  isPiped?: boolean;
}

const NEWLINE = 0x0a;
/** A type, a length, a version and a checksum. */
const SMALLEST_DUMP = 12;

const isQuoted = (text: string) => /["'\\]|^\((error|empty)/.test(text);
const isHex = (text: string) => /^((0x)?[\da-f]+\b[\s,:]*)+$/i.test(text);
const isInteger = (text: string) => /\(integer\)|^\d+$|^\[\s*\d+\s*\]$/.test(text);
/** Hex with a digit missing is likelier than base64 that has lost its padding. */
const isBase64 = (text: string) =>
  /^[\w+/\r\n-]+=*$/.test(text) && (!isHex(text) || text.length % 4 === 0);

/** By their names in "Written as". */
const NOTATIONS: Record<string, Notation> = {
  cli: { how: "redis-cli output", looksLike: isQuoted, read: Bitmap.fromCli },
  hex: {
    how: "hex",
    looksLike: (text) => isHex(text) && !/^\d(\d\d)*$/.test(text),
    read: Bitmap.fromHex,
    isPiped: true,
  },
  bitfield: { how: "a BITFIELD reply", looksLike: isInteger, read: String },
  base64: { how: "base64", looksLike: isBase64, read: Bitmap.fromBase64, isPiped: true },
  letters: {
    how: "the letters' own bytes",
    looksLike: (text) => !isQuoted(text) && !isHex(text) && !isInteger(text) && !text.endsWith("="),
    read: readLetters,
  },
};

/** What `redis-cli --raw` shows. Only the reader of pipes knows an error reply with no label. */
function readLetters(text: string): Bitmap {
  Bitmap.fromCliRaw(new TextEncoder().encode(`${text}\n`));
  return Bitmap.fromCli(text);
}

export function attempt<T>(read: () => T): T | Error {
  try {
    return read();
  } catch (error) {
    return error as Error;
  }
}

/** A checksum ends each DUMP, so no plain value passes for one. */
function asDump(bytes: Uint8Array): Attempt {
  const read = (payload: Uint8Array) =>
    attempt(() => ({ how: "a DUMP payload", value: Bitmap.fromDump(payload) }));
  const whole = read(bytes);
  return whole instanceof Error && bytes.at(-1) === NEWLINE ? read(bytes.slice(0, -1)) : whole;
}

function looksLikeDump(bytes: Uint8Array): boolean {
  return bytes[0] === 0 && bytes.length >= SMALLEST_DUMP && bytes.slice(-8).some(Boolean);
}

function withDoubt(how: string, value: Bitmap): Reading {
  const doubt = /^(..)*efbfbd/.test(value.toHex())
    ? "EF BF BD is what a client leaves of a byte that it decodes as text, so these days are probably wrong. Read the key as bytes."
    : undefined;
  return { how, value, doubt };
}

/** Bytes may be a DUMP, a value and the newline of a pipe, or only the value. */
function readBytes(how: string, value: Bitmap, isPiped = false): Attempt[] {
  const bytes = value.toBytes();
  const dump = asDump(bytes);
  if (!(dump instanceof Error)) return [withDoubt(dump.how, dump.value as Bitmap)];

  const attempts: Attempt[] = looksLikeDump(bytes) ? [dump] : [];
  if (isPiped && bytes.at(-1) === NEWLINE) {
    const dropped = `${how}, without the newline that redis-cli adds`;
    attempts.push(attempt(() => withDoubt(dropped, Bitmap.fromCliRaw(bytes))));
  }
  return [...attempts, withDoubt(how, value)];
}

function readNotation({ how, read, isPiped }: Notation, text: string): Attempt[] {
  const value = attempt(() => read(text));
  if (value instanceof Error) return [value];
  return value instanceof Bitmap ? readBytes(how, value, isPiped) : [{ how, value }];
}

export function readText(pasted: string, format: string): Attempt[] {
  const text = pasted.trim();
  const named = NOTATIONS[format];
  if (named) return readNotation(named, text);
  if (/^(\(nil\)|nil|null|none|)$/i.test(text))
    return [{ how: "a missing key", value: new Bitmap() }];
  if (text === "OK") return [new Error('"OK" is a status. Put the reply to GET in Value.')];

  const likely = Object.values(NOTATIONS).filter(({ looksLike }) => looksLike(text));
  if (!likely.length) return readText(text, "base64");
  return likely.flatMap((notation) => readNotation(notation, text));
}

/** A file of text is read as if it were pasted, though its letters could also be the value. */
export function readFile(bytes: Uint8Array, format: string): Attempt[] {
  const text = new TextDecoder().decode(bytes);
  const asBytes = readBytes("the file's bytes", new Bitmap(bytes), true);
  if (!/^[ -~\t\r\n]+$/.test(text)) return asBytes;
  return format in NOTATIONS ? readText(text, format) : [...readText(text, format), ...asBytes];
}
