// How each parser's CPU time grows with ten times the input. A ratio near 10 is linear, and one near 100 quadratic.
// Usage: node bench/parsers.mjs [part of a parser's name]
import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import vm from 'node:vm';
import { build } from 'esbuild';

const SMALL = 3000;
const GROWTH = 10;
/** Below this, a time says more about the clock than about the parser. */
const SHORTEST_MS = 1;
const SUSPECT_RATIO = 13;
const GIVE_UP_MS = 30_000;

/**
 * A row for each parser, with the family of input on which it grows fastest: `{name, family, smallMs, largeMs, ratio}`.
 * A parser that does not finish has the ratio Infinity, and one that crashes makes this throw.
 */
export async function measureParsers({ only = '', onFamily = () => {} } = {}) {
  const parsers = (await loadParsers()).filter(({ name }) => name.includes(only));

  return parsers.map(({ name, parse, families }) => {
    const rows = families.map((family) => {
      const row = { name, family: family.name, ...measureFamily(parse, family) };
      onFamily(row);
      return row;
    });

    const measurable = rows.filter(({ largeMs }) => largeMs >= SHORTEST_MS);
    return measurable.length > 0 ? highest(measurable, 'ratio') : highest(rows, 'largeMs');
  });
}

/** A high ratio is measured again, since one garbage collection is enough to cause it. */
function measureFamily(parse, { name, make }) {
  const [small, large] = [make(SMALL), make(SMALL * GROWTH)];
  let [smallMs, largeMs] = [Infinity, Infinity];

  for (let round = 0; round < 4; round++) {
    try {
      smallMs = Math.min(smallMs, cpuMs(parse, small, GROWTH));
      largeMs = Math.min(largeMs, cpuMs(parse, large, 1));
    } catch (cause) {
      if (cause.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return { smallMs, largeMs: Infinity, ratio: Infinity };
      throw new Error(`A parser crashed on ${name}.`, { cause });
    }
    if (largeMs < SHORTEST_MS || largeMs / smallMs < SUSPECT_RATIO) break;
  }
  return { smallMs, largeMs, ratio: largeMs / smallMs };
}

/** Only `vm` can interrupt a regular expression. */
const caller = new vm.Script('work()');
const context = vm.createContext();

function cpuMs(parse, input, times) {
  context.work = () => {
    const start = process.cpuUsage();
    for (let count = 0; count < times; count++) parse(input);
    const { user, system } = process.cpuUsage(start);
    return (user + system) / 1000 / times;
  };
  return caller.runInContext(context, { timeout: GIVE_UP_MS });
}

function highest(rows, key) {
  return rows.reduce((worst, row) => (row[key] > worst[key] ? row : worst));
}

/** The parsers are not exported by the package, so they are bundled from the source. */
async function loadParsers() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'agentctl-bench-'));
  const outfile = path.join(folder, 'parsers.cjs');
  try {
    await build({
      entryPoints: [fileURLToPath(new URL('parsers/subjects.mjs', import.meta.url))],
      outfile,
      bundle: true,
      platform: 'node',
      define: { 'import.meta.url': JSON.stringify(import.meta.url) },
      logLevel: 'error',
    });
    return createRequire(import.meta.url)(outfile).PARSERS;
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

if (fs.realpathSync(process.argv[1] ?? '.') === fileURLToPath(import.meta.url)) {
  const line = ({ name, family, smallMs, largeMs, ratio }) =>
    [name.padEnd(22), ...[smallMs, largeMs, ratio].map((figure) => figure.toFixed(2).padStart(9)), ` ${family}`].join(
      ' ',
    );
  const onFamily = (row) => {
    if (row.ratio > 2 * SUSPECT_RATIO && row.largeMs >= SHORTEST_MS) console.error(`superlinear: ${line(row)}`);
  };

  const rows = await measureParsers({ only: process.argv[2], onFamily });
  console.log(`${'Parser'.padEnd(22)}  small ms  large ms     ratio  Worst family`);
  for (const row of rows) console.log(line(row));
}
