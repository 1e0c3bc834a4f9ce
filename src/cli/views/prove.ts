import path from 'node:path';
import type { Proof } from '../../evidence/result.ts';
import { locate } from '../../git/locate.ts';
import type { ProveResult } from '../../runs/prove/prove.ts';
import { relativePath } from '../../system/paths.ts';
import { displayName, oneLine, plural, shellWord } from '../../system/text.ts';
import { colourPatchLine } from './patch.ts';
import { FAIL, firstFew, labelled, PASS, style, wrapped } from './style.ts';
import { checkLines } from './verdict.ts';

const MOST_LISTED = 20;

export function proveView(result: ProveResult): string {
  const { proof, verdict, reasons, commands, testEdits, warnings } = result;
  const heading = { proved: `${PASS} PROVED`, held: `${style.yellow('!')} HELD` }[String(verdict)] ?? `${FAIL} FAILED`;
  const coded = ({ code, message }: { code: string; message: string }) => wrapped(`${code}: ${message}`, 2000);
  const names = (tests: string[]) => firstFew(tests, MOST_LISTED, (name) => displayName(name));

  const rows = labelled([
    ['Reason', reasons.flatMap(coded)],
    ...testLists(result).map(([label, tests]): [string, string[]] => [label, names(tests)]),
    ['Signs', firstFew(proof.signs, MOST_LISTED, ({ file, line, message }) => wrapped(`${file}:${line} ${message}`))],
    ['Checks', checkLines(commands)],
    ['Warnings', firstFew(warnings, MOST_LISTED, coded)],
    ['Next', wrapped(nextStep(result), 2000)],
  ]);
  const edits = testEdits.map(({ file, tests, diff }) =>
    [
      style.bold(displayName(file)),
      ...names(failingAmong(tests, proof)).map((name) => `  no longer passes: ${name}`),
      ...names(goneAmong(tests, proof)).map((name) => `  no longer runs: ${name}`),
      ...hunksOf(diff).split('\n').map(colourPatchLine),
    ].join('\n'),
  );

  const top = `${style.bold(heading)}  ${oneLine(proof.summary, 600)}\n  ${style.dim(describeComparison(result))}`;
  return [top, rows, ...edits].join('\n\n');
}

export function describeComparison({ changedFiles, base, mergeBase }: ProveResult): string {
  return `${plural(changedFiles.length, 'file')} changed since ${mergeBase.slice(0, 12)}, the merge base with ${oneLine(base)}`;
}

/** The tests that went wrong, but for those that are shown beside the diff of their file. */
export function testLists({ verdict, proof, testEdits }: ProveResult): [label: string, tests: string[]][] {
  if (verdict === 'proved') return [];

  const shown = new Set(testEdits.flatMap(({ tests }) => tests));
  const others = (tests: string[] | null) => tests?.filter((name) => !shown.has(name)) ?? [];
  return [
    ['Now failing', others(proof.broken)],
    ['Not run now', others(proof.missing)],
    ['Still failing', proof.stillFailing],
  ];
}

/** Of the old tests of an edited file, those that fail on the new code. */
export const failingAmong = (tests: string[], { broken }: Proof) => tests.filter((name) => broken?.includes(name));

/** The others, which were renamed, removed or skipped. */
export const goneAmong = (tests: string[], { broken }: Proof) => tests.filter((name) => !broken?.includes(name));

/** Empty if the reasons say it all. */
export function nextStep({ verdict, proof, testEdits }: ProveResult): string {
  if (verdict === 'failed' && proof.stillFailing.length > 0)
    return 'Tests that failed on the old code too may go on failing if `--known-failures` names them.';
  if (verdict !== 'held' || !proof.reviewerMayRelease) return '';

  const { tree } = locate(process.cwd());
  const withTests = testEdits.filter(({ tests }) => tests.length > 0);
  const files = (withTests.length > 0 ? withTests : testEdits).map(({ file }) =>
    shellWord(relativePath(process.cwd(), path.join(tree, file))),
  );
  return `If the branch is meant to change what these tests expect, repeat the command with \`--changes-tests ${files.join(' ')}\`.`;
}

/** The diff of one file, without the lines that name the file. */
export const hunksOf = (diff: string): string => diff.slice(diff.indexOf('\n@@ ') + 1).trimEnd();

/** GitHub Actions obeys a line of a log that starts with `::`, or that has `##[` anywhere. */
export function withoutWorkflowCommands(text: string): string {
  return text.replace(/^([^\S\n]*)::/gm, '$1⟨U+003A⟩:').replaceAll('##[', '##⟨U+005B⟩');
}
