// Runs a WebAssembly program that only prints. Node 20's own node:wasi aborts on the golden one.
import { readFileSync } from 'node:fs';

const NOT_SUPPORTED = 52;
const calls = {
  fd_write(_file, pieces, count, written) {
    const { buffer } = program.exports.memory;
    const words = new Uint32Array(buffer, pieces, 2 * count);
    const text = Buffer.concat(Array.from({ length: count },
      (_, index) => Buffer.from(buffer, words[2 * index], words[2 * index + 1])));
    process.stdout.write(text);
    new DataView(buffer).setUint32(written, text.length, true);
    return 0;
  },
  proc_exit: (status) => process.exit(status),
};
const system = new Proxy(calls, { get: (_, name) => calls[name] ?? (() => NOT_SUPPORTED) });
const { instance: program } = await WebAssembly.instantiate(readFileSync(process.argv[2]),
  { wasi_snapshot_preview1: system });
program.exports._start();
