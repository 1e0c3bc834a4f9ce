import type { IgnoredFiles } from '../checkout/ignored-files.ts';
import type { Check } from '../contract/contract.ts';
import type { BaselineRun } from '../job/proof-files.ts';
import type { Change, Snapshot } from '../snapshot/snapshot.ts';
import { isEnvFile } from '../snapshot/special-files.ts';
import { orUndefined } from '../system/errors.ts';
import { readOwnJson, writeAtomically } from '../system/files.ts';
import { sha256 } from '../system/hash.ts';
import { storePath } from '../system/store.ts';
import { checkKey } from './work.ts';

/* How checks went in the workspace, by all that they depend on. One task's last checks are the next one's baseline. */

export const RESULT_CACHE = 'check-results';

/** Tests also depend on what cannot be seen, such as a database or the date. */
const LONGEST_KEPT_MS = 24 * 60 * 60 * 1000;
/** These differ from one command to the next. */
const PASSING_VARIABLE = /^(?:AGENTCTL_.*|PWD|OLDPWD|SHLVL|_)$/;

interface Conditions {
  snapshot: Snapshot;
  /** Taken back, to describe the code as it was before them. */
  without?: Change[];
  ignored: IgnoredFiles;
  env: NodeJS.ProcessEnv;
  isAgentctlFile(file: string): boolean;
}

/** A hash of the workspace's files, its installed dependencies and the environment. */
export function fingerprintOf({ snapshot, without = [], ignored, env, isAgentctlFile }: Conditions): string {
  const files = new Map([...snapshot.files, ...without.map(({ path, before }) => [path, before] as const)]);
  const lines = [
    ...[...files].flatMap(([file, state]) =>
      state && (!state.ignored || isEnvFile(file)) && !isAgentctlFile(file)
        ? `${file} ${state.hash} ${state.mode}`
        : [],
    ),
    ...[...ignored].flatMap(([file, { kind, stamp }]) => (kind === 'dependency' ? `${file} ${stamp}` : [])),
    ...Object.entries(env).flatMap(([name, value]) => (PASSING_VARIABLE.test(name) ? [] : `${name}=${value}`)),
  ];
  return sha256([snapshot.workspace, ...lines.sort()].join('\0'));
}

export function cachedRun(fingerprint: string, check: Check): BaselineRun | undefined {
  const entry = orUndefined(() => readOwnJson<{ at: number; run: BaselineRun }>(fileOf(fingerprint, check)));
  return entry !== undefined && Date.now() - entry.at < LONGEST_KEPT_MS ? entry.run : undefined;
}

/** A check that could not start, or did not end by itself, says nothing about the code. */
export function cacheRun(fingerprint: string, check: Check, run: BaselineRun): void {
  if (run.exitCode === null || run.failure?.code === 'CHECK_SETUP') return;
  writeAtomically(fileOf(fingerprint, check), JSON.stringify({ at: Date.now(), run }), { durable: false });
}

const fileOf = (fingerprint: string, check: Check) =>
  storePath(RESULT_CACHE, `${sha256(fingerprint + checkKey(check))}.json`);
