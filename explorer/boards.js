// How each small filter is drawn and explained. Cells and positions all come from the library.
import { element, inWords, keyName, say } from './dom.js';

/**
 * @typedef {import('./dom.js').Part} Part
 * @typedef {import('./library.js').Filter} Filter
 * @typedef {{filter: Filter, held: string[]}} Scene
 * @typedef {{words: Part[], lines?: Part[][], moved?: string[]}} Story
 *
 * @typedef {object} Board
 * @property {string} label
 * @property {string} spec
 * @property {string} idea
 * @property {string} cells what fills up
 * @property {(scene: Scene, key: string, moved: string[]) => Node[]} draw with `key` marked
 * @property {(scene: Scene, key: string) => Part[][]} evidence what a query for `key` reads
 * @property {(scene: Scene, key: string) => string[]} causes the held keys that it reads
 * @property {(scene: Scene, key: string) => () => Story} adding call before, and its result after
 */

const BLOCK_BITS = 256;

/** @type {(scene: Scene, cell: number) => string[]} */
const keysAt = ({ filter, held }, cell) => held.filter((key) => filter.locate(key).includes(cell));

/**
 * A Bloom filter's bits or counters, in groups of `size`.
 * @param {'bit' | 'counter'} noun @param {number} size
 * @returns {Omit<Board, 'label' | 'spec' | 'idea'>}
 */
function bloomBoard(noun, size) {
  /** @type {(filter: Filter) => number[]} */
  const read = (filter) => (noun === 'bit' ? filter.bits() : filter.counters());
  /** @type {(filter: Filter, key: string) => number[]} */
  const cellsOf = (filter, key) => filter.locate(key).sort((a, b) => a - b);
  const verb = noun === 'bit' ? 'set' : 'raised';
  return {
    cells: `${noun}s`,

    draw({ filter }, key) {
      const marked = key ? filter.locate(key) : [];
      const cells = read(filter).map((value, index) => {
        const kind = `cell${value ? ' on' : ''}${marked.includes(index) ? ' marked' : ''}`;
        return element('span', { class: kind, title: `${noun} ${index}` }, String(value));
      });
      const groups = cells.length / size;
      return Array.from({ length: groups }, (_, group) => {
        const first = group * size;
        const [kind, title] = groups > 1 ? ['block', `block ${group}: `] : ['whole', ''];
        return element('div', { class: kind },
          element('small', {}, `${title}${noun}s ${first}–${first + size - 1}`),
          element('div', { class: 'cells' }, ...cells.slice(first, first + size)));
      });
    },

    evidence(scene, key) {
      const values = read(scene.filter);
      return cellsOf(scene.filter, key).map((cell) => {
        const keys = keysAt(scene, cell).map(keyName);
        const cause = keys.length ? say`, ${verb} by ${inWords(keys)}` : [];
        return say`${noun} ${cell} is ${values[cell]}${cause}`;
      });
    },

    causes: (scene, key) => scene.filter.locate(key).flatMap((cell) => keysAt(scene, cell)),

    adding({ filter }, key) {
      const before = read(filter);
      const cells = cellsOf(filter, key);
      return () => {
        const after = read(filter);
        return {
          words: say`It ${verb} ${noun}s ${inWords(cells)}.`,
          lines: cells.map((cell) => before[cell] === after[cell]
            ? say`${noun} ${cell} was already ${after[cell]}`
            : say`${noun} ${cell} went from ${before[cell]} to ${after[cell]}`),
        };
      };
    },
  };
}

/** @type {(fingerprint: number) => string} */
const hex = (fingerprint) => fingerprint.toString(16).padStart(2, '0').toUpperCase();

/** The held keys that a fingerprint in a bucket can stand for.
 * @type {(scene: Scene, bucket: number, fingerprint: number) => string[]} */
const ownersOf = (scene, bucket, fingerprint) =>
  keysAt(scene, bucket).filter((key) => scene.filter.fingerprint(key) === fingerprint);

/** @type {(slots: number[], fingerprint: number) => number} */
const copies = (slots, fingerprint) => slots.filter((slot) => slot === fingerprint).length;

/**
 * Follows the chain of moves by comparing the buckets with what they held before the insert.
 * @type {(scene: Scene, key: string, before: number[][]) => Story}
 */
function cuckooStory(scene, key, before) {
  const { filter } = scene;
  const after = filter.buckets();
  const fingerprint = filter.fingerprint(key);
  /** @type {(bucket: number, print: number) => number} */
  const gain = (bucket, print) => copies(after[bucket], print) - copies(before[bucket], print);
  const home = filter.locate(key).find((bucket) => gain(bucket, fingerprint) > 0);
  if (home === undefined) {
    return { words: say`No move frees a slot, so ${hex(fingerprint)} waits in the stash.` };
  }
  const lines = [];
  const moved = [];
  for (let from = home; ; ) {
    const evicted = before[from].find((print) => print && gain(from, print) < 0);
    if (!evicted) break;
    const owners = ownersOf(scene, from, evicted);
    const [to] = filter.locate(owners[0]).filter((bucket) => bucket !== from);
    const name = keyName(owners.join(' or '));
    lines.push(say`${name} (${hex(evicted)}) was evicted from bucket ${from} to ${to}`);
    moved.push(...owners);
    from = to;
  }
  const crowded = moved.length ? ' There was no free slot for it, so others made room:' : '';
  const words = say`Its fingerprint ${hex(fingerprint)} went into bucket ${home}.${crowded}`;
  return { words, lines, moved };
}

/** @type {Omit<Board, 'label' | 'spec' | 'idea'>} */
const cuckooBoard = {
  cells: 'slots',

  draw(scene, key, moved) {
    const { filter } = scene;
    const read = key ? filter.locate(key) : [];
    /** @type {(title: string, isRead: boolean, slots: Node[]) => Node} */
    const row = (title, isRead, slots) =>
      element('div', { class: isRead ? 'bucket read' : 'bucket' }, element('small', {}, title),
        element('div', { class: 'slots' }, ...slots));
    const rows = filter.buckets().map((prints, bucket) =>
      row(`bucket ${bucket}`, read.includes(bucket), prints.map((print) => {
        if (!print) return element('span', { class: 'slot' });
        const owners = ownersOf(scene, bucket, print);
        const matches = read.includes(bucket) && print === filter.fingerprint(key);
        const hasMoved = owners.some((owner) => moved.includes(owner));
        const kind = `slot on${matches ? ' marked' : ''}${hasMoved ? ' moved' : ''}`;
        return element('span', { class: kind }, element('b', {}, hex(print)),
          element('bdi', {}, owners.join(' or ')));
      })));
    const stash = filter.stash().map((print) =>
      element('span', { class: 'slot on' }, element('b', {}, hex(print))));
    return stash.length ? [...rows, row('stash', false, stash)] : rows;
  },

  evidence(scene, key) {
    const fingerprint = scene.filter.fingerprint(key);
    const buckets = scene.filter.buckets();
    const lines = scene.filter.locate(key).map((bucket) => {
      const owners = inWords(ownersOf(scene, bucket, fingerprint).map(keyName));
      return buckets[bucket].includes(fingerprint)
        ? say`bucket ${bucket} has its fingerprint ${hex(fingerprint)}, left by ${owners}`
        : say`bucket ${bucket} lacks its fingerprint ${hex(fingerprint)}`;
    });
    const owners = inWords(this.causes(scene, key).map(keyName));
    const stashed = owners.length > 0 && scene.filter.stash().includes(fingerprint);
    return stashed ? [...lines, say`the stash has ${hex(fingerprint)}, left by ${owners}`] : lines;
  },

  causes: (scene, key) =>
    ownersOf(scene, scene.filter.locate(key)[0], scene.filter.fingerprint(key)),

  adding(scene, key) {
    const before = scene.filter.buckets();
    return () => cuckooStory(scene, key, before);
  },
};

/** @type {Record<string, Board>} */
export const BOARDS = {
  standard: {
    label: 'Bits',
    spec: 'standard:bits=128:probes=3',
    idea: 'A standard Bloom filter. Each key sets 3 of these bits. A key may be present if all ' +
      'of its bits are set; one clear bit proves it absent.',
    ...bloomBoard('bit', 128),
  },
  counting: {
    label: 'Counters',
    spec: 'counting:counters=128:probes=3',
    idea: 'A counting Bloom filter. Each key raises 3 counters, so it can be removed by lowering ' +
      'them again. That takes four times the space.',
    ...bloomBoard('counter', 128),
  },
  blocked: {
    label: 'Blocks',
    spec: `blocked:bits=1024:block=${BLOCK_BITS}:probes=4`,
    idea: 'A blocked Bloom filter. Each key picks one block and sets a bit in each quarter of ' +
      'it, so a query reads a single cache line.',
    ...bloomBoard('bit', BLOCK_BITS),
  },
  cuckoo: {
    label: 'Cuckoo',
    spec: 'cuckoo:buckets=8:fingerprint=8',
    idea: 'A cuckoo filter. Each key leaves an 8-bit fingerprint in one of its two buckets, and ' +
      'evicts another if both are full. The filter does not store the names shown here.',
    ...cuckooBoard,
  },
};
