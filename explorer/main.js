// The explorer: three panels over libfilterlab, which does all the arithmetic of filters.
import { startCompare } from './compare.js';
import { radios } from './controls.js';
import { byId } from './dom.js';
import { serveJobs, startWorker } from './jobs.js';
import { loadLibrary } from './library.js';
import { startMeasure } from './measure.js';
import { startWatch } from './watch.js';

const PANELS = { watch: 'Watch', compare: 'Compare', measure: 'Measure' };

async function startPage() {
  addEventListener('error', (event) => {
    byId('failure').hidden = false;
    byId('failure').textContent = `The explorer has stopped: ${event.message}`;
  });
  addEventListener('hashchange', () => location.reload());
  startWorker(document.scripts[0].text);
  await loadLibrary();

  const panel = radios('panel', PANELS, showPanel);
  function showPanel() {
    for (const name of Object.keys(PANELS)) byId(name).hidden = name !== panel();
  }
  showPanel();
  startWatch();
  startCompare();
  startMeasure();
  byId('failure').hidden = true;
}

if (typeof document === 'undefined') serveJobs();
else startPage().catch(reportError);
