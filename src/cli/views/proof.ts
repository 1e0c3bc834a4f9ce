import { describeHold, type Hold } from '../../evidence/describe-proof.ts';
import type { Proof } from '../../evidence/result.ts';
import { isHoldCode } from '../../evidence/status.ts';
import { displayName } from '../../system/text.ts';
import { colourPatchLine } from './patch.ts';
import { firstFew, labelled, type Row, style, wrapped } from './style.ts';

const MOST_LISTED = 10;
const MOST_EDIT_LINES = 40;
const LONGEST_EDIT_LINE = 200;

/** A proof by itself. `testEdits` is the diff of its `testFiles`, as `escapePatch` gave it. */
export function proofView(proof: Proof, testEdits = ''): string {
  const holds = proof.reasons.filter(({ code }) => isHoldCode(code));
  const failures = proof.reasons.filter(({ code }) => !isHoldCode(code));
  const hold = describeHold(holds, proof);

  return labelled([
    ['Reason', failures.flatMap(({ message }) => wrapped(message, 900))],
    ['Proof', wrapped(proof.summary)],
    ...(proof.verdict === 'held' ? holdRows(hold, testEdits) : [['Warnings', reasonLines(hold)] satisfies Row]),
    ...failedTestRows(proof),
  ]);
}

/** Each reason for a hold, and the old tests that no longer pass beside their edits. */
export function holdRows(hold: Hold, testEdits: string): Row[] {
  return [
    ['Held', reasonLines(hold)],
    ['Old tests', testNames(hold.oldTests, hold.omitted.oldTests)],
    ['Test edits', hold.testFiles.length > 0 && editLines(testEdits)],
  ];
}

/** The tests that failed work has broken. */
export function failedTestRows({ verdict, broken }: Proof, omitted = 0): Row[] {
  return [['Broken tests', verdict === 'failed' && testNames(broken ?? [], omitted)]];
}

function reasonLines({ reasons, omitted }: Hold): string[] {
  return reasons.flatMap(({ code, message, signs }) => [
    ...wrapped(`${code}: ${message}`, 1500).map((line) => style.yellow(line)),
    ...firstFew(signs, MOST_LISTED, (sign) => `  ${displayName(sign, 300)}`, signs.length > 0 ? omitted.signs : 0),
  ]);
}

const testNames = (names: string[], omitted: number) =>
  firstFew(names, MOST_LISTED, (name) => displayName(name), omitted);

/** The `---` and `+++` lines name each file, so git's other headings are left out. */
function editLines(patch: string): string[] {
  const lines = patch.split('\n').filter((line) => line !== '' && !/^(diff --git|index) /.test(line));
  const shortened = (line: string) => (line.length > LONGEST_EDIT_LINE ? `${line.slice(0, LONGEST_EDIT_LINE)}…` : line);
  const shown = lines.slice(0, MOST_EDIT_LINES).map((line) => colourPatchLine(shortened(line).trimEnd()));
  return lines.length > MOST_EDIT_LINES ? [...shown, style.dim('The rest is in the diff.')] : shown;
}
