import type { Flaw } from '../../../contract/problems.ts';
import { commandsOfLine } from '../../../contract/programs.ts';
import { type ScriptLine, splitScript } from '../../../shell/lines.ts';
import { isSearch, neverEnds, onlyShows } from './command-text.ts';
import { IS_WELL_KNOWN_LANGUAGE, SAYS_NOTHING, saysFail } from './words.ts';

/* Commands whose exit code would not say what their author meant. Running them would fail good work, or pass bad work. */

const PLACEHOLDER = /(?<![<\w])<\p{L}[\p{L}\w -]*(?<! )>|(?<![$%@^])\{[a-z_]+\}|\s\.\.\.(?:\s|$)/u;

/** Each doubt with its line in the script, from 0. `remark` is the text that goes with the whole script. */
export function doubtsAbout(script: string, remark = ''): { line: number; flaw: Flaw }[] {
  const lines = splitScript(script);
  let next = 0;

  return lines.flatMap((current, index) => {
    const line = next;
    next += current.source.split('\n').length - 1;
    if (current.command === '' || /\$\?/.test(lines[index + 1]?.command ?? '')) return [];

    const flaw = doubtAbout(current, commentsOn(lines, index), remark);
    return flaw === null ? [] : { line, flaw };
  });
}

function doubtAbout({ syntax }: ScriptLine, comment: string, remark: string): Flaw | null {
  const parts = commandsOfLine(syntax);
  const placeholder = PLACEHOLDER.exec(syntax)?.[0].trim();
  if (placeholder !== undefined)
    return { message: `"${placeholder}" stands for something that agentctl cannot know`, fix: 'Write it out.' };
  if (parts.some(neverEnds) && !/(?<![&>])&(?![&>])/.test(syntax)) {
    const fix = 'Put a "#" before it, or outside a block take its backticks away.';
    return { message: 'the command starts a server or a watcher, and would never end', fix };
  }

  // The command says for itself what counts as success.
  if (/(?:^|[;&(] *)(?:!|if|test|\[\[?) |\|\||\$\?/.test(syntax)) return null;

  const said = `${comment} ${remark}`.trim();
  if (parts.some(isSearch)) {
    // A quiet search, or one in another command's output, is nearly always written to match.
    const isForReading = isSearch(parts[0] ?? '') && !/ -\w*q/.test(syntax);
    const isUnclear = isForReading && !IS_WELL_KNOWN_LANGUAGE.test(comment) && /\p{L}/u.test(comment);
    if (SAYS_NOTHING.test(said) || saysFail(said) || isUnclear) {
      const fix =
        'If it must find nothing, write "! grep …", with no count or pipe after it. If it must find something, remove the comment.';
      return {
        message: 'the text beside the search may mean that it should find nothing, and a search fails then',
        fix,
      };
    }
  }
  if (parts.some(onlyShows) && SAYS_NOTHING.test(said)) {
    const fix = 'If it must print nothing, write: test -z "$(<the command>)". Otherwise remove the comment.';
    return {
      message: 'the text beside the command may mean that it should print nothing, but it passes either way',
      fix,
    };
  }
  if (!saysFail(said)) return null;

  const fix = 'If it must fail when the step is done, put "! " before it. If it must pass, remove those words.';
  return { message: 'the text beside the command may mean that it should fail', fix };
}

/** The comment at its end, those right above it, and those below it that no command follows. */
function commentsOn(lines: ScriptLine[], index: number): string {
  const isComment = (at: number) => lines[at]?.command === '' && lines[at].source.trim() !== '';
  let [first, last] = [index, index];
  while (isComment(first - 1)) first--;
  while (isComment(last + 1)) last++;
  if (lines[last + 1]?.command) last = index;

  const commentOf = ({ source, command }: ScriptLine) =>
    [...source.matchAll(/(?:^|\s)#(.*)/g)].flatMap(([, text = '']) =>
      command.includes(`#${text}`.trim()) ? [] : text,
    );
  return lines
    .slice(first, last + 1)
    .flatMap(commentOf)
    .join(' ')
    .trim();
}
