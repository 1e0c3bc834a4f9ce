import { refuseNamedRunFromCopy } from '../../runs/find.ts';
import { displayName, plural } from '../../system/text.ts';
import { type AcceptOptions, acceptRun } from '../../tasks/accept.ts';
import type { RunInput } from '../define.ts';
import { present, tell, warn } from '../output.ts';
import { observeFlow } from '../waiting.ts';

export async function run({ run, json, ...options }: RunInput & AcceptOptions): Promise<void> {
  await refuseNamedRunFromCopy(run);
  const delivery = await observeFlow((observer) => acceptRun(run, options, observer));
  const { applied, warnings } = delivery;

  present(json, delivery, ({ report }) => report);
  warn(warnings);
  if (!json && applied?.files.length)
    tell(`Changed ${plural(applied.files.length, 'file')} in ${displayName(applied.workspace)}. Nothing is committed.`);
}
