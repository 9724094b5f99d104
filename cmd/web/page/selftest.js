import { find } from "./dom.js";

/**
 * @param {import("./panel.js").Panel} panel
 * @param {HTMLSelectElement} device
 */
export function setUpSelfTest(panel, device) {
  const [report, copy] = [find("#report", HTMLElement), find("#copy", HTMLButtonElement)];
  const copyLabel = copy.textContent;

  /** @param {string} text */
  const print = text => {
    report.append(text);
    report.scrollTop = report.scrollHeight;
    copy.textContent = copyLabel;
    find("#report-box", HTMLElement).hidden = false;
  };

  find("#run-selftest", HTMLButtonElement).onclick = async () => {
    report.replaceChildren();
    const method = find("#method", HTMLSelectElement).value;
    const outcome = await panel.run({ job: "selftest", device: device.value, method }, message => {
      if (message.kind === "output") print(message.text);
    });
    if (outcome.tone !== "good") print(`${outcome.text}\n`); // it may be all that says why the report ends
  };

  copy.onclick = async () => {
    try {
      await navigator.clipboard.writeText(report.textContent);
      copy.textContent = "Copied";
    } catch {
      getSelection()?.selectAllChildren(report);
      copy.textContent = "Selected: copy it by hand";
    }
  };
}
