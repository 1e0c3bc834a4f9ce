import { EXIT, type ExitCode, noticesFrom, usageError } from '../../system/errors.ts';
import { displayPath } from '../../system/paths.ts';
import { oneLine, plural } from '../../system/text.ts';
import {
  findProjectProblems,
  type Verification,
  verificationError,
  verifyHash,
  verifyProject,
} from '../../tasks/verify.ts';
import { NOTHING_VERIFIED } from '../../tasks/verify-strictly.ts';
import type { CommonInput } from '../define.ts';
import { print, printJson, reportError } from '../output.ts';
import { FAIL, PASS, style } from '../views/style.ts';

interface Input extends CommonInput {
  run?: string;
  expect?: string;
  strict?: boolean;
}

export async function run({ run: name, expect, strict, json }: Input): Promise<ExitCode> {
  if (name === undefined && expect !== undefined) {
    throw usageError(
      'USAGE',
      '--expect is the hash of one result, and no run is named.',
      'agentctl verify-hash <run> --expect <hex>',
    );
  }

  const one = name === undefined ? undefined : await verifyHash(name, { expect, strict });
  const all = one === undefined ? await verifyProject(process.cwd()) : [one];
  const problems = strict ? (one?.problems ?? (await findProjectProblems(process.cwd(), all))) : undefined;
  const error = verificationError(all, problems);
  const verified = all.filter(({ ok }) => ok).length;
  const warnings = noticesFrom({ NOTHING_VERIFIED: all.length === 0 && NOTHING_VERIFIED });

  if (json) {
    printJson({ ...(one ?? { ok: error === undefined, runs: all, verified, problems, warnings }), error });
  } else {
    for (const verification of all) print(verificationView(verification, one !== undefined));
    if (one === undefined)
      print(all.length === 0 ? NOTHING_VERIFIED : `${verified} of ${plural(all.length, 'sealed run')} verified.`);
    if (error !== undefined) reportError(error, false);
  }
  return error?.exitCode ?? EXIT.ok;
}

function verificationView(
  { ok, runId, contract, source, files, notes }: Verification,
  showsEveryFile: boolean,
): string {
  const against = source === 'ledger' ? 'against the ledger' : 'against its .sha256 file';
  const shown = files.filter(({ state }) => showsEveryFile || state !== 'intact');

  return [
    `${ok ? PASS : FAIL} ${oneLine(`${runId ?? 'unknown run'}  ${displayPath(contract)}`, 1000)}  ${style.dim(against)}`,
    ...shown.map(
      ({ kind, state, actual }) =>
        `    ${state === 'intact' ? PASS : FAIL} ${kind.padEnd(10)}${state.padEnd(9)}${style.dim(actual ?? '')}`,
    ),
    ...notes.map((note) => style.dim(`    note: ${note}`)),
  ].join('\n');
}
