import { unique } from '../../system/collections.ts';
import { displayName, oneLine, printable, shellWord } from '../../system/text.ts';
import type { Attempt } from '../../tasks/describe.ts';
import type { Takeover } from '../../tasks/takeover.ts';
import { describeKind, describeStatus } from './runs.ts';
import { firstFew, HELD, labelled, type Row, style, wrapped } from './style.ts';

const MOST_RUNS = 6;

/** A task whose attempts are spent, for a person: what was tried, and the ways on. */
export function takeoverView(takeover: Takeover): string {
  const { phaseId, taskId, title, attempts, scope, checks } = takeover;
  const name = printable(shellWord(`${phaseId}/${taskId}`));
  const changed = unique(attempts.flatMap(({ modifiedFiles }) => modifiedFiles));

  const sofar = labelled([
    ['Tried', attempts.slice(-MOST_RUNS).flatMap(describeRun)],
    ['Changed', changed.length === 0 ? 'nothing' : firstFew(changed, 10, (file) => displayName(file))],
    ['Diff', changed.length > 0 && `agentctl diff ${attempts.at(-1)?.runId} --task`],
    ['Scope', wrapped(scope.join(', '))],
    ['Checks', firstFew(checks, 8, ({ command }) => oneLine(command, 100))],
  ]);
  const forAgent = labelled([['Lead agents', style.dim(`have rules of their own: agentctl takeover ${name} --brief`)]]);
  const headline = `${HELD} ${style.bold.yellow('ATTEMPTS SPENT')}  ${style.bold(oneLine(title))}`;
  return [headline, sofar, labelled(waysOnForPerson(takeover)), forAgent].join('\n\n');
}

/** What a person can do about a task whose attempts are spent. */
export function waysOnForPerson({ workspace, forPerson }: Pick<Takeover, 'workspace' | 'forPerson'>): Row[] {
  return [
    ['Mend it', `in ${printable(shellWord(workspace))}`],
    ['Then check it', style.bold(printable(forPerson.check))],
    ['Or ask again', style.bold(printable(forPerson.continue))],
  ];
}

function describeRun(run: Attempt): string[] {
  const reason = wrapped(run.reason ?? '', 300).map((line) => style.dim(`  ${line}`));
  return [`${run.runId}  ${describeKind(run)}  ${describeStatus(run)}`, ...reason];
}
