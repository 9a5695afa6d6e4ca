// Works out how a value is written. Where it cannot tell, it asks, and names the control to answer in.

import { Bitmap } from "daybits";

export interface Reading {
  /** How it was read, to show. */
  how: string;
  /** The value's bytes, or the text of a BITFIELD reply. */
  value: Bitmap | string;
}

/** Its message is for the user. */
export class Question extends Error {}

const NEWLINE = 0x0a;
const READERS: Record<string, [how: string, read: (text: string) => Bitmap | string]> = {
  cli: ["redis-cli output", Bitmap.fromCli],
  hex: ["hex", Bitmap.fromHex],
  base64: ["base64", Bitmap.fromBase64],
  bitfield: ["a BITFIELD reply", String],
};

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function formatOf(text: string): string {
  if (/^(OK|\(error\).*)$/is.test(text))
    throw new Question(`"${text}" is a command's status. Put the reply to GET in Value.`);
  if (/^(\d+\) )?b?["']|\\x/.test(text)) return "cli";
  if (/\(integer\)/.test(text) || /^\d(\d\d)*$/.test(text)) return "bitfield";
  if (/^\d+$/.test(text))
    throw new Question("These digits could be hex or a BITFIELD reply. Say which in Written as.");
  if (attempt(() => Bitmap.fromHex(text))) return "hex";
  if (/^[\w+/-]+=+$/.test(text)) return "base64";
  throw new Question("This could be base64, or the bytes themselves. Say which in Written as.");
}

/** A checksum ends each DUMP, so no plain value passes for one. */
function asDump(bitmap: Bitmap): Reading | undefined {
  const bytes = bitmap.toBytes();
  const value =
    attempt(() => Bitmap.fromDump(bytes)) ?? attempt(() => Bitmap.fromDump(bytes.slice(0, -1)));
  return value && { how: "a DUMP payload", value };
}

export function readText(pasted: string, format: string): Reading {
  const text = pasted.trim();
  if (format === "auto" && /^(\(nil\)|nil|null|none|)$/i.test(text))
    return { how: "a missing key", value: new Bitmap() };
  const [how = "", read] = READERS[format === "auto" ? formatOf(text) : format] ?? [];
  const value = attempt(() => read?.(text));
  if (value === undefined) throw new Question(`The Value is not ${how}. Check it, and Written as.`);
  return (value instanceof Bitmap && asDump(value)) || { how, value };
}

export function readFile(bytes: Uint8Array, kind: string): Reading {
  const exact = { how: "the exact bytes", value: new Bitmap(bytes) };
  const dump = asDump(exact.value);
  if (kind === "raw") return exact;
  if (dump) return dump;
  if (bytes.at(-1) === NEWLINE)
    return { how: "redis-cli's output, without its last newline", value: Bitmap.fromCliRaw(bytes) };
  return exact;
}

/** Signs that the bytes were changed on their way here. Real days can look like either. */
export function doubtAbout({ value, how }: Reading): string {
  const hex = value instanceof Bitmap ? value.toHex() : "";
  if (/^(..)*efbfbd/.test(hex))
    return "EF BF BD is what a client leaves of a byte that it decodes as text. If these days look wrong, read the key as bytes.";
  if (hex.endsWith("0a") && /hex|base64/.test(how))
    return "The last byte, 0a, may be the newline that redis-cli adds in a pipe. If so, take it out of Value.";
  return "";
}
