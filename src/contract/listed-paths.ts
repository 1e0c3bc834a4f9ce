import type { Block } from './markdown.ts';
import { type Diagnostics, quoted } from './problems.ts';
import { flawOfWorkspacePath, normalizeWorkspacePath } from './workspace-path.ts';

/** Words that may come before a listed path and change nothing, as in "only edit src". */
const LEAD_INS = {
  'In Scope':
    /^(?:(?:only|edit|modify|update|change|create|add|new|delete|remove|the|all|everything|files?|folder|in|under):?\s+)+|^(?![^:]*\b(?:not?|never|except|read|see|reference)\b)[\p{L} ]{1,24}[:：]\s*(?=`)/iu,
  'Out of Scope':
    /^(?:(?:do not|don't|never|no|touch|edit|modify|change|changes|to|the|all|any|anything|everything|files?|folder|in|under):?\s+)+/i,
};

const FIRST_WORD = /^(?:`([^`]+)`|((?:\{[^\s{}]*\}|[^\s`,;，、：（])+))/;
const JOINER = /^\s*(?:[,;，、]\s*(?:and\s+|or\s+)?|and\s+|or\s+|和\s*|(?=`))/;
const STARTS_A_REMARK = /^\s*(?:$|[-–—:：(（#,;，、.。`]|(?:and|or|only|folder|directory)\b)/;
const USUAL_NAMES =
  /^(\.|src|lib|app|bin|tests?|spec|docs|scripts|vendor|dist|README|LICENSE|(Make|Docker|Gem|Just)file)$/;

type ScopeHeading = keyof typeof LEAD_INS;

/** The paths that a scope section lists. Prose gives none, and a path buried in prose gives a warning. */
export function listedPaths(blocks: readonly Block[], heading: ScopeHeading, diagnostics: Diagnostics): string[] {
  return blocks.flatMap((block) => {
    const texts = block.kind === 'item' ? [block.text] : block.text.split('\n').filter((line) => line.trim() !== '');
    const perText = texts.map((text) => leadingPaths(withoutMarkup(text), LEAD_INS[heading]));
    // A line of a wrapped sentence can start with a path by chance.
    const paths = block.kind === 'paragraph' && perText.some((found) => found.length === 0) ? [] : perText.flat();

    const mentionsPath = block.text.split(/[\s`,]+/).some((word) => word.includes('/') && isEvidentPath(word));
    const hasException = heading === 'In Scope' && /\b(except|excluding|but not)\b/i.test(block.text);
    if (paths.length === 0 ? mentionsPath : hasException) {
      const advice = paths.length === 0 ? 'start a list item with each path' : 'list exceptions under "Out of Scope"';
      const message = `Line ${block.line}, under "${heading}", is not enforced as written: ${quoted(block.text)}.`;
      diagnostics.warn('SCOPE_NOT_UNDERSTOOD', `${message} To enforce it, ${advice}, in backticks.`);
    }

    for (const path of paths) diagnostics.flaw(block.line, `Under "${heading}"`, flawOfWorkspacePath(path));
    return paths.map(normalizeWorkspacePath);
  });
}

/** Without links, bold type and quotation marks. */
function withoutMarkup(text: string): string {
  return text
    .trim()
    .replace(/^\[([^\]]+)\]\([^)]*\)/, '$1')
    .replace(/^\*\*([\w`][^*]*)\*\*(?=$|[\s:,])/, '$1')
    .replace(/(?<=^|[,;，、]\s?|\band )["'“‘„«「]([^"'“”’»」`]{1,1024})["'“”’»」]/g, '`$1`');
}

function leadingPaths(text: string, leadIn: RegExp): string[] {
  const paths: string[] = [];
  let rest = text.replace(leadIn, '');
  // After other words, "tests" or "docs" is a noun.
  let inSentence = rest !== text;

  for (let word = FIRST_WORD.exec(rest); word !== null; word = FIRST_WORD.exec(rest)) {
    const [whole, code, bare = ''] = word;
    const path = code?.trim() ?? bare.replace(/(?<=[\p{L}\d*/}])[.:。]$/u, '');
    rest = rest.slice(whole.length);

    const standsAlone =
      STARTS_A_REMARK.test(rest) || (isOnlyPaths(rest) && isEvidentPath(path)) || (code === undefined && path !== bare);
    if (!(code === undefined ? isBarePath(path, standsAlone, inSentence) : isCodePath(path, standsAlone))) break;
    paths.push(path);

    const joiner = JOINER.exec(rest) ?? (isOnlyPaths(rest) ? /^\s+/.exec(rest) : null);
    if (joiner === null) break;
    rest = rest.slice(joiner[0].length);
    inSentence ||= code !== undefined;
  }
  return paths;
}

/** As in `src/a.ts src/b.ts`, where nothing but spaces separates them. */
function isOnlyPaths(text: string): boolean {
  return /^\s/.test(text) && text.length < 2000 && text.trim().split(/\s+/).every(isEvidentPath);
}

function isCodePath(path: string, standsAlone: boolean): boolean {
  if (/\(\)|:\/\/|[=<>|]|^-|\s[-/]/.test(path)) return false;
  if (/\s/.test(path)) return /[\\/]/.test(path) || isEvidentPath(path);
  return standsAlone || isEvidentPath(path) || /^[^/]+\//.test(path);
}

function isBarePath(path: string, standsAlone: boolean, inSentence: boolean): boolean {
  if (/\(\)|:\/\/|^\*+\w+\*+$|^(e\.g|i\.e|(Node|Vue|Next|React)\.js|n\/a|and\/or)$|^[A-Z]+\/[A-Z]+$/.test(path))
    return false;

  const hasSlash = /[\\/]/.test(path);
  if (isEvidentPath(path)) return standsAlone || hasSlash;
  if (!standsAlone) return hasSlash && USUAL_NAMES.test(path.split(/[\\/]/)[0] ?? '');
  return hasSlash ? /^[\w.@!~-]*[\\/]/.test(path) : !inSentence && USUAL_NAMES.test(path);
}

/** A wildcard, a closing slash or a file's extension. */
function isEvidentPath(word: string): boolean {
  return /\*|.[\\/]$|\.[a-z][\w-]*$|\.\{/i.test(word);
}
