// Shows a pasted value's bits beside the calendar that they stand for.

import { Bitmap, SignIns } from "daybits";
import { renderMonth } from "daybits/calendar";

const SHOWN_BYTES = 8;
const form = document.forms[0] as HTMLFormElement;
const field = (name: string) => form.elements.namedItem(name) as HTMLInputElement;
const element = (id: string) => document.getElementById(id) as HTMLElement;

/** The dropped or chosen file, until the user types a value again. */
let file: Uint8Array | undefined;

function readBitmap(): Bitmap {
  const kind = field("kind").value;
  if (file)
    return kind === "piped"
      ? Bitmap.fromCliRaw(file)
      : kind === "dump"
        ? Bitmap.fromDump(file)
        : new Bitmap(file);
  const [format, text] = [field("format").value, field("value").value];
  return format === "hex"
    ? Bitmap.fromHex(text)
    : format === "base64"
      ? Bitmap.fromBase64(text)
      : Bitmap.fromCli(text);
}

function showBits(bitmap: Bitmap): void {
  const rows = Array.from(bitmap.getrange(0, SHOWN_BYTES - 1), (byte, at) => {
    const bits = Array.from({ length: 8 }, (_, bit) => {
      const value = bitmap.getbit(at * 8 + bit);
      return `<td class="${value ? "set" : ""}">${value}<small>${at * 8 + bit}</small></td>`;
    });
    return `<tr><th>byte ${at}<br>0x${byte.toString(16).padStart(2, "0")}</th>${bits.join("")}</tr>`;
  });
  const caption = `${bitmap.bitcount()} set in ${bitmap.strlen()} bytes; the small numbers are offsets`;
  element("bits").innerHTML = `<caption>${caption}</caption>${rows.join("")}`;
}

function readSignIns(month: string, shift: number): SignIns {
  if (field("width").disabled) {
    const bitmap = readBitmap();
    showBits(bitmap);
    return SignIns.fromMonths([[month, bitmap]], { shift });
  }
  const days = SignIns.fromBitfield(month, field("value").value, {
    width: Number(field("width").value),
    shift,
  });
  showBits(Bitmap.fromOffsets(days.dates().map((date) => Number(date.slice(8)) - 1 + shift)));
  return days;
}

function update(): void {
  for (const id of ["problem", "bits", "calendar"]) element(id).textContent = "";
  field("width").disabled = file !== undefined || field("format").value !== "bitfield";
  try {
    const month = field("month").value;
    const days = readSignIns(month, Number(field("shift").value));
    element("calendar").innerHTML = renderMonth(days, {
      month,
      today: field("today").value,
      rewardEvery: 7,
    });
  } catch (error) {
    element("problem").textContent = (error as Error).message;
  }
}

form.addEventListener("input", async ({ target }) => {
  if (target === field("value") || target === field("format")) field("file").value = "";
  const chosen = field("file").files?.[0];
  file = chosen && new Uint8Array(await chosen.arrayBuffer());
  update();
});
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  field("file").files = event.dataTransfer.files;
  form.dispatchEvent(new Event("input"));
});
update();
