/** Defines `<daybits-calendar>` where there is a DOM. */

import { whenStarted } from "../core.ts";
import { Controller } from "./controller.ts";
import { ATTRIBUTES, PROPERTIES, readSetting } from "./settings.ts";

const NAME = "daybits-calendar";

function define(): void {
  class Calendar extends HTMLElement {
    static observedAttributes = [...ATTRIBUTES, "defer-hydration"];
    readonly #controller = new Controller(this);

    static {
      // biome-ignore lint/complexity/noThisInStatic: a bundler may bind the class's name only afterwards
      const { prototype } = this;
      for (const name of PROPERTIES) {
        Object.defineProperty(prototype, name, {
          get(this: Calendar) {
            return this.#controller.get(name);
          },
          set(this: Calendar, value: unknown) {
            this.#controller.set(name, readSetting(name, value));
          },
        });
      }
    }

    connectedCallback(): void {
      // A property that was set before this class loaded hides its accessor.
      for (const name of PROPERTIES.filter((name) => Object.hasOwn(this, name))) {
        const value = Reflect.get(this, name);
        Reflect.deleteProperty(this, name);
        Reflect.set(this, name, value);
      }
      this.#controller.connect(true);
    }

    disconnectedCallback(): void {
      this.#controller.connect(false);
    }

    attributeChangedCallback(attribute: string, _: unknown, text: string | null): void {
      const name = PROPERTIES[ATTRIBUTES.indexOf(attribute)];
      if (name) this.#controller.set(name, readSetting(name, text));
      else this.#controller.redraw();
    }
  }
  customElements.define(NAME, Calendar);
}

whenStarted(() => {
  if (typeof customElements !== "undefined" && !customElements.get(NAME)) define();
});
