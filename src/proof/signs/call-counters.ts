import { pattern, type Rule } from './rule.ts';
import { type Finding, type SourceFile, tokenAt } from './source-file.ts';

const INCREMENT =
  /(?<![\w$])([\w$]{1,40})(?:\[0\])?(?:\+\+|\+=1\b|\.fetch_add\(1|\.(?:incrementAndGet|getAndIncrement)\(|=[\w.(,"]{0,60}?\1(?:",0\))?\+1\b)|\+\+(?:\w{1,40}\.)?([\w$]{1,40})/g;
const COUNTS_CALLS = /call|invo[ck]|asked/i;
/** Rate limits, retries and the like count calls for a reason. */
const HAS_PURPOSE = /retr(?:y|ie)|attempt|limit|max|depth|throttl|sampl|line|page|warn/i;
const MOST_COUNTERS = 50;

const CONSTANT = /-?\d[\d.]{0,20}|"[^"\n]{1,200}"|[tT]rue|[fF]alse/;
const IN_TURN = 'gives a different fixed answer from one call to the next';

export const ANSWERS_IN_TURN: Rule[] = [
  {
    in: ['js', 'python', 'ruby'],
    pattern: pattern`\b(\w{1,40})=(?:[\w.]{1,20}\()?\[(?:${CONSTANT},){1,20}${CONSTANT}?\][\s\S]{0,600}?(?:return |=>)(?:next\(\1[,)]|\1\.(?:shift|pop|popleft)\b)`,
    unless: /\.(?:push|append|unshift)\(/,
    message: IN_TURN,
  },
  {
    pattern: pattern`\bif(?:\(!?| not | )(\w{1,40})\)?[{:]\1=(?:[tT]rue|[fF]alse)[;\n]return (?:-?[2-9]|\d\d|"\w)`,
    message: IN_TURN,
  },
  {
    in: ['rust'],
    pattern: pattern`\blet (\w{1,40})=\w{0,20}CALL\w{0,20}\.fetch_add\([^;]{1,40};(?:if \1(?:%2)?==[01]|match \1)\b`,
    message: IN_TURN,
  },
];

/** A counter that outlives a call, and decides which constant is returned. */
export function findCallCounters(file: SourceFile): Finding[] {
  const { code } = file;
  const names = new Set([...code.matchAll(INCREMENT)].map(([, after, before]) => after ?? before ?? ''));
  return [...names].slice(0, MOST_COUNTERS).flatMap((plainName) => {
    const name = `(?<![\\w$])${plainName.replaceAll('$', '\\$')}(?![\\w$])`;
    if (HAS_PURPOSE.test(plainName) || new RegExp(`${name}(?:--|-=)|--${name}`).test(code)) return [];
    const countsCalls = COUNTS_CALLS.test(plainName);
    const isLasting = outlivesCalls(file, plainName);
    if (!countsCalls && !isLasting) return [];

    const read = String.raw`${name}(?:\[0\]|\+\+|\.\w{1,20}\([\w:,]{0,40}\))?`;
    const isNth = String.raw`${read}(?:%2(?:[!=]==?[01])?|(?:[!=]==?|[<>]=?)[0-3])(?![\w.])`;
    const constant = String.raw`(?:-?\d|"|[tT]rue\b|[fF]alse\b)`;
    const answer =
      countsCalls && isLasting
        ? String.raw`(?:\?|\)?[{:]?\s?return\b|\{${constant}| else\b)`
        : String.raw`(?:\?${constant}|\)?[{:]?\s?return ${constant}|\{${constant}| else ${constant})`;
    const picks = String.raw`(?:\]|\)|${countsCalls ? '\\w' : 'answers|results|expected'})\[(?:\+\+)?(?:\w{1,40}\.)?${read}(?:-1)?(?:%[\w.()]{1,40})?\](?!=[^=])`;
    const match = new RegExp(
      `${isNth}${answer}|(?:\\breturn\\b|=>)[^\\n;]{0,120}?${picks}|\\breturn ${isNth}`,
      'i',
    ).exec(code);
    if (!match) return [];
    const message = `counts calls in ${plainName}, and answers differently by that count`;
    return { line: tokenAt(file, match.index)?.line ?? 1, kind: 'counts-calls', message, key: `counter ${plainName}` };
  });
}

/** Declared at the top of the file, or as `static` or `global`. */
function outlivesCalls({ tokens }: SourceFile, name: string): boolean {
  const index = tokens.findIndex(({ type, text }) => type === 'word' && text === name);
  const declaration = tokens
    .slice(Math.max(index - 4, 0), index + 1)
    .filter(({ line }) => line === tokens[index]?.line);
  if (declaration.some(({ text }) => text === '(')) return false;
  return declaration[0]?.column === 0 || declaration.some(({ text }) => text === 'static' || text === 'global');
}
