import type { ProgramExit } from '../system/processes/launch.ts';

/* What passes between agentctl and `supervisor.ts`, the first program inside a sandbox. */

/** The supervisor writes a line of JSON here when it has started, and another when the program has ended. */
export const REPORT_DESCRIPTOR = 3;

export type Report = Pick<ProgramExit, 'signal' | 'startError'> & { leftovers: number };

/** A signal to the process group is for the program. Its wrappers must outlive it, or it would be killed with them. */
export const IGNORED_SIGNALS = ['TERM', 'INT', 'HUP', 'QUIT', 'USR1', 'USR2'];

const PACKED = 'AGENTCTL_PACKED_';

/** Under other names, variables such as NODE_OPTIONS do not act on the wrappers, and no shell drops one for its name. */
export function packEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const pairs = Object.entries(env).filter(([, value]) => value !== undefined);
  return Object.fromEntries(pairs.map(([name, value], index) => [`${PACKED}${index}`, `${name}=${value}`]));
}

/** The mark by which a run's processes are found is added after packing. */
export function unpackEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value = '']) => {
      if (name.startsWith('AGENTCTL_MARK_')) return [[name, value]];
      const split = value.indexOf('=');
      return name.startsWith(PACKED) ? [[value.slice(0, split), value.slice(split + 1)]] : [];
    }),
  );
}
