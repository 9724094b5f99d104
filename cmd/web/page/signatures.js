import { element, find, offer } from "./dom.js";
import { Zone } from "./zone.js";

// These bound what is shown, and not what is signed, verified or saved.
const mostRemarks = 200;
const mostCharacters = 20_000;

/**
 * @param {import("./panel.js").Panel} panel
 * @param {HTMLSelectElement} device
 */
export function setUpSignatures(panel, device) {
  const [remarks, answerBox] = [find("#remarks", HTMLElement), find("#answer-box", HTMLElement)];
  const [save, madeKeys] = [find("#save-manifest", HTMLAnchorElement), find("#made-keys", HTMLElement)];

  /** Counts the changes of the inputs, since a verdict must never stand beside other files than its own. */
  let changes = 0;
  const forget = () => {
    changes++;
    panel.say({ tone: "neutral", text: "" });
    remarks.replaceChildren();
    answerBox.hidden = true;
  };
  const key = new Zone("#key", "one", () => {
    madeKeys.hidden = true;
    forget();
  });
  const files = new Zone("#files", "many", forget);
  const manifest = new Zone("#manifest", "one", forget);

  /** @param {"sign" | "verify"} job */
  const run = async job => {
    forget();
    const needs = job === "sign" ? { "a key": key, "some files": files } : { "a key": key, "some files": files, "a manifest": manifest };
    const lacking = Object.entries(needs).filter(([, zone]) => zone.files.length === 0).map(([what]) => what);
    if (lacking.length > 0) return panel.say({ tone: "bad", text: `To ${job}, choose ${new Intl.ListFormat("en").format(lacking)}.` });

    const [began, output, notes] = [changes, /** @type {string[]} */ ([]), /** @type {string[]} */ ([])];
    const outcome = await panel.run({
      job, options: options(job), passphrase: takePassphrase(), key: key.files[0], files: files.files, manifest: manifest.files[0],
      device: find("#force", HTMLInputElement).checked ? device.value : "",
    }, message => {
      if (message.kind === "output") output.push(message.text);
      if (message.kind === "remark") notes.push(message.text);
    });
    if (changes !== began) return panel.say({ tone: "neutral", text: `The files were changed meanwhile, so ${job} again.` });

    if (notes.length > mostRemarks) notes.splice(mostRemarks, Infinity, `and ${notes.length - mostRemarks} more`);
    remarks.append(...notes.map(note => element("li", note)));
    const [text, signed] = [output.join(""), job === "sign" && outcome.tone === "good"];
    find("#answer", HTMLElement).textContent = text.length > mostCharacters ? `${text.slice(0, mostCharacters)}…` : text;
    answerBox.hidden = text === "" || (job === "sign" && !signed); // a part of a manifest could pass for the whole
    save.hidden = !signed;
    if (signed) offer(save, new File([text], "MANIFEST", { type: "application/octet-stream" }));
  };
  find("#sign", HTMLButtonElement).onclick = () => run("sign");
  find("#verify", HTMLButtonElement).onclick = () => run("verify");

  const savePrivate = find("#save-private", HTMLAnchorElement);
  let unsaved = false;
  savePrivate.addEventListener("click", () => { unsaved = false; });
  find("#keygen", HTMLButtonElement).onclick = () => {
    if (unsaved && !madeKeys.hidden) {
      unsaved = false;
      return panel.say({ tone: "doubt", text: "The key that you made is not saved. Press again to replace it." });
    }
    return panel.run({ job: "keygen" }, message => {
      if (message.kind !== "keys") return;
      key.set([{ path: message.private.name, file: message.private }]);
      offer(savePrivate, message.private);
      offer(find("#save-public", HTMLAnchorElement), message.public);
      [madeKeys.hidden, unsaved] = [false, true];
    });
  };
}

/**
 * Returns the options that apply to a job, as the JSON of a command.Flags.
 * @param {"sign" | "verify"} job
 */
function options(job) {
  const box = find("#options", HTMLElement);
  const hash = find("select", HTMLSelectElement, box);
  const ticks = [...box.querySelectorAll("input")].filter(tick => (tick.dataset.only ?? job) === job);
  return JSON.stringify(Object.fromEntries([[hash.name, hash.value], ...ticks.map(tick => [tick.name, tick.checked])]));
}

/** Empties the field, and returns what it held. */
function takePassphrase() {
  const field = find("#passphrase", HTMLInputElement);
  const { buffer } = new TextEncoder().encode(field.value);
  field.value = "";
  return buffer;
}
