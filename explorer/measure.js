// The third panel: a real filter is built and probed with keys that it never saw.
import { FIRST_DECADE, LAST_DECADE, chart } from './chart.js';
import { KEYS, RATES, Slider, between, menu } from './controls.js';
import { byId, element, figure, pause, say } from './dom.js';
import { bytesText, countText, rateText } from './format.js';
import { ask } from './jobs.js';
import { variants } from './library.js';

/** @typedef {import('./jobs.js').Trial} Trial */

const STOPS_A_DECADE = 25;
const STOP_MS = 25;
const PROBES = 10 ** LAST_DECADE;
const STOPS = Array.from({ length: (LAST_DECADE - FIRST_DECADE) * STOPS_A_DECADE + 1 },
  (_, index) => Math.round(10 ** (FIRST_DECADE + index / STOPS_A_DECADE)));

/** @type {(trial: Trial, shown: number) => Node[]} */
function summary({ plan, bytes, ownRate, tallies }, shown) {
  const { probes, hits, low, high } = tallies[shown - 1];
  const count = say`${figure('hits', hits, countText)} of ${countText(probes)} probes`;
  const rate = element('b', {}, rateText(hits / probes));
  const ends = say`${figure('low', low, rateText)} to ${figure('high', high, rateText)}`;
  const sentences = [say`${count} tested present: ${rate}, with a 95% interval of ${ends}.`];
  if (shown === tallies.length) {
    const place = plan.rate >= low && plan.rate <= high ? 'inside the interval.'
      : 'outside the interval. Chance alone does that to one run in twenty, and to more with few ' +
        'keys, since the model is an average over all the filters that one might build.';
    const own = Number.isNaN(ownRate) ? [] : say` and its contents give it a rate of ${
      figure('own', ownRate, rateText)}`;
    sentences.push(say`The model predicts ${figure('predicted', plan.rate, rateText)}, ${place}`,
      say`This filter takes ${figure('bytes', bytes, bytesText)}${own}.`);
  }
  return sentences.map((sentence) => element('p', {}, ...sentence));
}

export function startMeasure() {
  const variant = menu('variant', variants().map(({ name }) => name), reset);
  const keys = new Slider('count', 'Keys', between(KEYS, '100', '1M'), '10k', reset);
  const target = new Slider('target', 'Target rate', between(RATES, '0.01%', '30%'), '1%', reset);
  const [picture, outcome] = [byId('chart'), byId('outcome')];
  /** @type {Trial | null} */
  let trial = null;
  let shown = 0;
  /** Rises whenever what is under way goes out of date. */
  let round = 0;

  function draw() {
    const levels = { predicted: trial?.plan.rate ?? NaN, own: trial?.ownRate ?? NaN };
    const most = 2.5 * Math.max(levels.predicted || target.value, levels.own || 0, 10 / PROBES);
    const tallies = trial?.tallies.slice(0, shown) ?? [];
    if (picture.clientWidth) {
      picture.replaceChildren(chart(picture.clientWidth, Math.min(most, 1), levels, tallies));
    }
  }

  function reset() {
    round++;
    trial = null;
    outcome.ariaBusy = 'false';
    outcome.textContent = 'How many probes will it take for the measured rate to settle?';
    byId('summary').textContent = variants().find(({ name }) => name === variant())?.summary ?? '';
    byId('probe-command').textContent =
      `seq -f key-%.0f ${keys.value} | ` +
      `filterlab build --filter ${variant()} --fpr ${target.text} -o demo.flt\n` +
      `seq -f probe-%.0f ${PROBES} | filterlab query -c demo.flt`;
    draw();
  }

  async function run() {
    reset();
    const thisRound = round;
    outcome.ariaBusy = 'true';
    outcome.textContent = 'Building and probing…';
    const answer = await ask('trial',
      { name: variant(), keys: keys.value, fpr: target.value, stops: STOPS });
    if (round !== thisRound) return;
    if (typeof answer === 'string') {
      outcome.textContent = `The library refused: ${answer}.`;
    } else {
      trial = answer;
      const first = matchMedia('(prefers-reduced-motion)').matches ? STOPS.length : 1;
      for (let stop = first; stop <= STOPS.length; stop++) {
        shown = stop;
        draw();
        outcome.replaceChildren(...summary(answer, shown));
        await pause(STOP_MS);
        if (round !== thisRound) return;
      }
    }
    outcome.ariaBusy = 'false';
  }

  byId('run').onclick = () => run().catch(reportError);
  new ResizeObserver(draw).observe(picture);
  reset();
}
