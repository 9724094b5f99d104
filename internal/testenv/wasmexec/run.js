import { provideFiles } from "./files.js";

// Go's listeners are imaginary here. With fetch at hand, its HTTP client would ask the machine's real ports of the same numbers.
const { fetch } = globalThis;
Reflect.deleteProperty(globalThis, "fetch");

/**
 * Runs the test, and returns its exit status. The global `crossings` counts its calls into JavaScript, by import.
 * @param {{args: string[], env: Record<string, string>, folder: string}} process
 * @returns {Promise<number>}
 */
export async function run({ args, env, folder }) {
  const global = /** @type {any} */ (globalThis);
  provideFiles(folder, fetch);
  global.crashGPUProcess = () => fetch("crash-gpu", { method: "POST" });

  /** @type {Promise<unknown>} */
  let printed = Promise.resolve();
  global.fs.writeSync = (/** @type {number} */ _, /** @type {Uint8Array} */ bytes) => {
    const body = bytes.slice();
    printed = printed.then(() => fetch("output", { method: "POST", body }));
    return bytes.length;
  };

  const go = Object.assign(new Go(), { argv: args, env });
  const imports = go.importObject.gojs;
  global.crossings = Object.fromEntries(Object.keys(imports).map(name => [name, 0]));
  for (const [name, f] of Object.entries(imports)) {
    imports[name] = stack => {
      global.crossings[name]++;
      f(stack);
    };
  }
  const status = new Promise(resolve => (go.exit = resolve));
  const { instance } = await WebAssembly.instantiateStreaming(fetch("test.wasm"), go.importObject);
  await go.run(instance);
  await printed;
  return status;
}
