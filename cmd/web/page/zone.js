import { find } from "./dom.js";

// A file that misses its zone must not replace the page, and show a key on the screen.
for (const event of ["dragover", "drop"]) addEventListener(event, e => e.preventDefault());

/** A place to drop or choose files. Each choice replaces the one before. */
export class Zone {
  /** @type {Dropped[]} */
  files = [];

  /**
   * @param {string} selector
   * @param {"one" | "many"} takes
   * @param {() => void} changed
   */
  constructor(selector, takes, changed) {
    this.box = find(selector, HTMLElement);
    this.takes = takes;
    this.changed = changed;
    for (const input of this.box.querySelectorAll("input")) {
      input.onchange = () => {
        this.set([...(input.files ?? [])].map(file => ({ path: file.webkitRelativePath || file.name, file })));
        input.value = ""; // so that the same file can be chosen again
      };
    }
    this.box.ondragover = () => this.box.classList.add("hovered");
    this.box.ondragleave = () => this.box.classList.remove("hovered");
    this.box.ondrop = ({ dataTransfer }) => {
      this.box.classList.remove("hovered");
      const dropped = [...(dataTransfer?.items ?? [])].map(filesOfItem);
      this.show([], "Listing the files");
      Promise.all(dropped).then(lists => this.set(lists.flat()), error => this.show([], `That cannot be read: ${error}`));
    };
  }

  /** @param {Dropped[]} files */
  set(files) {
    const named = 3;
    const names = files.slice(0, named).map(f => f.path).join(", ");
    if (files.length === 0) this.show([], "That holds no file.");
    else if (files.length > 1 && this.takes === "one") this.show([], `That is ${files.length} files; give one.`);
    else this.show(files, files.length > named ? `${names} and ${files.length - named} more` : names);
  }

  /**
   * @param {Dropped[]} files
   * @param {string} text
   */
  show(files, text) {
    this.files = files;
    this.box.classList.toggle("filled", files.length > 0);
    find("p", HTMLElement, this.box).textContent = text;
    this.changed();
  }
}

/**
 * It must be called while the drop is handled, after which the item is void.
 * @param {DataTransferItem} item
 * @returns {Promise<Dropped[]>}
 */
async function filesOfItem(item) {
  const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
  if (entry?.isDirectory) return filesOfEntry(entry, entry.name);
  return file ? [{ path: file.name, file }] : [];
}

/**
 * @param {FileSystemEntry} entry
 * @param {string} path
 * @returns {Promise<Dropped[]>}
 */
async function filesOfEntry(entry, path) {
  if (entry.isFile) {
    const file = new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, error => reject(`${path}: ${error.message}`)));
    return [{ path, file: await file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const lists = [];
  for (;;) { // a browser lists a large folder in parts
    /** @type {FileSystemEntry[]} */
    const part = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (part.length === 0) return lists.flat();
    lists.push(...await Promise.all(part.map(child => filesOfEntry(child, `${path}/${child.name}`))));
  }
}
