import * as z from 'zod';
import { machineError, orUndefined } from '../../system/errors.ts';
import { displayPath } from '../../system/paths.ts';
import { oneLine, shellWord } from '../../system/text.ts';

const TIMEOUT_SECONDS = 60;
const REASON = 'Landed by agentctl';

const listedSchema = z.array(z.object({ id: z.string() }));

/**
 * Closes issues in beads' database, one at a time and in order. The export may be out of date, so `idsToClose` is told
 * which issues the database has as closed.
 */
export async function closeIssues(project: string, idsToClose: (closed: Set<string>) => string[]): Promise<void> {
  const { execa } = await import('execa');
  const bd = (args: string[]) =>
    execa('bd', args, { cwd: project, input: '', timeout: TIMEOUT_SECONDS * 1000, reject: false });

  const listing = await bd(['list', '--status', 'closed', '--limit', '0', '--json']);
  const closed = orUndefined(() => listedSchema.parse(JSON.parse(listing.stdout))) ?? [];
  const ids = idsToClose(new Set(closed.map(({ id }) => id)));

  for (const [index, id] of ids.entries()) {
    const result = await bd(['close', '--reason', REASON, '--', id]);
    if (!result.failed) continue;

    const command = `bd close ${ids.slice(index).map(shellWord).join(' ')}`;
    const hint = `Run \`${command}\` in ${displayPath(project) || '.'}.`;
    if (result.code === 'ENOENT')
      throw machineError('BD_MISSING', `${id} was not closed, because beads' \`bd\` is not on PATH.`, hint);

    const said = result.timedOut ? `it did not finish within ${TIMEOUT_SECONDS} s` : result.stderr || result.stdout;
    throw machineError(
      'BD_FAILED',
      `\`bd\` did not close ${id}: ${oneLine(said || `exit code ${result.exitCode}`, 500)}`,
      hint,
    );
  }
}
