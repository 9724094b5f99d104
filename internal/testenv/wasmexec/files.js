// The part of Node's fs with which Go reads files, over the server of main.go.

/** @typedef {{bytes: Uint8Array, names: string[] | null, position: number}} Entry */
/** @typedef {(error: unknown, value?: unknown) => void} Callback */

/**
 * Lets Go read this machine's files.
 * @param {string} folder the working directory
 * @param {typeof globalThis.fetch} fetch
 */
export function provideFiles(folder, fetch) {
  /** @type {Entry[]} */
  const opened = [];
  const firstDescriptor = 3;

  /** @type {(path: string) => Promise<Entry>} */
  const load = async path => {
    const response = await fetch(`file?path=${encodeURIComponent(path)}`);
    if (!response.ok) throw { code: "ENOENT" };
    return response.headers.get("Content-Type") === "application/json"
      ? { bytes: new Uint8Array(), names: await response.json(), position: 0 }
      : { bytes: new Uint8Array(await response.arrayBuffer()), names: null, position: 0 };
  };
  /** @param {Entry} entry */
  const status = ({ bytes, names }) => ({
    dev: 0, ino: 0, nlink: 1, uid: 0, gid: 0, rdev: 0, blksize: 0, blocks: 0, atimeMs: 0, mtimeMs: 0, ctimeMs: 0,
    mode: names ? 0o040555 : 0o100444, size: bytes.length, isDirectory: () => names !== null,
  });
  /** @type {(descriptor: number, into: Uint8Array, offset: number, length: number, position: number | null) => number} */
  const read = (descriptor, into, offset, length, position) => {
    const entry = opened[descriptor - firstDescriptor];
    const part = entry.bytes.subarray(position ?? entry.position).subarray(0, length);
    into.set(part, offset);
    if (position === null) entry.position += part.length;
    return part.length;
  };

  /** @type {Record<string, (...args: any[]) => Promise<unknown>>} */
  const functions = {
    open: async path => firstDescriptor + opened.push(await load(path)) - 1,
    close: async descriptor => delete opened[descriptor - firstDescriptor],
    read: async (descriptor, into, offset, length, position) => read(descriptor, into, offset, length, position),
    fstat: async descriptor => status(opened[descriptor - firstDescriptor]),
    stat: async path => status(await load(path)),
    lstat: async path => status(await load(path)),
    readdir: async path => (await load(path)).names,
  };
  const { fs, process } = /** @type {any} */ (globalThis);
  for (const [name, f] of Object.entries(functions)) {
    fs[name] = (/** @type {unknown[]} */ ...args) => {
      const callback = /** @type {Callback} */ (args.pop());
      f(...args).then(value => callback(null, value), callback);
    };
  }
  fs.constants.O_DIRECTORY = 0;
  process.cwd = () => folder;
}
