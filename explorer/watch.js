// The first panel: a filter small enough to see, and the keys that the reader puts in it.
import { readSeries, reportIgnored, saveSeries } from './address.js';
import { BOARDS } from './boards.js';
import { radios } from './controls.js';
import { byId, element, figure, keyName, pause, say } from './dom.js';
import { countText, rateText } from './format.js';
import { Filter } from './library.js';

/**
 * @typedef {import('./boards.js').Story} Story
 * @typedef {['add' | 'remove', string]} Step
 */

const ACTIONS = ['add', 'remove'];
const LONGEST_KEY = 100;
const MOST_STEPS = 200;
const HUNT_PROBES = 2_000_000;
const HUNT_STRIDE = 20_000;
const FIRST_KEYS = 8;
const SAMPLES = ('apple barley cherry date elder fig grape hazel kiwi lemon mango nutmeg olive ' +
  'peach quince radish sage thyme walnut yam basil carrot dill fennel ginger leek melon onion ' +
  'pear rye sorrel tomato turnip almond bean clove lime mint oat pecan rice').split(' ');

/** @type {(key: string) => string} */
function problemWith(key) {
  if (!key) return 'Type a key first.';
  if ([...key].length > LONGEST_KEY) return `A key here has at most ${LONGEST_KEY} characters.`;
  return /\p{Cc}/u.test(key) ? 'A key here has no tabs or other control characters.' : '';
}

/** An empty list is saved as one empty key, to tell it from no list. @returns {Step[]} */
function savedSteps() {
  const series = /** @type {Step[]} */ (readSeries(ACTIONS));
  if (!series.length) return SAMPLES.slice(0, FIRST_KEYS).map((key) => ['add', key]);
  if (series.length > MOST_STEPS) reportIgnored('add', `(steps past the first ${MOST_STEPS})`);
  return series.slice(0, MOST_STEPS).filter(([action, key]) => {
    if (key && problemWith(key)) reportIgnored(action, key);
    return !problemWith(key);
  });
}

class Watch {
  constructor() {
    this.kind = radios('filter',
      Object.fromEntries(Object.entries(BOARDS).map(([name, { label }]) => [name, label])),
      () => this.replay());
    this.input = /** @type {HTMLInputElement} */ (byId('key'));
    this.steps = savedSteps();
    this.board = BOARDS[this.kind()];
    this.filter = Filter.empty(this.board.spec);
    /** @type {string[]} */
    this.held = [];
    /** The last probe that a hunt has tried on these contents. */
    this.hunted = 0;
    /** Rises with each story, which ends a hunt that is under way. */
    this.stories = 0;
  }

  /** Takes the same steps in a new filter of the chosen kind. */
  replay() {
    this.filter.destroy();
    this.board = BOARDS[this.kind()];
    this.filter = Filter.empty(this.board.spec);
    this.held = [];
    this.hunted = 0;
    const refusals = this.steps.filter((step) => this.applies(step) && this.apply(step));
    byId('idea').textContent = this.board.idea;
    byId('evict').hidden = this.kind() !== 'cuckoo';
    this.tell('', {
      words: ['Add a key or ask about one, and see which cells it touches.'],
      lines: refusals.map(([action, key]) => say`this filter could not ${action} ${keyName(key)}`),
    });
  }

  /** A key counts once, and removing one that is not held could take another. @param {Step} step */
  applies([action, key]) {
    return this.held.includes(key) === (action === 'remove');
  }

  /** Gives "", or why the filter refused. @param {Step} step */
  apply([action, key]) {
    const refusal = this.filter.change(action, key);
    if (!refusal) {
      this.held = action === 'add' ? [...this.held, key] : this.held.filter((kept) => kept !== key);
      this.hunted = 0;
    }
    return refusal;
  }

  /** Applies and saves a step, or tells why not. @param {Step} step */
  take(step) {
    const [action, key] = step;
    const refusal = this.steps.length < MOST_STEPS ? this.apply(step)
      : `the page keeps ${MOST_STEPS} steps, so empty the filter to go on`;
    if (refusal) {
      this.tell(key, { words: say`Could not ${action} ${keyName(key)}: ${refusal}.` });
      return false;
    }
    this.steps.push(step);
    saveSeries(ACTIONS, this.steps);
    return true;
  }

  /** Gives the story, unless the key was refused. @param {string} key */
  add(key) {
    if (this.held.includes(key)) {
      this.tell(key, { words: say`${keyName(key)} has been added already.` });
      return null;
    }
    const finish = this.board.adding(this, key);
    if (!this.take(['add', key])) return null;
    const story = finish();
    this.tell(key, { ...story, words: say`Added ${keyName(key)}. ${story.words}` });
    return story;
  }

  addSample() {
    let key = SAMPLES.find((sample) => !this.held.includes(sample));
    for (let n = 1; !key || this.held.includes(key); n++) key = `key-${n}`;
    return this.add(key);
  }

  addUntilEviction() {
    for (let story; (story = this.addSample()) && !story.moved?.length; );
  }

  /** @param {string} key */
  remove(key) {
    if (!this.take(['remove', key])) return;
    const now = this.filter.has(key) ? 'Others still make it test present:'
      : 'It now tests absent:';
    this.tell(key, {
      words: say`Removed ${keyName(key)}. ${now}`,
      lines: this.board.evidence(this, key),
    });
    byId('keys').focus();
  }

  empty() {
    this.steps = [];
    saveSeries(ACTIONS, [['add', '']]);
    this.replay();
  }

  /** @param {string} key @param {import('./dom.js').Part[]} [preface] */
  ask(key, preface = []) {
    const isFalse = this.filter.has(key) && !this.held.includes(key);
    const verdict = isFalse
      ? say`is not in the set, yet tests present: ${element('b', {}, 'a false positive')}.`
      : this.filter.has(key) ? 'tests present, and it was added.' : 'is certainly absent.';
    this.tell(key, {
      words: say`${preface}${keyName(key)} ${verdict}`,
      lines: this.board.evidence(this, key),
    }, isFalse ? this.board.causes(this, key) : []);
  }

  async hunt() {
    if (!this.held.length) {
      this.tell('', { words: ['An empty filter has no false positives. Add some keys first.'] });
      return;
    }
    this.tell('', { words: ['Trying keys that were never added…'] });
    const { stories, hunted: start } = this;
    while (this.hunted - start < HUNT_PROBES) {
      const found = this.filter.firstFound(this.hunted + 1, this.hunted + HUNT_STRIDE);
      this.hunted = found?.number ?? this.hunted + HUNT_STRIDE;
      if (found && !this.held.includes(found.key)) {
        this.ask(found.key, say`Found on try ${countText(this.hunted - start)}: `);
        return;
      }
      await pause();
      if (stories !== this.stories) return;
    }
    this.tell('', {
      words: say`None in ${countText(HUNT_PROBES)} tries. More keys make one likelier.`,
    });
  }

  /** @param {string} key @param {boolean} isCause @param {boolean} removable */
  chip(key, isCause, removable) {
    const ask = element('button', { 'aria-label': `Ask about ${key}` }, element('bdi', {}, key));
    ask.onclick = () => {
      this.ask(key);
      byId('keys').querySelectorAll('li')[this.held.indexOf(key)].querySelector('button')?.focus();
    };
    const remove = element('button', { 'aria-label': `Remove ${key}` }, '×');
    remove.onclick = () => this.remove(key);
    return element('li', { class: isCause ? 'cause' : '' }, ask, removable ? remove : '');
  }

  /** Draws everything. @param {string} key @param {Story} story @param {string[]} [causes] */
  tell(key, { words, lines = [], moved = [] }, causes = []) {
    this.stories++;
    byId('story').replaceChildren(element('p', {}, ...words),
      element('ul', {}, ...lines.map((line) => element('li', {}, ...line))));
    byId('board').replaceChildren(...this.board.draw(this, key, moved));
    const removable = this.filter.plan().capabilities.includes('remove');
    byId('keys').replaceChildren(...this.held.map((held) =>
      this.chip(held, causes.includes(held), removable)));
    const { fill, rate } = this.filter.stats();
    byId('stats').replaceChildren(...say`Keys: ${this.held.length}. In use: ${
      figure('fill', fill, rateText)} of the ${this.board.cells}. Chance of a false positive: ${
      figure('rate', rate, rateText)}.`);
  }

  /** @param {(key: string) => void} use */
  withTyped(use) {
    const problem = problemWith(this.input.value);
    if (problem) this.tell('', { words: [problem] });
    else use(this.input.value);
  }
}

export function startWatch() {
  const watch = new Watch();
  watch.replay();
  byId('entry').onsubmit = (event) => {
    event.preventDefault();
    watch.withTyped((key) => {
      if (watch.add(key)) watch.input.value = '';
    });
  };
  byId('ask').onclick = () => watch.withTyped((key) => watch.ask(key));
  byId('sample').onclick = () => watch.addSample();
  byId('evict').onclick = () => watch.addUntilEviction();
  byId('hunt').onclick = () => watch.hunt().catch(reportError);
  byId('empty').onclick = () => watch.empty();
}
