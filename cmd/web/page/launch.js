// Loads the Go program, and runs each job in a Web Worker of its own.

/** How long a job has to wipe its secrets and end, once it is told to stop. In milliseconds. */
const grace = 3000;

/** @param {string} name */
async function download(name) {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`the server answers ${response.status} for ${name}`);
  return response.blob();
}

/** Has the browser refuse every further request. A policy cannot be taken back, and a worker from a blob inherits it. */
function shutOffNetwork() {
  const policy = document.createElement("meta");
  policy.httpEquiv = "Content-Security-Policy";
  policy.content = "default-src 'none'; script-src 'wasm-unsafe-eval'; worker-src blob:; img-src data:";
  document.head.append(policy);
}

/** @typedef {(request: Job, stop: AbortSignal, hear: (message: Message) => void) => Promise<Outcome>} Launch */

/** @returns {Promise<Launch>} */
export async function load() {
  const [code, ...scripts] = await Promise.all(["pkgpu.wasm", "wasm_exec.js", "worker.js"].map(download));
  shutOffNetwork();
  const program = await WebAssembly.compile(await code.arrayBuffer());
  const script = URL.createObjectURL(new Blob(scripts, { type: "text/javascript" }));

  return (request, stop, hear) => new Promise(resolve => {
    const worker = new Worker(script);
    /** @param {Outcome} outcome */
    const end = outcome => {
      worker.terminate();
      resolve(outcome);
    };
    worker.onmessage = (/** @type {MessageEvent<Message>} */ { data }) => (data.kind === "end" ? end(data) : hear(data));
    worker.onerror = ({ message }) => end({ tone: "bad", text: `The worker failed: ${message ?? "it could not start"}` });
    stop.onabort = () => {
      worker.postMessage("stop");
      setTimeout(() => end({ tone: "neutral", text: "Stopped, by ending the worker." }), grace);
    };
    worker.postMessage({ program, request }, "passphrase" in request ? [request.passphrase] : []);
  });
}
