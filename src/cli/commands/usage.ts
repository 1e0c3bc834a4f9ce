import { EXIT, type ExitCode } from '../../system/errors.ts';
import { oneLine } from '../../system/text.ts';
import type { Spending } from '../../tasks/spending.ts';
import { totalUsage, type Usage, type UsageRequest } from '../../tasks/usage.ts';
import type { CommonInput } from '../define.ts';
import { present } from '../output.ts';
import { costCell, timeCell, tokensCell } from '../views/spending.ts';
import { table } from '../views/style.ts';

export async function run({ json, ...request }: CommonInput & UsageRequest): Promise<ExitCode> {
  present(json, await totalUsage(process.cwd(), request), usageView);
  return EXIT.ok;
}

function usageView({ total, byTask, byWorker, byDay }: Usage): string {
  if (total.runs === 0) return 'No run has ended yet.';

  const section = (heading: string, rows: string[][]) => table([[heading, 'RUNS', 'TOKENS', 'COST', 'TIME'], ...rows]);
  return [
    section(
      'TASK',
      byTask.map((group) => row(oneLine(`${group.task} (${group.title})`, 70), group)),
    ),
    section(
      'WORKER',
      byWorker.map((group) => row(oneLine(group.worker), group)),
    ),
    section('DAY', [...byDay.map((group) => row(group.day, group)), row('In all', total)]),
  ].join('\n\n');
}

function row(label: string, spending: Spending): string[] {
  return [label, String(spending.runs), tokensCell(spending), costCell(spending), timeCell(spending)];
}
