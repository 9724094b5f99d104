import { find } from "./dom.js";

/** A section of the page that runs jobs, and shows their progress and outcome. One job runs at a time, on all panels. */
export class Panel {
  /**
   * @param {string} selector
   * @param {Promise<import("./launch.js").Launch>} launch
   */
  constructor(selector, launch) {
    this.section = find(selector, HTMLElement);
    this.launch = launch;
  }

  /** @param {Outcome} outcome */
  say({ tone, text }) {
    const status = find(".status", HTMLElement, this.section);
    status.className = `status ${tone}`;
    status.textContent = text;
  }

  /**
   * Runs a job. `hear` gets its messages, but for those of progress.
   * @param {Job} request
   * @param {(message: Message) => void} hear
   */
  async run(request, hear) {
    const running = find(".running", HTMLElement, this.section);
    const [bar, stopButton] = [find("progress", HTMLProgressElement, running), find("button", HTMLButtonElement, running)];
    const [starter, stop] = [document.activeElement, new AbortController()];
    stopButton.onclick = () => {
      this.say({ tone: "neutral", text: "Stopping" });
      stop.abort();
    };
    this.say({ tone: "neutral", text: "Starting" });
    bar.removeAttribute("value");
    running.hidden = false;
    stopButton.focus({ preventScroll: true });
    allowJobs(false);

    const outcome = await (await this.launch)(request, stop.signal, message => {
      if (message.kind !== "progress") return hear(message);
      if (message.done > 0) bar.value = message.done;
      if (!stop.signal.aborted) this.say({ tone: "neutral", text: message.text });
    });

    allowJobs(true);
    if (document.activeElement === stopButton && starter instanceof HTMLElement) starter.focus({ preventScroll: true });
    running.hidden = true;
    this.say(outcome);
    return outcome;
  }
}

/** @param {boolean} allowed */
export function allowJobs(allowed) {
  for (const control of document.querySelectorAll("[data-starts]")) control.toggleAttribute("disabled", !allowed);
}
