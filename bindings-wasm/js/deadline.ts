/** The time that one call may take, whatever its client's own retries. */

import * as check from "./check.ts";
import { refusal } from "./error.ts";

export function readTimeout(milliseconds: unknown): number {
  return check.int("timeout", milliseconds, 1, 2 ** 31 - 1);
}

export class Deadline {
  readonly #late: Promise<never>;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #error: Error | undefined;

  /** `store` is the name of what is waited for, and `hint` ends the message. */
  constructor(store: string, milliseconds: number, hint = "") {
    this.#late = new Promise((_, reject) => {
      this.#timer = setTimeout(() => {
        this.#error = refusal("interrupted", `${store} took over ${milliseconds} ms${hint}`);
        reject(this.#error);
      }, milliseconds);
    });
  }

  get hasPassed(): boolean {
    return this.#error !== undefined;
  }

  throwIfPassed(): void {
    if (this.#error) throw this.#error;
  }

  /** What `work` gives, unless the time runs out first. That does not stop the work. */
  race<T>(work: T | Promise<T>): Promise<T> {
    return Promise.race([work, this.#late]);
  }

  clear(): void {
    clearTimeout(this.#timer);
  }
}
