import { shellWord } from './text.ts';

/* Messages are written for someone who stands in the project. A list of several projects shows them through this file. */

export interface CommandFolders {
  root: string;
  /** Where git commands belong, if not in `root`: the worktree of a task or a phase. */
  workTree?: string | null | undefined;
}

const COMMAND = /(agentctl|git) (?=[a-z])([^`\n]*?)(?=`|\n| && |, (?:then|or) |$)/.source;
/** As in "`git merge` exited with 1", which tells what has happened. */
const NOT_A_REPORT = /(?![^`\n]*` (?:exited|failed|did not|session))/.source;
/** In a sentence, a command follows a backtick, a colon or `&&`. The colon after an error's code begins no command. */
const IN_SENTENCE = new RegExp(`(?<=\`|[a-z]: |&& )${NOT_A_REPORT}${COMMAND}`, 'g');
/** A `next` is a command, or several with a few words between them. */
const IN_NEXT = new RegExp(`(?<=^|\`|: |&& |\\b(?:then|or) )${COMMAND}`, 'g');
/** A long run's command names its project, and a run is known by its id in every folder. */
const NAMES_ITS_PLACE = /^longrun .*--project |^[a-z-]+ [0-9a-f]{12}\b/;

/** The fields that hold agentctl's own words. A worker's answer and a review's findings are in none of them. */
const SENTENCE_FIELDS = ['reason', 'message', 'problem', 'detail', 'hint', 'blockers'];
const NESTED_FIELDS = ['obstacle', 'problem', 'warnings', 'concerns', 'judged', 'result', 'steps'];

/** Gives `-C` to each command in the `next` of `view`, and in its sentences, so that it works in any folder. */
export function forAnyFolder<View extends object>(view: View, folders: CommandFolders): View {
  const { root, workTree } = folders;
  const withFolder = (command: string, program: string, rest: string) => {
    if (program === 'git') return `git -C ${shellWord(workTree ?? root)} ${rest}`;
    return NAMES_ITS_PLACE.test(rest) ? command : `agentctl -C ${shellWord(root)} ${rest}`;
  };

  const rewrite = (field: string, value: unknown): unknown => {
    if (Array.isArray(value)) return value.map((item) => rewrite(field, item));
    if (typeof value === 'object' && value !== null)
      return NESTED_FIELDS.includes(field) ? forAnyFolder(value, folders) : value;
    if (typeof value !== 'string') return value;
    if (field === 'next') return value.replace(IN_NEXT, withFolder);
    return SENTENCE_FIELDS.includes(field) ? value.replace(IN_SENTENCE, withFolder) : value;
  };
  return {
    ...view,
    ...Object.fromEntries(Object.entries(view).map(([field, value]) => [field, rewrite(field, value)])),
  };
}
