import fs from 'node:fs';
import path from 'node:path';
import { type Check, LONGEST_TIMEOUT_SECONDS, type ProofKeys, visibleChecks } from '../../contract/contract.ts';
import { splitContract } from '../../contract/frontmatter.ts';
import { checkFrom, proofKeysFrom, refuseLargeContract } from '../../contract/parse.ts';
import { Diagnostics, InvalidFileError, quoted } from '../../contract/problems.ts';
import { type KeySet, readSettings, resolveKey, suggestKey } from '../../contract/read-mapping.ts';
import { FRONTMATTER_KEYS, type Frontmatter, frontmatterSchema } from '../../contract/schema.ts';
import { toNumber } from '../../contract/values.ts';
import { unique } from '../../system/collections.ts';
import { decodeText } from '../../system/decode.ts';
import { type Warning, warningsFrom } from '../../system/errors.ts';
import { ifPresent } from '../../system/files.ts';
import { listSome } from '../../system/text.ts';
import { checksInIndex } from './acceptance/index-checks.ts';
import { readAcceptance } from './acceptance.ts';
import { INDEX_FILE, type PhasePlan, type Step, staysInside } from './plan-files.ts';

export interface StepFile extends ProofKeys, Pick<Frontmatter, 'sandbox'> {
  /** Absolute. */
  path: string;
  /** The Markdown after the frontmatter, with LF line endings. */
  body: string;
  scope: string[];
  outOfScope: string[];
  checks: Check[];
  /** The commands that its acceptance sections speak of and that are no checks, each with its line. */
  notRun: string[];
  expectRed: boolean;
  /** Whether the file says `expect_red: false`, which is not the same as leaving it out. */
  declinesRed: boolean;
  timeoutSeconds: number | null;
}

const FENCE = '---';
const KEY_LINE = /^(\s*)["']?([\p{L}_$][\p{L}\p{N}_ .-]*?)(?:["']|(?<! ))\s*[:：=]/u;

/** A misspelling of these keys would silently drop a protection, a check or the proof that the test fails first. */
const CRITICAL_KEYS: KeySet = {
  known: ['expect_red', 'out_of_scope', 'verify', 'sandbox'],
  guesses: { expect_fail: 'expect_red', expect_failure: 'expect_red', require_red: 'expect_red' },
};

const STEP_KEYS: KeySet = {
  known: [
    'scope',
    'out_of_scope',
    'verify',
    'expect_red',
    'timeout_seconds',
    'proof',
    'changes_tests',
    'known_failures',
    'sandbox',
  ],
  guesses: CRITICAL_KEYS.guesses,
  below: FRONTMATTER_KEYS.below,
};

/** Undefined when the step has no file. Throws only for a file that is not text, or a flaw in its keys or commands. */
export function readStepFile(plan: Pick<PhasePlan, 'folder'>, step: Step): StepFile | undefined {
  const file = findStepFile(plan, step);
  if (file === undefined) return undefined;

  refuseLargeContract(fs.statSync(file).size, file);
  const text = decodeText(fs.readFileSync(file), file);
  const { values, body } = splitStep(text, file);

  const stated = (values.verify ?? []).map(checkFrom);
  const indexFile = path.join(plan.folder, INDEX_FILE);
  const { commands, notRun } = ownCommands(step, indexFile, file, text, body, values.verify !== undefined);
  const scripts = commands.filter(
    (script) => !visibleChecks(stated).some(({ command, cwd }) => command === script && cwd === '.'),
  );
  return {
    path: file,
    body,
    scope: [...new Set(values.scope)],
    outOfScope: [...new Set(values.out_of_scope)],
    checks: [...stated, ...scripts.map((command) => checkFrom({ command }))],
    notRun,
    expectRed: values.expect_red ?? false,
    declinesRed: values.expect_red === false,
    ...proofKeysFrom(values),
    sandbox: values.sandbox,
    timeoutSeconds: values.timeout_seconds ?? timeoutOf(step),
  };
}

/** Those of the step's text and of its entry in the index. */
function ownCommands(step: Step, indexFile: string, file: string, text: string, body: string, statesChecks: boolean) {
  const bodyLine = text.slice(0, text.length - body.length).split('\n').length;
  const inText = readAcceptance(body, statesChecks);
  const inIndex = checksInIndex(step, indexFile);

  const problems = inText.problems.map((problem) => ({ ...problem, file, line: bodyLine + problem.line }));
  problems.sort((one, other) => one.line - other.line).push(...inIndex.problems);
  const commands = unique([...inText.scripts, ...inIndex.commands]);
  if (problems.length > 0) throw new InvalidFileError(commands.length > 0 ? 'STEP_INVALID' : 'NO_COMMANDS', problems);

  return {
    commands,
    notRun: inText.notRun.map(({ line, command }) => `${quoted(command)} (line ${bodyLine + line})`),
  };
}

/** Reports the problems of all these steps at once. */
export function requireReadableSteps(plan: PhasePlan, steps: Step[]): void {
  const problems = steps.flatMap((step) => {
    try {
      readStepFile(plan, step);
      return [];
    } catch (error) {
      if (error instanceof InvalidFileError) return error.problems;
      throw error;
    }
  });
  if (problems.length > 0) throw new InvalidFileError('STEP_INVALID', problems);
}

export function notRunWarning({ notRun }: StepFile, { step }: Step): Warning[] {
  const message = `Step ${step} speaks of commands that are not run: ${listSome(notRun)}. Put those that are checks in a \`\`\`sh block.`;
  return warningsFrom({ CHECK_NOT_UNDERSTOOD: notRun.length > 0 && message });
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

/** A step file is free Markdown: it may start with a rule, or with another tool's frontmatter that is not even YAML. */
export function splitStep(text: string, file: string): { values: Frontmatter; body: string } {
  const lines = text.split('\n');
  const opening = lines.findIndex((line) => line.trim() !== '');
  if (lines[opening]?.trim() !== FENCE) return { values: {}, body: text };

  const closing = lines.findIndex((line, index) => index > opening && line.trimEnd() === FENCE);
  const inside = lines.slice(opening + 1, closing === -1 ? undefined : closing);
  if (!KEY_LINE.test(inside.find((line) => /^\s*[^\s#]/.test(line)) ?? '')) return { values: {}, body: text };

  const own = withoutForeignKeys(inside);
  const body = closing === -1 ? text : lines.slice(closing + 1).join('\n');
  if (own.every((line) => line === '')) return { values: {}, body: /^\s*(#|$)/.test(inside[0] ?? '') ? text : body };

  const diagnostics = new Diagnostics(file);
  const frontmatter = [...lines.slice(0, opening + 1), ...own, closing === -1 ? '' : FENCE, ''].join('\n');
  const entries = splitContract(frontmatter, diagnostics)?.entries ?? [];
  const { values } = readSettings(entries, STEP_KEYS, frontmatterSchema, diagnostics);

  if (diagnostics.problems.length > 0) throw new InvalidFileError('STEP_INVALID', diagnostics.problems);
  return { values, body };
}

function isStepKey(key: string): boolean {
  return resolveKey(key, STEP_KEYS) !== undefined || suggestKey(key, CRITICAL_KEYS) !== undefined;
}

/** Replaces another tool's keys with blank lines, so that every line keeps its number. */
function withoutForeignKeys(lines: string[]): string[] {
  let margin = Number.POSITIVE_INFINITY;
  let isOwn = false;
  let hasOneLineValue = false;

  return lines.map((line) => {
    const [, indent, key] = KEY_LINE.exec(line) ?? [];
    if (indent !== undefined && key !== undefined && indent.length <= margin) {
      margin = indent.length;
      isOwn = isStepKey(key);
      hasOneLineValue = /:\s+[^\s|>{[#&]/.test(line);
    } else if (!isOwn && hasOneLineValue && STEP_KEYS.known?.includes(key ?? '')) {
      // Nothing can be nested under a key that has its value, so this one was indented by mistake.
      isOwn = true;
      return ' '.repeat(margin) + line.trimStart();
    }
    return isOwn ? line : '';
  });
}
