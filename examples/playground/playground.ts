// Shows a pasted value's bits beside the calendar that they stand for.

import { Bitmap, SignIns } from "daybits";
import { renderMonth } from "daybits/calendar";
import { type Attempt, attempt, type Reading, readFile, readText } from "./recognise.ts";

/** A reading that fits the month. A BITFIELD reply has no days until its width is given. */
interface Choice extends Reading {
  days?: SignIns;
}

const SHOWN_BYTES = 8;
const form = document.forms[0] as HTMLFormElement;
const field = (name: string) => form.elements.namedItem(name) as HTMLInputElement;
const element = (id: string) => document.getElementById(id) as HTMLElement;

/** The dropped or chosen file, until the user types a value again. */
let file: File | undefined;
/** The `how` of the reading that the user chose, until the value changes. */
let answer: string | undefined;
/** Counts updates, so that a slow file cannot replace what came after it. */
let turn = 0;

function fit(reading: Reading): Choice {
  const { value } = reading;
  const month = field("month").value;
  const shift = Number(field("shift").value);
  const stray = field("stray").value as "error" | "ignore";
  if (value instanceof Bitmap)
    return { ...reading, days: SignIns.fromMonths([[month, value]], { shift, stray }) };
  if (!field("width").value) return reading;
  const width = Number(field("width").value);
  return { ...reading, days: SignIns.fromBitfield(month, value, { width, shift, stray }) };
}

function dayNumbers(days: SignIns): number[] {
  return days.dates().map((date) => Number(date.slice(8)));
}

/** Such as "days 1, 20–22". */
function describe({ days }: Choice): string {
  if (!days) return "needs the reply's width";
  const signed = dayNumbers(days);
  const firsts = signed.filter((day) => !signed.includes(day - 1));
  const lasts = signed.filter((day) => !signed.includes(day + 1));
  const runs = firsts.map((first, at) => (first === lasts[at] ? first : `${first}–${lasts[at]}`));
  return signed.length ? `${signed.length === 1 ? "day" : "days"} ${runs.join(", ")}` : "no days";
}

/** Readings that give the same days are one choice. */
function distinct(choices: Choice[]): Choice[] {
  const results = choices.map(describe);
  return choices.filter((choice, at) => results.indexOf(describe(choice)) === at);
}

function showBits(bitmap: Bitmap): void {
  const rows = Array.from(bitmap.getrange(0, SHOWN_BYTES - 1), (byte, at) => {
    const bits = Array.from({ length: 8 }, (_, bit) => {
      const value = bitmap.getbit(at * 8 + bit);
      return `<td class="${value ? "set" : ""}">${value}<small>${at * 8 + bit}</small></td>`;
    });
    return `<tr><th>byte ${at}<br>0x${byte.toString(16).padStart(2, "0")}</th>${bits.join("")}</tr>`;
  });
  const caption = `${bitmap.bitcount()} of ${bitmap.strlen() * 8} bits set; the small numbers are offsets`;
  element("bits").innerHTML = `<caption>${caption}</caption>${rows.join("")}`;
}

function showDays({ how, value, days }: Choice): void {
  element("reading").textContent = `Read as ${how}. `;
  if (!days) throw new Error("Which N was in BITFIELD's GET uN? Put it in Reply's width.");
  const offsets = dayNumbers(days).map((day) => day - 1 + Number(field("shift").value));
  showBits(value instanceof Bitmap ? value : Bitmap.fromOffsets(offsets));

  const month = field("month").value;
  const today = field("today").value || (days.dates().at(-1) ?? `${month}-01`);
  element("calendar").innerHTML = renderMonth(days, { month, today, rewardEvery: 7 });
  if (days.dates().some((date) => date > today))
    element("reading").append("Some days are signed after Today: clear it to see them.");
}

function ask(choices: Choice[]): void {
  const question = choices.length > 1 ? "Which of these is it?" : "Read it this way?";
  element("question").textContent =
    `${choices.find(({ doubt }) => doubt)?.doubt ?? ""} ${question}`;
  for (const choice of choices) {
    const button = document.createElement("button");
    button.textContent = `As ${choice.how}: ${describe(choice)}`;
    button.setAttribute("aria-pressed", `${choice.how === answer}`);
    button.addEventListener("click", async () => {
      answer = choice.how;
      await update();
      document.querySelector<HTMLElement>("#choices [aria-pressed=true]")?.focus();
    });
    element("choices").append(button);
  }
}

/** The likeliest reading is shown unasked only if it fits, is beyond doubt, and has no rival. */
function show(attempts: Attempt[]): void {
  field("width").disabled = !attempts.some((one) => "how" in one && typeof one.value === "string");
  const fitted = attempts.map((one) => (one instanceof Error ? one : attempt(() => fit(one))));
  const choices = distinct(fitted.filter((one): one is Choice => !(one instanceof Error)));
  const [likeliest] = fitted;
  const isSure = likeliest === choices[0] && choices.length === 1 && !choices[0]?.doubt;
  if (!isSure && choices.length) ask(choices);

  const chosen = isSure ? choices[0] : choices.find(({ how }) => how === answer);
  if (chosen) showDays(chosen);
  else if (likeliest instanceof Error) throw likeliest;
}

/** A browser refuses to read a file that has changed since it was chosen. */
async function readValue(): Promise<Attempt[]> {
  const format = field("format").value;
  if (!file) return readText(field("value").value, format);
  const { name } = file;
  try {
    return readFile(new Uint8Array(await file.arrayBuffer()), format);
  } catch {
    // Otherwise, choosing the same file again would be no change.
    field("file").value = "";
    return [new Error(`${name} has changed, or cannot be read. Choose it again.`)];
  }
}

async function update(): Promise<void> {
  const ownTurn = ++turn;
  const attempts = await readValue();
  if (ownTurn !== turn) return;
  for (const id of ["problem", "question", "choices", "reading", "bits", "calendar"])
    element(id).textContent = "";
  const problem = attempt(() => show(attempts));
  if (problem instanceof Error) element("problem").textContent = problem.message;
}

form.addEventListener("input", ({ target }) => {
  if (target === field("value")) field("file").value = "";
  if (target === field("value") || target === field("file")) {
    file = field("file").files?.[0];
    answer = undefined;
  }
  update();
});
// The file may have been rewritten while the user was in a terminal.
addEventListener("focus", () => file?.arrayBuffer().catch(update));
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  field("file").files = event.dataTransfer.files;
  field("file").dispatchEvent(new Event("input", { bubbles: true }));
});
update();
