// The settings, which live after the # of the page's address.
import { byId } from './dom.js';

const settings = new URLSearchParams(location.hash.slice(1));

const store = () => history.replaceState(null, '', `#${settings}`);

/** @type {(name: string, value: string) => void} */
export function reportIgnored(name, value) {
  const shown = value.length > 40 ? `${value.slice(0, 40)}…` : value;
  byId('ignored').hidden = false;
  byId('ignored').append(` ${name}=${shown}`);
}

/** @type {(name: string, initial: string, isValid: (text: string) => boolean) => string} */
export function readSetting(name, initial, isValid) {
  const text = settings.get(name) ?? initial;
  if (isValid(text)) return text;
  reportIgnored(name, text);
  return initial;
}

/** @type {(name: string, value: string) => void} */
export function saveSetting(name, value) {
  settings.set(name, value);
  store();
}

/** The settings of these names, in their order. @type {(names: string[]) => [string, string][]} */
export const readSeries = (names) => [...settings].filter(([name]) => names.includes(name));

/** @type {(names: string[], series: [string, string][]) => void} */
export function saveSeries(names, series) {
  for (const name of names) settings.delete(name);
  for (const [name, value] of series) settings.append(name, value);
  store();
}
