import type { ImportedTask, ImportReport } from '../../flows/import/import.ts';
import { groupBy } from '../../system/collections.ts';
import { listSome, oneLine, plural, printable } from '../../system/text.ts';
import { firstFew, labelled, shownPath, style, table } from './style.ts';

const MOST_ROWS = 30;

/** A dry run shows every row. */
export function importView(report: ImportReport): string {
  const { list, format, tag, checks, context, notTaken, changes, dryRun } = report;
  const most = dryRun ? Number.POSITIVE_INFINITY : MOST_ROWS;
  const section = (heading: string, lines: string[]) =>
    lines.length > 0 && [style.bold(heading), ...firstFew(lines, most, (line) => `  ${line}`)].join('\n');

  const heading = `${style.bold(shownPath(list))}  ${format}${tag === null ? '' : `, tag ${oneLine(tag)}`}`;
  const facts = labelled([
    [
      'Checks',
      checks.commands.map((command) => `${oneLine(command)}  ${style.dim(`(from ${oneLine(checks.source)})`)}`),
    ],
    ['Context', firstFew(context, Math.min(most, 12), shownPath)],
  ]);
  const skipped = notTaken.map(
    ({ file, line, text, reason }) =>
      `${shownPath(file)}${line === null ? '' : `:${line}`}  ${oneLine(text, 80)}\n    ${style.dim(oneLine(reason))}`,
  );

  return [
    `${heading}\n${facts}`.trimEnd(),
    tasksTable(report, most),
    section('Not taken as tasks', skipped),
    section('Changed since an earlier import, and left alone', changes.map(printable)),
    summaryOf(report),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function tasksTable({ tasks, dryRun }: ImportReport, most: number): string {
  const nameOf = (task: ImportedTask) => oneLine(task.id ?? `#${tasks.indexOf(task) + 1}`, 24);
  const names = new Map(tasks.map((task) => [task.taskId, nameOf(task)]));
  const shown = tasks.filter(({ state, outcome }) => dryRun || (state !== 'done' && outcome !== 'imported'));

  const rows = shown.map((task) => {
    const others = [
      ...task.dependsOn.map((id) => names.get(id) ?? id),
      ...task.waitsForPerson.map((id) => `${oneLine(id, 24)} (a person's)`),
    ];
    return [nameOf(task), oneLine(task.title, 60), statusOf(task), listSome(others, dryRun ? 20 : 4)];
  });
  const [header = '', ...lines] = table([['TASK', 'TITLE', 'STATUS', 'AFTER'], ...rows]).split('\n');
  return rows.length === 0 ? '' : [header, ...firstFew(lines, most, (line) => line)].join('\n');
}

function statusOf({ state, outcome }: ImportedTask): string {
  if (state === 'done') return state;
  const what = outcome === 'imported' ? 'imported before' : outcome;
  return state === 'open' ? what : `${state}, ${what}`;
}

function summaryOf({ tasks, contracts, folder, dryRun }: ImportReport): string {
  const written = `${dryRun ? 'Would write' : 'Wrote'} ${plural(contracts.length, 'contract')} to ${shownPath(folder)}.`;
  const kindOf = (task: ImportedTask) =>
    task.outcome === 'left out' ? task.state : task.outcome === 'imported' ? 'imported before' : task.outcome;
  const others = groupBy(
    tasks.filter(({ outcome }) => outcome !== 'new'),
    kindOf,
  );
  const counts = [...others].map(([kind, some]) => `${some.length} ${kind}`);

  return [
    contracts.length > 0 ? written : tasks.length === 0 ? 'The list has no tasks.' : 'Nothing is new.',
    counts.length > 0 && `Left out: ${counts.join(', ')}.`,
    others.has('optional') && '--optional takes the optional ones too.',
  ]
    .filter(Boolean)
    .join(' ');
}
