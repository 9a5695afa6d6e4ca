/** The module: its bytes where the build inlines it, or compiled where the host imports it. */
declare module "#wasm" {
  const wasm: BufferSource | WebAssembly.Module;
  export default wasm;
}
