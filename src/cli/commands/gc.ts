import { EXIT, type ExitCode } from '../../system/errors.ts';
import { plural } from '../../system/text.ts';
import { type Collected, collectGarbage } from '../../tasks/gc.ts';
import type { CommonInput } from '../define.ts';
import { present, tell } from '../output.ts';

export async function run({
  olderThan,
  dryRun,
  json,
}: CommonInput & { olderThan: number; dryRun?: boolean }): Promise<ExitCode> {
  const collected = await collectGarbage({ olderThanDays: olderThan, dryRun });

  present(json, collected, collectedView);
  if (!json && collected.keptForOpenTasks > 0)
    tell(
      `Kept ${plural(collected.keptForOpenTasks, 'old run')} of tasks that are still open or were only just finished.`,
    );
  return EXIT.ok;
}

function collectedView({ dryRun, snapshots, objects, logs, bytes }: Collected): string {
  const parts = [plural(snapshots, 'snapshot'), plural(objects, 'stored file'), plural(logs, 'log')];
  return `${dryRun ? 'Would free' : 'Freed'} ${(bytes / 1024 / 1024).toFixed(1)} MiB: ${parts.join(', ')}.`;
}
