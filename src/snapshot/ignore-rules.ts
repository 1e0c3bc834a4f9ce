import ignore, { type Ignore } from 'ignore';

export const RULE_FILE = '.gitignore';

/** Git's own matching cannot be used: it reads today's rule files, and a run is judged by those it started with. */
export function createRules(patterns: string[], inherited?: Ignore): Ignore {
  const ignorecase = process.platform === 'darwin' || process.platform === 'win32';
  return ignore({ ignorecase, allowRelativePaths: true })
    .add(inherited ?? [])
    .add(patterns);
}

/** The rules of the file in `folder` (empty, or ending in a slash), rewritten to start at the work tree's root. */
export function rootedPatterns(folder: string, text: string): string[] {
  const lines = text.replace(/^\uFEFF/, '').split(/\r?\n/);
  const patterns = lines.filter((line) => line.trim() !== '' && !line.startsWith('#'));
  if (folder === '') return patterns;

  const literalFolder = folder.replace(/[\\*?[\]]/g, '\\$&');
  return patterns.map((line) => {
    const negation = line.startsWith('!') ? '!' : '';
    const pattern = line.slice(negation.length);
    const isAnchored = pattern.trimEnd().slice(0, -1).includes('/');
    return `${negation}/${literalFolder}${isAnchored ? pattern.replace(/^\//, '') : `**/${pattern}`}`;
  });
}
