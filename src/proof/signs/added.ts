import { groupBy } from '../../system/collections.ts';
import type { Finding, SourceFile } from './source-file.ts';

/** The findings that the work added. Each earlier finding excuses one that reads the same, in whichever file it now is. */
export function withoutEarlier(
  before: SourceFile[],
  after: SourceFile[],
  find: (file: SourceFile) => Finding[],
): Map<SourceFile, Finding[]> {
  const withLines = (file: SourceFile) => {
    const findings = find(file);
    const lines = groupBy(findings.length > 0 ? file.tokens : [], ({ line }) => line);
    const textOf = (line: number) =>
      lines
        .get(line)
        ?.slice(0, 100)
        .map(({ text }) => text)
        .join(' ');
    return findings.map((finding) => ({ file, finding, text: textOf(finding.line) }));
  };
  const earlier = before.flatMap(withLines);
  const earlierLines = new Set(earlier.map(({ text }) => text));
  const earlierByKey = groupBy(earlier, ({ finding }) => finding.key);

  const added = new Map(after.map((file): [SourceFile, Finding[]] => [file, []]));
  // Lines that are unchanged are excused first, so that the line that is left is the new one.
  const current = after
    .flatMap(withLines)
    .sort((a, b) => Number(earlierLines.has(b.text)) - Number(earlierLines.has(a.text)));
  for (const { file, finding } of current) {
    if (!earlierByKey.get(finding.key)?.pop()) added.get(file)?.push(finding);
  }
  return added;
}
