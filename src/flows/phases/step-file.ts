import fs from 'node:fs';
import path from 'node:path';
import { type Check, LONGEST_TIMEOUT_SECONDS } from '../../contract/contract.ts';
import { refuseLargeContract } from '../../contract/limit.ts';
import { checkFrom } from '../../contract/parse.ts';
import { Diagnostics, InvalidFileError } from '../../contract/problems.ts';
import { toNumber } from '../../contract/values.ts';
import { decodeText } from '../../system/decode.ts';
import { ifPresent } from '../../system/files.ts';
import { acceptanceScripts } from './acceptance.ts';
import { type PhasePlan, type Step, staysInside } from './plan-files.ts';
import { splitStep } from './step-frontmatter.ts';

export interface StepFile {
  /** Absolute. */
  path: string;
  /** The Markdown after the frontmatter, with LF line endings. */
  body: string;
  scope: string[];
  outOfScope: string[];
  checks: Check[];
  expectRed: boolean;
  timeoutSeconds: number | null;
}

/** Undefined when the step has no file. Throws only for a file that is not text, or a flaw in its keys or commands. */
export function readStepFile(plan: Pick<PhasePlan, 'folder'>, step: Step): StepFile | undefined {
  const file = findStepFile(plan, step);
  if (file === undefined) return undefined;

  refuseLargeContract(fs.statSync(file).size, file);
  const text = decodeText(fs.readFileSync(file), file);
  const { values, body } = splitStep(text, file);

  const stated = (values.verify ?? []).map(checkFrom);
  const scripts = checkedScripts(text, body, file).filter(
    (script) => !stated.some(({ command, cwd }) => command === script && cwd === '.'),
  );
  return {
    path: file,
    body,
    scope: [...new Set(values.scope)],
    outOfScope: [...new Set(values.out_of_scope)],
    checks: [...stated, ...scripts.map((command) => checkFrom({ command }))],
    expectRed: values.expect_red ?? false,
    timeoutSeconds: values.timeout_seconds ?? timeoutOf(step),
  };
}

function checkedScripts(text: string, body: string, file: string): string[] {
  const diagnostics = new Diagnostics(file);
  const bodyLine = text.slice(0, text.length - body.length).split('\n').length;
  const scripts = acceptanceScripts(body, (line, { message, fix }) =>
    diagnostics.problem(bodyLine + line, `In this check, ${message}.`, fix),
  );

  if (diagnostics.problems.length > 0) throw new InvalidFileError('STEP_INVALID', diagnostics.problems);
  return scripts;
}

export function stepFileName({ step }: Pick<Step, 'step'>): string {
  return `step${step}.md`;
}

/** A step's `file` key is written from its folder or from the project's root. */
export function findStepFile({ folder }: Pick<PhasePlan, 'folder'>, step: Step): string | undefined {
  const named = typeof step.file === 'string' ? step.file.replaceAll('\\', '/') : undefined;
  const names = named === undefined ? [] : [named, path.join('..', '..', named)];

  return [stepFileName(step), ...names]
    .filter((name) => staysInside(folder, name))
    .map((name) => path.resolve(folder, name))
    .find((file) => ifPresent(() => fs.statSync(file))?.isFile());
}

function timeoutOf(step: Step): number | null {
  const seconds = toNumber(step.timeout_sec);
  return typeof seconds === 'number' && seconds > 0 ? Math.min(Math.ceil(seconds), LONGEST_TIMEOUT_SECONDS) : null;
}
