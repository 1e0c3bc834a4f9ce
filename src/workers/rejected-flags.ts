import { unique } from '../system/collections.ts';
import { listSome, oneLine } from '../system/text.ts';
import { REJECTED_FLAG, workerFailure } from './failures.ts';
import type { Worker, WorkerFailure } from './worker.ts';

interface FlagRejection {
  /** Empty when the agent's message does not name the flag. */
  flags: string[];
  said: string;
}

/** Whether an agent that refused to start did so over its command line. */
export function flagRejection(command: string[], stderr: string): FlagRejection | null {
  const given = unique(command.flatMap((word) => /^--?[a-z][\w-]*/i.exec(word) ?? []));
  const said = stderr.split('\n').find((line) => REJECTED_FLAG.test(line));
  if (said !== undefined) return { flags: given.filter((flag) => mentions(said, flag)), said: oneLine(said) };

  // opencode prints its help and nothing else.
  const isHelp = /^[ \t]*Options:/m.test(stderr) && stderr.includes('--help');
  const unlisted = given.filter((flag) => !new RegExp(`(?<![\\w-])${flag}(?![\\w-])`).test(stderr));
  return isHelp && unlisted.length > 0 ? { flags: unlisted, said: 'its help does not list that' } : null;
}

export function flagFailure(worker: Worker, { flags, said }: FlagRejection, version: string | null): WorkerFailure {
  const isUsersOwnFlag = flags.some((flag) => worker.args.some((word) => word.split('=')[0] === flag));
  const rejected = listSome(flags) || 'its arguments';
  const message = `${worker.name} ${version ?? '(version unknown)'} does not accept ${rejected}: ${said}`;
  const hint = isUsersOwnFlag
    ? `Correct workers.${worker.name}.args in agentctl.config.json.`
    : 'Update agentctl, or install the version of the agent that docs/workers.md lists. `agentctl doctor` checks every flag.';
  return workerFailure('WORKER_SETUP', message, hint);
}

/** Parsers name a flag with two dashes, one or none. */
function mentions(line: string, flag: string): boolean {
  return new RegExp(`(?<![\\w-])-{0,2}${flag.replace(/^-+/, '')}(?![\\w-])`).test(line);
}
