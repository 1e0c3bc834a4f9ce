import type { LongrunReport } from '../../flows/longrun/report.ts';
import { describeChecks, describeSpending } from '../../flows/longrun/report-markdown.ts';
import { oneLine, plural, printable } from '../../system/text.ts';
import { FAIL, firstFew, labelled, PASS, style, wrapped } from './style.ts';

export function longrunView(report: LongrunReport): string {
  const { status, objective, message, notebook, pid, liveRun, iterations, changedFiles, criteria, next } = report;
  const mark = status === 'done' ? PASS : status === 'running' || status === 'not-started' ? '•' : FAIL;
  const isOnlyClaimed = notebook?.phaseStatus === 'done' && status !== 'done';
  const confirmed = criteria.filter((criterion) => criterion.status === 'confirmed').length;

  const rows = labelled([
    ['Why', message && wrapped(message, 2000)],
    ['Supervisor', pid !== null && `pid ${pid}`],
    ['Live run', liveRun && `agentctl watch ${liveRun}`],
    [
      'Phase',
      notebook &&
        `${oneLine(notebook.currentPhase, 80)}: ${notebook.phaseStatus}${isOnlyClaimed ? ' (not verified)' : ''}`,
    ],
    ['Work', report.task && `${plural(iterations, 'iteration')}, ${plural(changedFiles.length, 'file')} changed`],
    ['Checks', report.task && describeChecks(report)],
    ['Criteria', status === 'done' && `${confirmed} confirmed by review, ${criteria.length - confirmed} only claimed`],
    ['Spent', report.task && describeSpending(report)],
    ['Blockers', status !== 'blocked' && firstFew(notebook?.blockers ?? [], 5, (blocker) => wrapped(blocker))],
    ['Next actions', status !== 'done' && firstFew(notebook?.nextActions ?? [], 3, (action) => wrapped(action))],
    ['Notified', report.notification?.delivered.join(', ')],
    ['Not notified', report.deliveryBlocker ? wrapped(report.deliveryBlocker, 1500) : failedChannels(report)],
    ['Next', next && style.bold(printable(next))],
  ]);
  return `${mark} ${style.bold(`longrun: ${status}`)}  ${oneLine(objective)}\n${rows}`;
}

function failedChannels({ notification }: LongrunReport): string[] {
  return (notification?.failures ?? []).flatMap(({ channel, error }) => wrapped(`${channel}: ${error}`));
}
