// Numbers as people read them.

const digits = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

/** @type {(count: number) => string} */
export const countText = (count) => count.toLocaleString('en');

/** @type {(value: number) => string} */
export const realText = (value) => digits.format(value);

/** @type {(rate: number) => string} */
export const rateText = (rate) =>
  rate > 0 && rate < 1e-5 ? rate.toExponential(2) : `${digits.format(100 * rate)}%`;

/** @type {(bytes: number) => string} */
export function bytesText(bytes) {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
  const unit = Math.floor(Math.log2(Math.max(bytes, 1)) / 10);
  const scaled = bytes / 1024 ** unit;
  return `${scaled < 1000 ? digits.format(scaled) : Math.round(scaled)}\u00a0${units[unit]}`;
}
