/** Defines `<daybits-calendar>` where there is a DOM. */

import { whenStarted } from "../core.ts";
import { Controller } from "./controller.ts";
import { ATTRIBUTES, PROPERTIES, readSetting } from "./settings.ts";

const NAME = "daybits-calendar";
const CONTROLLER = Symbol();

function define(): void {
  class Calendar extends HTMLElement {
    static observedAttributes = [...ATTRIBUTES, "defer-hydration"];
    readonly [CONTROLLER] = new Controller(this);

    connectedCallback(): void {
      // A property that was set before this class loaded hides its accessor.
      for (const name of PROPERTIES.filter((name) => Object.hasOwn(this, name))) {
        const value = Reflect.get(this, name);
        Reflect.deleteProperty(this, name);
        Reflect.set(this, name, value);
      }
      this[CONTROLLER].connect(true);
    }

    refresh(): Promise<void> {
      return this[CONTROLLER].refresh();
    }

    disconnectedCallback(): void {
      this[CONTROLLER].connect(false);
    }

    attributeChangedCallback(attribute: string, _: unknown, text: string | null): void {
      const name = PROPERTIES[ATTRIBUTES.indexOf(attribute)];
      if (name) this[CONTROLLER].set(name, readSetting(name, text));
      else this[CONTROLLER].redraw();
    }
  }
  for (const name of PROPERTIES) {
    Object.defineProperty(Calendar.prototype, name, {
      get(this: Calendar) {
        return this[CONTROLLER].get(name);
      },
      set(this: Calendar, value: unknown) {
        this[CONTROLLER].set(name, readSetting(name, value));
      },
    });
  }
  customElements.define(NAME, Calendar);
}

whenStarted(() => {
  if (typeof customElements !== "undefined" && !customElements.get(NAME)) define();
});
