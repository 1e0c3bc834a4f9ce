import { type Hold, waysToRelease } from '../evidence/describe-proof.ts';
import { fenced, plural } from '../system/text.ts';
import { bullets, code, plain } from './delivery-text.ts';

/* The parts of a delivery report that are about held work. */

export function describeHoldReasons({ reasons, omitted }: Hold): string[] {
  return reasons.map(({ code: name, message, signs }) => {
    const lines = bullets(signs, plain, signs.length > 0 ? omitted.signs : 0).replace(/^-/gm, '  -');
    return `- ${name}: ${plain(message)}${lines && `\n${lines}`}`;
  });
}

export function describeTestEdits({ oldTests, omitted }: Hold, testEdits: string): string {
  const count = plural(oldTests.length + omitted.oldTests, 'old test fails', 'old tests fail');
  const tests = oldTests.length > 0 && `${count} on the new code:\n\n${bullets(oldTests, code, omitted.oldTests)}`;
  return [tests, testEdits && fenced(testEdits, 'diff')].filter(Boolean).join('\n\n');
}

export function describeWaysToRelease(hold: Hold, runId: string): string {
  const ways = waysToRelease(hold, `accept it with a note that says why: \`agentctl accept ${runId} --note "<why>"\``);
  return bullets(ways, (way) => way);
}
