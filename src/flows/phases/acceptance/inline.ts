import {
  checksNothing,
  isSearch,
  isSurelyCommand,
  isTriedByHand,
  mayBeCommand,
  onlyShows,
  readsAsProse,
  spansIn,
} from './command-text.ts';
import type { SectionBlock } from './sections.ts';
import { SAYS_NOT_ALWAYS, SAYS_NOTHING, SAYS_OPTIONAL, SAYS_PASS, SAYS_RUN, saysFail } from './words.ts';

/**
 * `check`: it is to be run. `unclear`: it is put forward as a check, with words that are not understood.
 * `mention`: a sentence speaks of it.
 */
export interface Reading {
  kind: 'check' | 'unclear' | 'mention';
  command: string;
  /** The words that go with it. */
  remark: string;
}

/** Further from the command than this many characters, "passes" may be said of something else. */
const NEAR = 40;

const LEAD_IN =
  /^(?:[^\p{L}]*|[^`:：\n]{1,60}[:：][\s*_]*|(?:(?:then |first )?(?:run|execute)|running|(?:ensure|confirm|verify|check|make sure)(?: that)?|运行|执行)\s*)$/iu;
const BETWEEN_COMMANDS = /^(?:[\s,，、·+/*]|&&|and|then|및|와|과|和|と)*$/;
const ONLY_SAYS_RUN = /^(?:[\s.。,;*_]|[을를] ?|실행(?:한다)?|を実行(?:する)?)*$/;
/** Korean and Japanese put the verb last, so whatever comes before the command, the sentence says to run it. */
const ENDS_WITH_RUN = /^(?:[을를] ?실행한다|を実行する)[.。]?$/;
/** Each item is a check of its own, so this would not reach the items after it. */
const ONLY_PREPARES = /^(?:cd|export|source) [^&;|]*$/;
const SETS_OFF_REMARK = /^[\s*]*[-–—(（:：#]/;
/** A remark that says what the command prints, or changes about it, asks for more than its exit code. */
const SAYS_OUTPUT = /\b(?:prints?|outputs?|shows?|returns?|lists?|contains?|from|inside)\b|\bin `|출력|에서|输出|出力/i;

/** Only a command has an exit code, whatever its name. */
const SAYS_EXIT_CODE = /^ +(?:must |should )?exits? (?:with )?(?:code |status )?0\b/i;

/** The commands in an item, a table's row or a paragraph of an acceptance section. */
export function readText({ text, kind, section, introduction }: SectionBlock): Reading[] {
  const lines = text.split('\n');
  if (lines.length > 1 && lines.slice(1).every((line) => /^\s*(?:`|\$ )/.test(line) || isSurelyCommand(line)))
    return lines.flatMap((line) => readLine(line.trim(), true, section !== 'acceptance', introduction));
  return readLine(text.trim(), kind === 'item', section !== 'acceptance', introduction);
}

function readLine(text: string, isItem: boolean, isProcedure: boolean, introduction: string): Reading[] {
  const spans = spansIn(text);
  const [first] = spans;
  if (first === undefined) return readBareLine(text, introduction);

  const leadIn = text.slice(0, first.start);
  const firstOther = spans.findIndex(
    ({ code, start }, index) =>
      !mayBeCommand(code) || (index > 0 && !BETWEEN_COMMANDS.test(text.slice(spans[index - 1]?.end, start))),
  );
  const leading = LEAD_IN.test(leadIn) ? spans.slice(0, firstOther === -1 ? undefined : firstOther) : [];
  const rest = text.slice(leading.at(-1)?.end ?? 0);
  const isAlone = ONLY_SAYS_RUN.test(rest);
  const remark = `${leadIn} ${rest}`.replace(/`[^`]*`/g, '').trim();

  const isQualified = SAYS_NOT_ALWAYS.test(`${introduction} ${remark}`) || SAYS_OUTPUT.test(rest);
  const isDescribed = SETS_OFF_REMARK.test(rest) && /^[ -~–—]*$/.test(rest);
  const isUnderstood = !isQualified && (isAlone || SAYS_PASS.test(rest.slice(0, NEAR)) || isDescribed);
  // Every item among the criteria is one. Other text must say that its commands count.
  const isDemanded = (after: string) => {
    const isOptional = SAYS_OPTIONAL.test(`${introduction} ${remark}`);
    if (SAYS_PASS.test(after.slice(0, NEAR / 2))) return !isProcedure || !isOptional;
    return !isProcedure && !isOptional && (isItem || SAYS_PASS.test(remark) || SAYS_RUN.test(remark));
  };

  return spans.flatMap((span): Reading | [] => {
    const { code: command } = span;
    const isSure = isSurelyCommand(command) || SAYS_EXIT_CODE.test(text.slice(span.end));
    const isLeading = leading.includes(span);
    if (checksNothing(command) || (!isSure && !(isLeading && (isAlone || isUnderstood)))) return [];

    const as = (kind: Reading['kind']) => ({ kind, command, remark });
    const after = text.slice(span.end);
    if (onlyShows(command)) return as(!isProcedure && SAYS_NOTHING.test(after.slice(0, NEAR)) ? 'unclear' : 'mention');
    if (isTriedByHand(command) && !(isLeading && isUnderstood) && (isProcedure || !command.startsWith('curl')))
      return as('mention');
    if (!isLeading) {
      if (isSearch(command)) return as('unclear');
      if (!isQualified && ENDS_WITH_RUN.test(after)) return as('check');
      return as(isDemanded(after) ? 'unclear' : 'mention');
    }
    if (ONLY_PREPARES.test(command)) return as('unclear');
    // Words after a search may say, in any language, that it should find nothing.
    if (isSearch(command)) return as(isAlone && !isQualified ? 'check' : 'unclear');
    if (isUnderstood && (isSure || (isAlone && isItem && !readsAsProse(command)))) return as('check');
    return as(isProcedure && !saysFail(remark) ? 'mention' : 'unclear');
  });
}

function readBareLine(text: string, introduction: string): Reading[] {
  const command = text.replace(/^\$ +|^(?:run|execute):? +|^[^:：]{1,30}[:：][*_]* +/i, (leadIn) =>
    isSurelyCommand(text) ? leadIn : '',
  );
  if (!isSurelyCommand(command) || checksNothing(command)) return [];

  const isPlain = !readsAsProse(command) && !SAYS_NOT_ALWAYS.test(`${introduction} ${text.slice(0, -command.length)}`);
  // Many a sentence starts with "test", "make" or "find".
  const isSentence =
    /^(?:test|make|find|go|set|export|diff|source|touch|exit|task|next|coverage|just|bundle) [^-./]/.test(command);
  if (isSentence && !/^(?:make [\w-]+|go (?:test|vet|build)\b.*)$/.test(command)) return [];
  return [
    {
      kind: isPlain && !/ \(/.test(command) && !ONLY_PREPARES.test(command) ? 'check' : 'unclear',
      command,
      remark: '',
    },
  ];
}
