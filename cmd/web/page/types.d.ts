// What passes between the page and the Go program in ../worker.

/** A file with the path that a manifest gives it. */
interface Dropped { path: string; file: File }

/** `device` is an ID of a device message. To sign and verify it may be "", which leaves the choice to pkgpu. */
type Job =
  | { job: "devices" | "keygen" }
  | { job: "selftest"; device: string; method: string }
  | { job: "bench"; device: string; ops: string }
  | { job: "sign" | "verify"; device: string; options: string; key: Dropped; passphrase: ArrayBuffer; files: Dropped[]; manifest?: Dropped };

type DeviceType = "hardware" | "software" | "cpu";

interface Outcome { tone: "good" | "doubt" | "bad" | "neutral"; text: string }

/** Every job's last message is `end`. A point belongs to the latest chart. */
type Message =
  | { kind: "progress"; done: number; text: string }
  | { kind: "output" | "remark"; text: string }
  | { kind: "device"; id: string; name: string; type: DeviceType }
  | { kind: "chart"; op: string; device: DeviceType; goRate: number }
  | { kind: "point"; batch: number; rate: number }
  | { kind: "keys"; private: File; public: File }
  | ({ kind: "end" } & Outcome);

/** From Go's wasm_exec.js. */
declare class Go {
  importObject: { gojs: Record<string, (stack: number) => void> };
  exit: (status: number) => void;
  run(instance: WebAssembly.Instance): Promise<void>;
}
