/** What a line such as `- [ ]* 2.2 (P) Test loans` says. */
export interface Box {
  /** What is between the brackets, trimmed. */
  mark: string;
  hasStar: boolean;
  isParallel: boolean;
  id: string | null;
  title: string;
}

/** The box may follow a bullet, a number, a heading's signs or an id. A link such as `[x](url)` is none. */
const BOX =
  /^([\s\u200B]*(?:#{1,6}\s+)?(?:[-*+•–]\s*|\d+[.)]\s+)?(\*\*|~~)?(?:(T\d+[a-z]?|\d+(?:\.\d+)+)[.:]?(?:\*\*)?\s+)?\\?\[)(\s{0,2}(?:[xXхｘ×✓✔✅☑~/>!?*_.-]\uFE0F?\s?)?)\\?\](?!\((?!P\))[^\s)]*\))(.*)$/su;
const STAR = /^(?:\\?\*(?!\*)|\s+\\?\*(?=\s|\d+\.))/;
const PARALLEL = /`?(?:\[P\]|\(P\))`?/g;
/** Spec Kit's story labels, such as `[US1]`. */
const LABELS = /^(?:\s*`?\[US ?\d[^\]]{0,20}\]`?)+/;
const IDS = [
  /^(?:Task )?(T-?\d+[A-Za-z]{0,2}\d?(?:[.-][A-Za-z\d]{1,4})*|T-?[A-Z]{1,4}-?\d+[a-z]?|[A-Z]{1,6}(?:-[A-Z]{1,6})?-?\d{3}[a-z]?)(?![\w-])/,
  /^(?:Task )?(\d+[a-zA-Z]?(?:\.\d+[a-wA-Z]?)+(?:\.[a-z])?)(?![\w%])/,
  /^(\d+[a-z]?)(?:[.)、](?!\d)|(?=\s+[^\sa-z\d]))/,
  /^Task (\d+[a-z]?)\b/i,
  /^([A-Z]{1,6}-?\d+(?:[.-]\d+)*[a-z]?)(?=[:.]\s|\*\*|\])/,
  /^([A-Z]\d*\.\d+[a-z]?)(?=\s)/,
];

export const isTicked = (mark: string): boolean => /^[xXхｘ×✓✔✅☑]/u.test(mark);

export function readBox(line: string): Box | undefined {
  const [, , emphasis = '', idBefore, mark, rest = ''] = BOX.exec(line) ?? [];
  if (mark === undefined) return undefined;

  const words = readWords(`${emphasis}${idBefore ?? ''} ${rest.replace(STAR, '')}`.replace(/^(\*\*|~~)\s+/, '$1'));
  return { ...words, mark: mark.trim(), hasStar: words.hasStar || STAR.test(rest) };
}

/** Reads what follows a box, or a heading's text. */
export function readWords(text: string): Omit<Box, 'mark'> {
  const plain = text
    .replace(/\u200B/g, '')
    .replace(/\s+/g, ' ')
    .trim();
  // Further on, `[P]` is only a mark at the very end: "Explain the [P] mark" has none.
  const marks =
    /^(?:[*~]*(?:Task )?[\w.-]*\d[\w.:-]*[*\\:]* ?)?(?:[ *`]|\[[^\]]{1,30}\]|\(P\))*/.exec(plain)?.[0] ?? '';
  const words = (marks.replace(PARALLEL, '') + plain.slice(marks.length).replace(/ (\[P\]|\(P\))$/, '')).trim();
  const isParallel = /\[P\]|\(P\)/.test(marks) || / (\[P\]|\(P\))$/.test(plain);

  const [, opening = '', bare = ''] = /^(\*\*\[|\*\*|~~|\[|`)?(.*)$/s.exec(words) ?? [];
  const found = IDS.map((pattern) => pattern.exec(bare)).find((match) => match !== null);
  if (!found?.[1]) return { hasStar: false, isParallel, id: null, title: withoutLabels(words) };

  const after = bare.slice(found[0].length).replace(/^[.:：]/, '');
  const closing = /^ ?(\]\*\*|\*\*|~~|\]|`(?= ))/.exec(after)?.[0] ?? '';
  const isClosed = opening !== '' && closing !== '';
  const rest = isClosed ? after.slice(closing.length) : after;
  const hasStar = /^ ?\\?\* /.test(rest);
  const title = withoutLabels(rest.replace(/^ ?\\?\* /, '').replace(/^\s*(?:[:：.]|[-–—])\s/, ''));
  const isStruck = opening === '~~' && isClosed;
  return {
    hasStar,
    isParallel,
    id: found[1],
    title: isStruck ? `~~${title}~~` : withoutBold(isClosed ? title : opening + title),
  };
}

const withoutLabels = (text: string) => withoutBold(text.replace(LABELS, '').replace(/^:/, '').trim());
const withoutBold = (text: string) => text.replace(/^\*\*([^*]+)\*\*$/, '$1').trim();

/** The line with another mark in its box. */
export function withMark(line: string, mark: string): string {
  const [, before, , , old] = BOX.exec(line) ?? [];
  return before === undefined || old === undefined ? line : before + mark + line.slice(before.length + old.length);
}
