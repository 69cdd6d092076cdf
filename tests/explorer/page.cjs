// The explorer as a reader uses it, with its numbers held against the command's.
const assert = require('node:assert/strict');
const { after, afterEach, before, describe, it } = require('node:test');
const { Explorer, shell } = require('./browser.cjs');

const explorer = new Explorer();

// The two C libraries may round a logarithm differently.
function assertClose(actual, expected, what) {
  assert(Math.abs(actual - expected) <= 1e-9 * expected, `${what}: ${actual}, not ${expected}`);
}

const heldKeys = () => explorer.texts('#keys bdi');

async function hunt() {
  await explorer.click('#hunt');
  await explorer.page.waitForFunction(() => document.querySelector('#story b'));
  return explorer.text('#story p .key');
}

async function assertPlansMatch() {
  const command = await explorer.text('#plan-command');
  const { rows } = JSON.parse(shell(`${command} --json`));
  assert.deepEqual(await explorer.texts('#plans th'), rows.map((row) => row.filter));
  (await explorer.figures('#plans tr')).forEach((shown, index) => {
    const row = rows[index];
    const what = `${command}: ${row.filter}`;
    assert.equal('rate' in shown, !row.skipped, what);
    if (row.skipped) return;
    assert.equal(shown.keys ?? shown.bytes, command.includes(' -n ') ? row.bytes : row.keys, what);
    assertClose(shown.rate, row.predicted_fpr, what);
    assertClose(shown.bits, row.bits_per_key, what);
  });
  return command;
}

describe('the explorer', () => {
  before(() => explorer.start());
  after(() => explorer.browser.close());
  afterEach(() => assert.deepEqual(explorer.faults.splice(0), []));

  it('hunts down the false positive that the command finds first', async () => {
    await explorer.open({});
    await explorer.set({ '#key': 'café' });
    await explorer.click('#entry button', ...Array(8).fill('#sample'));
    for (const [name, parameters] of Object.entries({
      standard: 'bits=128:probes=3',
      counting: 'counters=128:probes=3',
      blocked: 'bits=1024:block=256:probes=4',
      cuckoo: 'buckets=8:fingerprint=8',
    })) {
      await explorer.click(`#filter [value=${name}]`);
      const keys = await heldKeys();
      assert.equal(keys.length, 17);
      const build = (some) => shell(
        `filterlab build --filter ${name}:${parameters} --overfill -o tiny.flt`, some.join('\n'));
      const found = await hunt();
      build(keys);
      assert.equal(shell(`seq -f probe-%.0f ${found.slice(6)} | filterlab query tiny.flt`),
        `${found}\n`);
      const info = JSON.parse(shell('filterlab info --json tiny.flt'));
      const [stats] = await explorer.figures('#stats');
      assertClose(stats.fill, info.fill, name);
      assertClose(stats.rate, info.expected_fpr, name);
      const lit = await explorer.texts('#board .on');
      assert.equal(lit.length / (await explorer.texts('.cell, .slot')).length, info.fill);
      assert.deepEqual(await explorer.texts('#board .marked:not(.on)'), []);

      // The keys that it blames are enough to cause it, and the others are not.
      const causes = await explorer.texts('#keys .cause bdi');
      assert.deepEqual(new Set(await explorer.texts('#story li .key')), new Set(causes));
      build(causes);
      assert.equal(shell('filterlab query -c tiny.flt', found), '1\n');
      build(keys.filter((key) => !causes.includes(key)));
      assert.equal(shell('filterlab query -c tiny.flt', found), '0\n');
      await explorer.fitsEveryScreen(name);
    }
  });

  it('tells the evictions that happen, and loses no key when full', async () => {
    const buckets = () => explorer.page.evaluate(() =>
      [...document.querySelectorAll('.bucket')].slice(0, 8).map((bucket) =>
        [...bucket.querySelectorAll('b')].map((print) => print.textContent).sort()));
    await explorer.open({ filter: 'cuckoo' });
    await explorer.click('#evict');
    assert.deepEqual(await explorer.texts('.moved bdi'), await explorer.texts('#story li .key'));
    assert.match(await explorer.text('#story'), /was evicted/);
    await explorer.fitsEveryScreen('eviction');
    let evictions = 0;
    while (!/^Could not add/.test(await explorer.text('#story'))) {
      const expected = await buckets();
      await explorer.click('#sample');
      const story = await explorer.text('#story');
      const [, added, home] = story.match(/fingerprint (..) went into bucket (\d)/) ?? [];
      expected[home]?.push(added);
      for (const [, print, from, to] of story.matchAll(/\((..)\) was .*? (\d) to (\d)/g)) {
        expected[to].push(...expected[from].splice(expected[from].indexOf(print), 1));
        evictions++;
      }
      assert.deepEqual(await buckets(), expected.map((prints) => prints.sort()), story);
    }
    assert(evictions > 0);
    assert.equal((await explorer.texts('.slot.on')).length, (await heldKeys()).length);
    await explorer.click('#keys li:last-child button');
    assert.match(await explorer.text('#story'), /tests present.*the stash has/);
  });

  it('works by keyboard, and keeps every step in the address', async () => {
    await explorer.open({ add: '' });
    const { keyboard } = explorer.page;
    const press = async (...keys) => {
      for (const key of keys) await keyboard.press(key);
      await explorer.settled();
    };
    await press('Tab', 'Tab', 'ArrowRight', 'Tab', 'a', 'Enter', 'b', 'Enter', 'b', 'Enter');
    assert.equal(await explorer.text('#story'), 'b has been added already.');
    await press(...Array(7).fill('Tab'), 'Enter');
    assert.match(await explorer.text('#story'), /^Removed a. It now tests absent/);
    const board = await explorer.text('#board');
    assert.equal([...board.replace(/^.*127/, '')].reduce((sum, digit) => sum + +digit, 0), 3);
    await explorer.reload();
    assert.deepEqual([await heldKeys(), await explorer.text('#board')], [['b'], board]);

    await press('Tab', 'ArrowRight', 'Tab', 'Tab', 'Tab', 'ArrowRight', 'ArrowRight');
    await explorer.reload();
    assert(await explorer.page.isVisible('#compare'));
    assert.equal(await explorer.text('#plan-command'), 'filterlab plan -n 3M --fpr 1%');
  });

  it('plans as the command does', async () => {
    await explorer.open({ panel: 'compare' });
    for (const find of ['memory', 'fpr', 'n']) {
      await explorer.click(`#find [value=${find}]`);
      await assertPlansMatch();
      await explorer.fitsEveryScreen(`compare-${find}`);
    }
    await explorer.set({ '#memory-box': '48 GiB', '#fpr-box': '1e-7' });
    assert.equal(await assertPlansMatch(), 'filterlab plan --fpr 1e-7 --memory 48GiB');
    await explorer.click('#find [value=memory]');
    for (const [keys, fpr] of [['10', '50%'], ['10G', '0.0123%']]) {
      await explorer.set({ '#n-box': keys, '#fpr-box': fpr });
      assert.equal(await assertPlansMatch(), `filterlab plan -n ${keys} --fpr ${fpr}`);
    }
  });

  it('counts the false positives that the command counts, in every filter', async () => {
    await explorer.open({ panel: 'measure', count: '3k', target: '2%' });
    const { rows } = JSON.parse(shell('filterlab plan -n 3k --fpr 2% --json'));
    assert.deepEqual(await explorer.texts('#variant option'), rows.map((row) => row.filter));
    for (const row of rows.reverse()) {
      await explorer.set({ '#variant': row.filter });
      await explorer.click('#run');
      const [shown] = await explorer.figures('#outcome');
      assert.equal(shown.hits, Number(shell(await explorer.text('#probe-command'))), row.filter);
      assertClose(shown.predicted, row.predicted_fpr, row.filter);
    }
    const [shown] = await explorer.figures('#outcome');
    const [measured] = JSON.parse(shell('seq -f key-%.0f 3000 >in; seq -f probe-%.0f 1e5 >out; ' +
      `filterlab bench --filters ${rows.at(-1).filter} --fpr 2% --keys in --absent out ` +
      '--probes 100k --no-timing --json')).rows;
    assertClose(shown.low, measured.fpr_low, 'the low end');
    assertClose(shown.high, measured.fpr_high, 'the high end');
    assertClose(shown.own, measured.expected_fpr, 'the rate of the contents');
    await explorer.fitsEveryScreen('measure');
  });

  it('keeps keys and settings as text, and names those that it cannot use', async () => {
    const keys = ['<b id="x">&amp;', '</script>', ' a=1&b#c%20+ ', '__proto__', 'W'.repeat(100)];
    await explorer.open([
      ['filter', 'constructor'], ['n', '<i id="x">'], ['fpr', '1%;ls'], ['count', '1G'],
      ['variant', '$(ls)'], ['memory', '1\0'], ['add', 'a\0b'], ['add', 'x'.repeat(101)],
      ['remove', 'never added'], ...keys.slice(1).map((key) => ['add', key]),
    ]);
    const ignored = await explorer.text('#ignored');
    for (const part of ['filter=constructor', 'n=<i id="x">', 'fpr=1%;ls', 'count=1G',
      'variant=$(ls)', 'memory=1\0', 'add=a\0b', 'add=xxx']) {
      assert(ignored.includes(part), part);
    }
    await explorer.set({ '#key': keys[0], '#n-box': 'many' });
    await explorer.click('#entry button');
    assert.equal(await explorer.text('#story p .key'), keys[0]);
    assert.match(await explorer.text('#n .problem'), /from 10 to 10G/);
    assert.equal(await explorer.text('#plan-command'), 'filterlab plan -n 1M --fpr 1%');
    await explorer.reload();
    await explorer.click('#filter [value=cuckoo]');
    assert.deepEqual(await heldKeys(), [...keys.slice(1), keys[0]]);
    assert.deepEqual(await explorer.texts('#x'), []);
    await explorer.fitsEveryScreen('odd-keys');
  });
});
