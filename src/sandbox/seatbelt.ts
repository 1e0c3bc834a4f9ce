import { unique } from '../system/collections.ts';
import { accessAt, foldersAround, type PathRule } from './policy.ts';

/** A profile for macOS's `sandbox-exec`, in which the last rule that matches decides. `rules` are resolved. */
export function seatbeltProfile(rules: PathRule[], network: boolean): string {
  const around = (wanted: PathRule[]) => unique(wanted.flatMap((rule) => foldersAround(rule.path)));
  const visible = rules.filter(({ access }) => access !== 'hide');
  const onTheWay = around(visible).filter((folder) => accessAt(rules, folder) === 'hide');
  const pinned = around(rules.filter(({ access }) => access !== 'write'));

  return [
    '(version 1)',
    '(allow default)',
    '(deny file-write*)',
    '(allow file-write* (subpath "/dev"))',
    // It is setuid, which a sandbox forbids, and the stop hook needs it to find its checks' processes.
    '(allow process-exec (literal "/bin/ps") (with no-sandbox))',
    ...(network ? [] : ['(deny network-outbound (remote ip))', '(allow network-outbound (remote ip "localhost:*"))']),
    ...rules.flatMap(linesOf),
    // Resolving a path looks at each folder on the way.
    ...onTheWay.map((folder) => `(allow file-read-metadata (literal ${quote(folder)}))`),
    // A protected path could be moved away with a folder around it.
    ...pinned.map((folder) => `(deny file-write-unlink (literal ${quote(folder)}))`),
  ].join('\n');
}

function linesOf({ path, access }: PathRule): string[] {
  const below = `(subpath ${quote(path)})`;
  const verb = (isAllowed: boolean) => (isAllowed ? 'allow' : 'deny');
  return [
    `(${verb(access !== 'hide')} file-read* ${below})`,
    `(${verb(access === 'write')} file-write* ${below})`,
    `(${verb(access !== 'hide')} network-outbound (remote unix-socket ${below}))`,
  ];
}

const quote = (text: string) => `"${text.replace(/["\\]/g, '\\$&')}"`;
