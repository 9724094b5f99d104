import { Chart } from "./chart.js";
import { find } from "./dom.js";

/**
 * @param {import("./panel.js").Panel} panel
 * @param {HTMLSelectElement} device
 */
export function setUpBench(panel, device) {
  const charts = find("#charts", HTMLElement);
  find("#run-bench", HTMLButtonElement).onclick = () => {
    const ticked = [...find("#ops", HTMLElement).querySelectorAll("input")].filter(box => box.checked);
    const ops = [...ticked, find("#other-ops", HTMLInputElement)].map(input => input.value).join(" ");
    charts.replaceChildren();
    /** @type {Chart | undefined} */
    let latest;
    panel.run({ job: "bench", device: device.value, ops }, message => {
      if (message.kind === "chart") latest = new Chart(charts, message);
      if (message.kind === "point") latest?.add(message);
    });
  };
}
