// Text from a user, a file or Go enters the page only as text nodes, and never as markup.

/**
 * Returns the element that a selector must find.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} within
 */
export function find(selector, type, within = document) {
  const found = within.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page lacks ${selector}`);
  return found;
}

/**
 * Returns a new element.
 * @param {string} tag
 * @param {...(Node | string)} children
 */
export function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/**
 * Makes a link save a file.
 * @param {HTMLAnchorElement} link
 * @param {File} file
 */
export function offer(link, file) {
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(file);
  link.download = file.name;
}
