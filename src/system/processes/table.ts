import fs from 'node:fs';
import { orUndefined } from '../errors.ts';

/** The system reuses pids, so a process is identified by its pid together with its start time. */
export interface ProcessIdentity {
  pid: number;
  startTime: string;
}

export interface ProcessRow extends ProcessIdentity {
  parent: number;
  /** Null where the platform has no process groups. */
  group: number | null;
  /** Whether the process has a variable named `mark` in its environment, or writes to a file named after it. */
  hasMark(mark: string): boolean;
  /** False where the platform cannot tell. */
  isOlderThan(other: ProcessIdentity): boolean;
}

const LISTING_OPTIONS = { stdin: 'ignore', timeout: 15_000 } as const;
const never = () => false;

/** A process may end, or belong to someone else, at any point of a listing. */
const orEmpty = (read: () => string) => orUndefined(read) ?? '';

/** The live processes, or just the one with `pid`. Zombies are not live. */
export async function listProcesses(pid?: number): Promise<ProcessRow[]> {
  if (process.platform === 'linux') return listFromProc(pid);

  const rows = process.platform === 'win32' ? await listFromWindows() : await listFromPs();
  return rows.filter((row) => pid === undefined || row.pid === pid);
}

function listFromProc(pid?: number): ProcessRow[] {
  const bootId = orEmpty(() => fs.readFileSync('/proc/sys/kernel/random/boot_id', 'latin1').trim());
  const names = pid === undefined ? fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name)) : [String(pid)];

  return names.flatMap((name) => {
    const stat = orEmpty(() => fs.readFileSync(`/proc/${name}/stat`, 'utf8'));
    // The command's name, in parentheses, may itself hold spaces and parentheses.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (stat === '' || fields[0] === 'Z' || fields[0] === 'X') return [];

    return {
      pid: Number(name),
      parent: Number(fields[1]),
      group: Number(fields[2]),
      startTime: `${bootId}:${fields[19]}`,
      isOlderThan: ({ startTime }: ProcessIdentity) =>
        startTime.startsWith(`${bootId}:`) && Number(fields[19]) < Number(startTime.slice(bootId.length + 1)),
      hasMark: (mark: string) =>
        orEmpty(() => fs.readFileSync(`/proc/${name}/environ`, 'latin1')).includes(`${mark}=`) ||
        [1, 2].some((descriptor) => orEmpty(() => fs.readlinkSync(`/proc/${name}/fd/${descriptor}`)).includes(mark)),
    };
  });
}

export async function listFromPs(): Promise<ProcessRow[]> {
  const withEnvironment = process.platform === 'darwin' ? '-E' : 'e';
  const args = ['-A', '-ww', withEnvironment, '-o', 'pid=,ppid=,pgid=,stat=,lstart=,command='];
  const { execa } = await import('execa');
  const { stdout } = await execa('ps', args, { ...LISTING_OPTIONS, env: { LC_ALL: 'C', TZ: 'UTC' } });

  return stdout.split('\n').flatMap((line) => {
    const [, pid, parent, group, state, startTime] = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\S+)\s+(.{24})/.exec(line) ?? [];
    if (startTime === undefined || state?.startsWith('Z')) return [];

    const hasMark = (mark: string) => line.includes(`${mark}=`);
    return { pid: Number(pid), parent: Number(parent), group: Number(group), startTime, hasMark, isOlderThan: never };
  });
}

/** Windows shows no other process's environment, but keeps an orphan's parent id, which is used instead of the group. */
async function listFromWindows(): Promise<ProcessRow[]> {
  const script =
    'Get-CimInstance Win32_Process | ForEach-Object { "$($_.ProcessId) $($_.ParentProcessId) $($_.CreationDate.Ticks)" }';
  const args = ['-NoProfile', '-NonInteractive', '-Command', script];
  const { execa } = await import('execa');
  const { stdout } = await execa('powershell.exe', args, LISTING_OPTIONS);

  return stdout.split(/\r?\n/).flatMap((line) => {
    const [pid, parent, startTime] = line.trim().split(' ');
    if (startTime === undefined) return [];
    return { pid: Number(pid), parent: Number(parent), group: null, startTime, hasMark: never, isOlderThan: never };
  });
}
