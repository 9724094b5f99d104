import { setUpBench } from "./bench.js";
import { find } from "./dom.js";
import { load } from "./launch.js";
import { Panel, allowJobs } from "./panel.js";
import { setUpSelfTest } from "./selftest.js";
import { setUpSignatures } from "./signatures.js";

const launch = load();
const device = find("#device", HTMLSelectElement);
setUpSelfTest(new Panel("#selftest", launch), device);
setUpBench(new Panel("#bench", launch), device);
setUpSignatures(new Panel("#signatures", launch), device);

const kinds = { hardware: "a GPU", software: "software, on the CPU", cpu: "no shaders" };
const devices = new Panel("#devices", launch);
devices.say({ tone: "neutral", text: "Loading pkgpu, and looking for a GPU" });
try {
  devices.say(await (await launch)({ job: "devices" }, new AbortController().signal, message => {
    if (message.kind !== "device") return;
    device.add(new Option(`${message.type === "cpu" ? "CPU" : message.name} (${kinds[message.type]})`, message.id));
  }));
  allowJobs(device.length > 0);
} catch (error) {
  devices.say({ tone: "bad", text: `pkgpu cannot be loaded: ${error}` });
}
