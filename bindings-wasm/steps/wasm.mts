/** Compiles the Rust into a folder: `core.wasm`, a compressed copy of it, and its glue, `core.js`. */

import { ok } from "node:assert";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { deflateRawSync } from "node:zlib";
import decoder from "js-lzma";
import lzma from "lzma";
import inflate from "tiny-inflate";
import { shrink } from "./shrink.mts";
import { run, runTool } from "./tools.mts";

const TARGET = "wasm32-unknown-unknown";

/**
 * The calendar's stack, which its constants follow in memory. Nothing there recurses deeply, and
 * after the usual megabyte every address would be longer.
 */
export const CALENDAR_STACK_BYTES = 65_536;

/** As much of `cargo metadata` as is used. A package of this workspace has no source. */
interface Metadata {
  target_directory: string;
  packages: { source: string | null; manifest_path: string }[];
}

const metadata: Metadata = JSON.parse(
  outputOf("cargo", "metadata", "--locked", "--format-version=1", `--filter-platform=${TARGET}`),
);

/** It skips wasm-opt, which takes long over a module of this size and makes it no faster. */
export async function compileFull(profile: "wasm" | "wasm-draft", out: string): Promise<void> {
  // wasm has no run-time feature detection, so SIMD is fixed when it is compiled.
  const compiled = await cargoBuild(profile, "full", "-Ctarget-feature=+simd128");
  await writeGlue(compiled, out);
  writeDeflated(out);
}

/** It keeps to WebAssembly 1.0, so that it can also be translated to JavaScript. */
export async function compileCalendar(out: string): Promise<void> {
  const compiled = await cargoBuild("wasm-small", "", "-Ctarget-cpu=mvp", [
    `-Clink-arg=-zstack-size=${CALENDAR_STACK_BYTES}`,
  ]);
  mkdirSync(out, { recursive: true });
  // The standard library comes built with later features. With no list of them left,
  // wasm-bindgen uses no externref either.
  await wasmOpt(compiled, `${out}/lowered.wasm`, [
    "--llvm-memory-copy-fill-lowering",
    "--llvm-nontrapping-fptoint-lowering",
    "--signext-lowering",
    "--strip-target-features",
    "--debuginfo",
  ]);
  await writeGlue(`${out}/lowered.wasm`, out);
  shrink(out);
  await wasmOpt(`${out}/core.wasm`, `${out}/core.wasm`, [
    // Functions that stay apart repeat each other more, and so compress better.
    "--one-caller-inline-max-function-size=10",
    "--zero-filled-memory",
    // No function or table is handed to JavaScript, and the lowest addresses end the stack.
    ...["--closed-world", "--low-memory-unused"],
    ...["--gufa", "--flatten", "--rereloop", "-Oz", "-Oz"],
    "--strip-target-features",
  ]);
  writeLzma(out);
}

/** Gives the path of the wasm. */
async function cargoBuild(
  profile: string,
  features: string,
  cpuFlag: string,
  linkFlags: string[] = [],
): Promise<string> {
  const remaps = localFolders().map((folder) => `--remap-path-prefix=${folder}=`);
  await run(
    "cargo",
    ...["rustc", "--locked", "-p", "daybits-wasm", `--target=${TARGET}`],
    ...["--no-default-features", `--features=${features}`, `--profile=${profile}`],
    ...["--config", `target.${TARGET}.rustflags=${JSON.stringify([cpuFlag, ...remaps])}`],
    ...["--", ...linkFlags],
  );
  return `${metadata.target_directory}/${TARGET}/${profile}/daybits_wasm.wasm`;
}

/**
 * Where this machine keeps the sources of the standard library and of other people's crates.
 * The module names the file of each possible panic, and these folders must stay out of it.
 */
function localFolders(): string[] {
  const downloaded = metadata.packages.filter(({ source }) => source !== null);
  const registries = downloaded.map(({ manifest_path }) => resolve(manifest_path, "../.."));
  return [outputOf("rustc", "--print=sysroot"), ...new Set(registries)];
}

async function writeGlue(wasm: string, out: string): Promise<void> {
  await run("cargo", "run", "--locked", "-q", "-p", "daybits-bindgen", wasm, out);
  renameSync(`${out}/core_bg.wasm`, `${out}/core.wasm`);
  // No import has another name until `shrink` gives it one.
  writeFileSync(`${out}/renamed.json`, "{}");
}

/** For the full module, which is large enough that the speed of unpacking it matters most. */
function writeDeflated(folder: string): void {
  const wasm = readFileSync(`${folder}/core.wasm`);
  // zlib leaves a block uncompressed only if some 16 kB on end look random.
  const deflated = deflateRawSync(wasm, { level: 9 });
  const inflated = inflate(deflated, Buffer.alloc(wasm.length));
  ok(inflated.equals(wasm), "tiny-inflate misread the wasm, as it can an uncompressed block");
  writeFileSync(`${folder}/core.deflated`, deflated);
}

/** For the calendar. With its longer decoder counted, LZMA saves 2 kB over the best deflate. */
function writeLzma(folder: string): void {
  const wasm = readFileSync(`${folder}/core.wasm`);
  const compressed = Uint8Array.from(lzma.compress(wasm, 7));
  const input = compressed.values();
  const output: number[] = [];
  decoder.decompressFile(
    { readByte: () => input.next().value },
    { writeByte: (byte) => output.push(byte) },
  );
  ok(wasm.equals(Buffer.from(output)), "js-lzma misread the wasm");
  writeFileSync(`${folder}/core.lzma`, compressed);
}

export function wasmOpt(input: string, output: string, passes: string[]): Promise<void> {
  return runTool("binaryen/bin/wasm-opt", input, "-o", output, ...passes);
}

function outputOf(program: string, ...args: string[]): string {
  return execFileSync(program, args, { encoding: "utf8", maxBuffer: Infinity }).trim();
}
