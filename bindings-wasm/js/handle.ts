/// <reference lib="esnext.disposable" preserve="true" />

import { refuse, wrongType } from "./check.ts";

const pointers = new WeakMap<object, { free(): void } | null>();

/** Stands for `Symbol.dispose` in hosts that lack it, as TypeScript's and esbuild's `using` expect. */
const DISPOSE = Symbol.dispose ?? Symbol.for("Symbol.dispose");

/**
 * An object in wasm memory. The garbage collector frees it in time, but never inside one
 * synchronous loop, so there declare it with `using` or call `dispose()`.
 */
export abstract class Handle {
  declare [Symbol.dispose]: () => void;

  /** Frees its memory now. Any later use is an error. */
  dispose(): void {
    pointers.get(this)?.free();
    pointers.set(this, null);
  }
}

Object.defineProperty(Handle.prototype, DISPOSE, { value: Handle.prototype.dispose });

export function attach<T extends Handle>(handle: T, pointer: { free(): void }): T {
  pointers.set(handle, pointer);
  return handle;
}

/** A new instance of `type` around `pointer`, made without its public constructor. */
export function wrap<T extends Handle>(type: { prototype: T }, pointer: { free(): void }): T {
  return attach(Object.create(type.prototype), pointer);
}

function living(handle: Handle): object | undefined {
  const found = pointers.get(handle);
  return found === null ? refuse("invalid", "this object was disposed of") : found;
}

export function pointer<P>(handle: Handle, type: { prototype: P }): P {
  const found = living(handle);
  const fits = found && Object.getPrototypeOf(found) === type.prototype;
  return fits ? (found as P) : wrongType(handle, "another daybits class here");
}

/** Takes the pointer out of a handle, for a call that frees it. */
export function release<P>(handle: Handle, type: { prototype: P }): P {
  const found = pointer(handle, type);
  pointers.set(handle, null);
  return found;
}

/** A second pointer to what a handle holds, for the core to keep. Each class has its own `method`. */
export function twin(handle: Handle, method: string, expected: string): unknown {
  return Object(living(handle))[method]?.() ?? wrongType(handle, expected);
}

/** Uses a short-lived object in wasm memory, and frees it at once. */
export function useAndFree<P extends { free(): void }, T>(pointer: P, use: (pointer: P) => T): T {
  try {
    return use(pointer);
  } finally {
    pointer.free();
  }
}
