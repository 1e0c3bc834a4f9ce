import { once } from 'node:events';
import fs from 'node:fs';

const TICKS_PER_SECOND = 100;

export function median(values) {
  const sorted = values.toSorted((one, other) => one - other);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

/** The median of each contestant's figures. They take turns, so that a busy moment falls on all, after one round to warm up. */
export async function interleaved(rounds, contestants) {
  const figures = Object.fromEntries(Object.keys(contestants).map((name) => [name, []]));
  for (let round = 0; round <= rounds; round++) {
    for (const [name, measure] of Object.entries(contestants)) {
      const figure = await measure();
      if (round > 0) figures[name].push(figure);
    }
  }
  return Object.fromEntries(Object.entries(figures).map(([name, values]) => [name, median(values)]));
}

/** How long a command takes, and the highest peak of memory that any process of this project reaches meanwhile. */
export async function watch(project, command, env) {
  const startedAt = performance.now();
  const child = project.start(command, { env });
  let peak = 0;

  const timer = setInterval(() => {
    for (const pid of fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
      if (readProc(pid, 'environ').includes(project.home)) peak = Math.max(peak, mebibytes(pid, 'VmHWM'));
    }
  }, 50);

  const [code] = await once(child, 'exit');
  clearInterval(timer);
  if (code !== 0) throw new Error(`${command.join(' ')} exited with ${code}`);
  return { ms: performance.now() - startedAt, peak };
}

export function mebibytes(pid, field) {
  return Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readProc(pid, 'status'))?.[1] ?? 0) / 1024;
}

export function cpuSeconds(pid) {
  const fields = readProc(pid, 'stat').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) / TICKS_PER_SECOND;
}

function readProc(pid, file) {
  try {
    return fs.readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    return '';
  }
}
