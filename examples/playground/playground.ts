// Shows a pasted value's bits beside the calendar that they stand for.

import { Bitmap, type DaybitsError, SignIns } from "daybits";
import { renderMonth } from "daybits/calendar";
import { doubtAbout, Question, readFile, readText } from "./recognise.ts";

const SHOWN_BYTES = 8;
const form = document.forms[0] as HTMLFormElement;
const field = (name: string) => form.elements.namedItem(name) as HTMLInputElement;
const element = (id: string) => document.getElementById(id) as HTMLElement;

/** The dropped or chosen file, until the user types a value again. */
let file: Uint8Array | undefined;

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

function readSignIns(value: Bitmap | string, month: string): SignIns {
  const shift = Number(field("shift").value);
  if (value instanceof Bitmap) {
    showBits(value);
    return SignIns.fromMonths([[month, value]], { shift });
  }
  const width = Number(field("width").value);
  if (!width) throw new Question("Which N was in BITFIELD's GET uN? Put it in Reply's width.");
  const days = SignIns.fromBitfield(month, value, { width, shift });
  showBits(Bitmap.fromOffsets(days.dates().map((date) => Number(date.slice(8)) - 1 + shift)));
  return days;
}

/** The library's messages name its own options, which this page does not have. */
function explain(error: DaybitsError): string {
  if (error instanceof Question) return error.message;
  if (error.kind === "stray")
    return "A set bit is no day of this month. Check Month, The 1st is bit, and Written as.";
  if (error.kind === "mismatch")
    return "The Value is a HyperLogLog or another structure, with no bit for each day.";
  return "Check Value, Month, Today, The 1st is bit and Reply's width: one of them does not fit.";
}

function update(): void {
  for (const id of ["problem", "reading", "bits", "calendar"]) element(id).textContent = "";
  try {
    const reading = file
      ? readFile(file, field("kind").value)
      : readText(field("value").value, field("format").value);
    field("width").disabled = reading.value instanceof Bitmap;
    element("reading").textContent = `Read as ${reading.how}. ${doubtAbout(reading)}`;
    const month = field("month").value;
    const days = readSignIns(reading.value, month);
    const today = field("today").value || (days.dates().at(-1) ?? `${month}-01`);
    element("calendar").innerHTML = renderMonth(days, { month, today, rewardEvery: 7 });
    if (days.dates().some((date) => date > today))
      element("reading").append("Some days are signed after Today: clear it to see them.");
  } catch (error) {
    element("problem").textContent = explain(error as DaybitsError);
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
