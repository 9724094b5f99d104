// The script of a Web Worker, which runs after Go's wasm_exec.js. Its first message starts the Go program.

onmessage = async (/** @type {MessageEvent<{program: WebAssembly.Module, request: Job}>} */ { data }) => {
  onmessage = null; // Go takes the next
  Object.assign(globalThis, { request: data.request });
  try {
    const go = new Go();
    await go.run(await WebAssembly.instantiate(data.program, go.importObject));
    throw new Error("Go has exited, perhaps for want of memory; the browser's console says why");
  } catch (error) {
    reportError(error);
  }
};
