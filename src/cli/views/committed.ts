import { sumBy } from '../../system/collections.ts';
import { displayName, oneLine, plural } from '../../system/text.ts';
import type { Delivery } from '../../tasks/delivery.ts';
import { labelled, PASS } from './style.ts';

/** What `accept` says in place of its report, when a commit was asked for. */
export function committedView({ title, commit, branch, files, leftOut, pullRequest }: Delivery): string {
  const heading = `${PASS} Accepted: ${oneLine(title)}`;
  if (commit === null) return heading;

  const committed = files?.filter(({ path }) => !leftOut.includes(path));
  const sum = (side: 'added' | 'removed') => sumBy(committed ?? [], ({ lines }) => lines?.[side] ?? 0);
  const size =
    committed === undefined ? '' : ` (${plural(committed.length, 'file')}, +${sum('added')} -${sum('removed')})`;
  const rows: [string, string][] = [['commit', `${commit.slice(0, 12)} on ${displayName(branch ?? '')}${size}`]];
  if (pullRequest !== null) rows.push(['pull request', displayName(pullRequest.url)]);
  return `${heading}\n${labelled(rows)}`;
}
