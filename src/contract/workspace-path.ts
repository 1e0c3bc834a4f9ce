import { expandBraces, hasWildcard, MOST_ALTERNATIVES, namesOf } from './glob.ts';
import { type Flaw, quoted } from './problems.ts';

const LONGEST_PATH = 1024;

/** A file, folder or glob as typed on any platform, with forward slashes and no `./`. The root is `.`. */
export function normalizeWorkspacePath(typed: string): string {
  const text = withForwardSlashes(typed);
  const names = namesOf(text);

  // A closing slash asks for folders, which a wildcard alone would not look into.
  if (text.endsWith('/') && hasWildcard(names.at(-1) ?? '') && names.at(-1) !== '**') names.push('**');
  return names.join('/') || '.';
}

/** Why `typed` cannot stand for something inside the workspace, or null when it can. */
export function flawOfWorkspacePath(typed: string): Flaw | null {
  const text = withForwardSlashes(typed);
  const flaw = (reason: string, fix: string) => ({ message: `${quoted(typed)} ${reason}`, fix });

  if (text === '') return flaw('is empty', 'Name a path, or remove the entry.');
  if (text.length > LONGEST_PATH) return flaw(`is over ${LONGEST_PATH} characters long`, 'Give one path an entry.');
  if (/[\p{Cc}\u2028\u2029]/u.test(typed)) {
    const fix = 'List one path an entry, with forward slashes: in double quotes, a backslash starts an escape.';
    return flaw('holds a line break or a control character', fix);
  }
  if (text.startsWith('!')) {
    const fix = 'List only what is meant. In a contract, exceptions go under out_of_scope, without the "!".';
    return flaw('is a negation', fix);
  }
  if (/(?<!\+)[@+!]\(|[*?]\([^()]*\||\{\w+\.\.\w+\}/.test(text)) {
    return flaw('uses glob syntax that is not supported', 'Use *, **, ?, [abc] and {a,b}, or several entries.');
  }

  const alternatives = expandBraces(text);
  if (alternatives === null) return flaw(`has over ${MOST_ALTERNATIVES} alternatives`, 'Use fewer braces.');
  if (alternatives.some((alternative) => /^(\/|~\/|~$|[a-z]:)/i.test(alternative))) {
    return flaw('is an absolute path', 'Write it from the workspace root, such as src/auth.');
  }
  if (alternatives.some((alternative) => alternative.split('/').includes('..'))) {
    return flaw('could lead outside the workspace', 'Write it from the workspace root, without "..".');
  }
  return null;
}

function withForwardSlashes(typed: string): string {
  // No name starts with a closing bracket, so a backslash before one shows that brackets were escaped.
  const unescaped = /\\[\])]/.test(typed) ? typed.replace(/\\([[\]()])/g, '$1') : typed;
  return unescaped.trim().replaceAll('\\', '/');
}
