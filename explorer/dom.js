// Elements are only ever built from nodes and strings, so no text is read as markup.

/**
 * @typedef {Node | string} Part
 * @typedef {Record<string, string | number>} Attributes
 */

/** @type {<T extends Element>(node: T, attributes: Attributes, parts: Part[]) => T} */
function filled(node, attributes, parts) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...parts);
  return node;
}

/**
 * @type {<K extends keyof HTMLElementTagNameMap>(tag: K, attributes?: Attributes,
 *   ...parts: Part[]) => HTMLElementTagNameMap[K]}
 */
export const element = (tag, attributes = {}, ...parts) =>
  filled(document.createElement(tag), attributes, parts);

/** @type {(tag: string, attributes: Attributes, ...parts: Part[]) => SVGElement} */
export const shape = (tag, attributes, ...parts) =>
  filled(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, parts);

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** A key, which cannot turn the direction of the text around it. @type {(key: string) => Node} */
export const keyName = (key) => element('bdi', { class: 'key' }, key);

/** A rounded figure that carries its exact value. @type {(name: string, value: number,
 *   format: (value: number) => string) => Node} */
export const figure = (name, value, format) =>
  element('data', { class: name, value }, format(value));

/** A template whose values may be nodes. @type {(words: TemplateStringsArray,
 *   ...values: (Part | Part[] | number)[]) => Part[]} */
export const say = (words, ...values) =>
  words.flatMap((text, index) => {
    const value = values[index] ?? [];
    return [text, typeof value === 'number' ? String(value) : value].flat();
  });

/** "a, b and c". @type {(items: (Part | number)[]) => Part[]} */
export const inWords = (items) =>
  items.flatMap((item, index) =>
    say`${index === 0 ? '' : index === items.length - 1 ? ' and ' : ', '}${item}`);

/** Lets the browser draw and take input. @type {(ms?: number) => Promise<void>} */
export const pause = (ms = 0) => new Promise((resolve) => setTimeout(resolve, ms));
