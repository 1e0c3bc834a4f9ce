import { execFileSync } from 'node:child_process';

/** The processes below `parent`, each with its command line. */
export function descendantsOf(parent) {
  const table = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,command='], { encoding: 'utf8' });
  const rows = [...table.matchAll(/^\s*(\d+)\s+(\d+) (.*)$/gm)];

  const below = (wanted) =>
    rows.filter((row) => row[2] === wanted).flatMap(([, pid, , command]) => [{ pid, command }, ...below(pid)]);
  return below(String(parent));
}
