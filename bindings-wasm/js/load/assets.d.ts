/** The wasm, deflated before it is inlined: gzip would find a third less to save in its base64. */
declare module "#deflated" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}

/** The calendar's wasm, compressed with LZMA. */
declare module "#lzma" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}

/** The wasm, in base64. */
declare module "#wasm" {
  const base64: string;
  export default base64;
}

/** The wasm, compiled to JavaScript. */
declare module "#translated" {
  export default function instantiate(imports: object): { memory: { buffer: ArrayBuffer } };
  /** What its memory must hold at the start, with one letter for each byte. */
  export const constants: { address: number; bytes: string };
}

declare module "*.wasm" {
  const compiled: WebAssembly.Module;
  export default compiled;
}

/** A style sheet, as minified text. */
declare module "*.css" {
  const css: string;
  export default css;
}

declare module "js-lzma" {
  export function decompressFile(
    input: { readByte(): number | undefined },
    output: { writeByte(byte: number): void },
  ): void;
}

declare module "lzma" {
  /** `level` is from 1 to 9. The bytes come back signed. */
  const lzma: { compress(bytes: Uint8Array, level: number): number[] };
  export default lzma;
}

declare module "tiny-inflate" {
  export default function inflate<T extends Uint8Array>(deflated: Uint8Array, out: T): T;
}
