import fs from 'node:fs';

/** The live processes that were started with this sandbox's home in their environment. No other is ever touched. */
export function processesOf(box) {
  return fs
    .readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name) && belongsTo(box, name))
    .map((pid) => ({ pid: Number(pid), words: read(pid, 'cmdline').split('\0') }));
}

/** A child bears its parent's command line until it starts its own program. */
export function isFork({ pid, words }) {
  const parent = /^PPid:\s+(\d+)/m.exec(read(pid, 'status'))?.[1];
  return read(parent, 'cmdline') === words.join('\0');
}

export function variableOf(pid, name) {
  const variables = read(pid, 'environ').split('\0');
  return variables.find((variable) => variable.startsWith(`${name}=`))?.slice(name.length + 1);
}

/** Says whether the signal met a live process of the sandbox. */
export function kill(box, pid) {
  try {
    return belongsTo(box, pid) && process.kill(pid, 'SIGKILL');
  } catch {
    return false;
  }
}

/** A process that has ended has no environment, even before its parent has reaped it. */
function belongsTo(box, pid) {
  return variableOf(pid, 'AGENTCTL_HOME') === box.home;
}

function read(pid, file) {
  try {
    return fs.readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}
