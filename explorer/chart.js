// The measured rate against the number of probes, on a logarithmic axis of probes.
import { shape } from './dom.js';
import { rateText } from './format.js';

/** @typedef {import('./jobs.js').Tally} Tally */

export const FIRST_DECADE = 1;
export const LAST_DECADE = 5;

const HEIGHT = 300;
const MARGIN = { left: 58, right: 20, top: 12, bottom: 44 };

/** About four round steps from 0, past `most`. @type {(most: number) => number[]} */
function ticksTo(most) {
  const unit = 10 ** Math.floor(Math.log10(most / 4));
  const step = unit * ([1, 2, 5].find((multiple) => 5 * multiple * unit >= most) ?? 10);
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, index) => index * step);
}

/**
 * `levels` are rates to draw across, by the name of their class; NaN is left out.
 * @type {(width: number, most: number, levels: Record<string, number>, tallies: Tally[]) => Node}
 */
export function chart(width, most, levels, tallies) {
  const [left, right] = [MARGIN.left, width - MARGIN.right];
  const [top, bottom] = [MARGIN.top, HEIGHT - MARGIN.bottom];
  const ticks = ticksTo(most);
  /** @type {(probes: number) => number} */
  const x = (probes) =>
    left + ((right - left) * (Math.log10(probes) - FIRST_DECADE)) / (LAST_DECADE - FIRST_DECADE);
  /** @type {(rate: number) => number} */
  const y = (rate) => bottom - ((bottom - top) * rate) / Math.max(...ticks);
  /** @type {(rate: (tally: Tally) => number) => string[]} */
  const points = (rate) => tallies.map((tally) => `${x(tally.probes)},${y(rate(tally))}`);
  /** @type {(rate: number, kind: string) => Node} */
  const level = (rate, kind) =>
    shape('line', { class: kind, x1: left, x2: right, y1: y(rate), y2: y(rate) });

  const band = [...points(({ low }) => low), ...points(({ high }) => high).reverse()];
  const plot = `0 ${top} ${width} ${bottom - top + 2}`;
  return shape('svg', { width, height: HEIGHT },
    ...ticks.flatMap((rate) => [
      level(rate, 'grid'),
      shape('text', { x: left - 6, y: y(rate) + 4, 'text-anchor': 'end' }, rateText(rate)),
    ]),
    ...['10', '100', '1k', '10k', '100k'].map((label, index) =>
      shape('text', { x: x(10 ** (FIRST_DECADE + index)), y: bottom + 18 }, label)),
    shape('text', { x: (left + right) / 2, y: HEIGHT - 4 }, 'probes so far'),
    // An inner picture cuts off what lies above the axis.
    shape('svg', { y: top, width, height: bottom - top + 2, viewBox: plot },
      shape('polygon', { class: 'band', points: band.join(' ') }),
      ...Object.entries(levels).flatMap(([kind, rate]) => (rate >= 0 ? [level(rate, kind)] : [])),
      shape('polyline', {
        class: 'measured',
        points: points(({ hits, probes }) => hits / probes).join(' '),
      })));
}
