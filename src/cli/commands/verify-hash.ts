import { type Verification, verificationError, verifyHash, verifyProject } from '../../runs/verify.ts';
import { EXIT, type ExitCode, usageError } from '../../system/errors.ts';
import { displayPath } from '../../system/paths.ts';
import { oneLine, plural } from '../../system/text.ts';
import type { CommonInput } from '../define.ts';
import { print, printJson, reportError } from '../output.ts';
import { FAIL, PASS, style } from '../views/style.ts';

interface Input extends CommonInput {
  run?: string;
  expect?: string;
}

export async function run({ run: name, expect, json }: Input): Promise<ExitCode> {
  if (name === undefined && expect !== undefined) {
    throw usageError(
      'USAGE',
      '--expect is the hash of one result, and no run is named.',
      'agentctl verify-hash <run> --expect <hex>',
    );
  }

  const one = name === undefined ? undefined : await verifyHash(name, { expect });
  const all = one === undefined ? await verifyProject(process.cwd()) : [one];
  const error = verificationError(all);

  if (json) {
    printJson({ ...(one ?? { ok: error === undefined, runs: all }), error });
  } else {
    for (const verification of all) print(verificationView(verification, one !== undefined));
    if (one === undefined)
      print(`${all.filter(({ ok }) => ok).length} of ${plural(all.length, 'sealed run')} verified.`);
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
