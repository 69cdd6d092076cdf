// Radio buttons, menus and sliders. Each fills the element of its name, and keeps that setting.
import { readSetting, saveSetting } from './address.js';
import { byId, element } from './dom.js';
import { parseCount, parseReal } from './library.js';

/**
 * @typedef {{steps: string[], parse: (text: string) => number}} Scale steps rise
 */

/** @type {(prefixes: string[], multiples: number[]) => string[]} */
const series = (prefixes, multiples) =>
  prefixes.flatMap((prefix) => multiples.map((multiple) => `${multiple}${prefix}`));

const DECADES = [1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500];
const DOUBLINGS = [1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768];

/** @type {Scale} */
export const KEYS = { steps: series(['', 'k', 'M', 'G'], DECADES), parse: parseCount };

/** @type {Scale} */
export const SIZES = { steps: series(['KiB', 'MiB', 'GiB'], DOUBLINGS), parse: parseCount };

/** @type {Scale} */
export const RATES = {
  steps: [1e5, 1e4, 1e3, 100, 10, 1, 0.1].flatMap((divisor) =>
    [1, 2, 3, 5].map((digit) => `${digit / divisor}%`)),
  parse: parseReal,
};

/** @type {(scale: Scale, least: string, most: string) => Scale} */
export const between = ({ steps, parse }, least, most) => ({
  steps: steps.slice(steps.indexOf(least), steps.indexOf(most) + 1),
  parse,
});

/**
 * `labels` has the initial value first. The result gives the present one.
 * @type {(name: string, labels: Record<string, string>, changed: () => void) => () => string}
 */
export function radios(name, labels, changed) {
  const values = Object.keys(labels);
  let chosen = readSetting(name, values[0], (text) => values.includes(text));
  for (const value of values) {
    const input = element('input', { type: 'radio', name, value });
    input.checked = value === chosen;
    input.onchange = () => {
      saveSetting(name, (chosen = value));
      changed();
    };
    byId(name).append(element('label', {}, input, element('span', {}, labels[value])));
  }
  return () => chosen;
}

/** @type {(name: string, values: string[], changed: () => void) => () => string} */
export function menu(name, values, changed) {
  const select = /** @type {HTMLSelectElement} */ (byId(name));
  select.append(...values.map((value) => element('option', {}, value)));
  select.value = readSetting(name, values[0], (text) => values.includes(text));
  select.onchange = () => {
    saveSetting(name, select.value);
    changed();
  };
  return () => select.value;
}

/** A slider over round values, beside a box that takes any value between its ends. */
export class Slider {
  /**
   * @param {string} name @param {string} label @param {Scale} scale @param {string} initial
   * @param {() => void} changed
   */
  constructor(name, label, scale, initial, changed) {
    const { steps } = scale;
    this.scale = scale;
    this.values = steps.map(scale.parse);
    this.range = element('input', { type: 'range', max: steps.length - 1, 'aria-label': label });
    this.box = element('input', { type: 'text', id: `${name}-box`, autocomplete: 'off' });
    this.problem = element('small', { class: 'problem', role: 'alert' });
    this.root = byId(name);
    this.root.append(element('label', { for: this.box.id }, label), this.box, this.range,
      this.problem);
    /** Free of spaces and of a shell's special characters, since the library could parse it. */
    this.text = '';
    this.value = 0;
    this.show(readSetting(name, initial, (text) => this.takes(text)));

    this.range.oninput = () => {
      this.show(steps[this.range.valueAsNumber]);
      changed();
    };
    // Browsers limit how often an address may change, so not during a drag.
    this.range.onchange = () => saveSetting(name, this.text);
    this.box.onchange = () => {
      const typed = this.box.value.trim();
      if (!this.takes(typed)) {
        this.complain(`Type a value from ${steps[0]} to ${steps.at(-1)}, such as ${initial}. ` +
          `It is still ${this.text}.`);
        return;
      }
      this.show(typed);
      saveSetting(name, this.text);
      changed();
    };
  }

  /** @param {string} text */
  takes(text) {
    const value = /^[ -~]{1,40}$/.test(text) ? this.scale.parse(text) : NaN;
    return value >= Math.min(...this.values) && value <= Math.max(...this.values);
  }

  /** @param {string} message */
  complain(message) {
    this.problem.textContent = message;
    this.box.ariaInvalid = String(message !== '');
  }

  /** @param {string} text */
  show(text) {
    this.value = this.scale.parse(text);
    this.text = this.box.value = this.range.ariaValueText = text.replace(' ', '');
    this.range.valueAsNumber = this.values.findIndex((step) => step >= this.value);
    this.complain('');
  }
}
