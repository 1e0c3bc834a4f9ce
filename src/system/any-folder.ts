import { shellWord } from './text.ts';

/* Messages are written for someone who stands in the project. A list of several projects shows them through this file. */

export interface CommandFolders {
  root: string;
  /** Where git commands belong, if not in `root`: the worktree of a task or a phase. */
  workTree?: string | null | undefined;
}

/** In a sentence, a command follows a backtick, a colon or `&&`. The colon after an error's code begins no command. */
const IN_SENTENCE = /(?<=`|[a-z]: |&& )(agentctl|git) (?=[a-z])([^`\n]*?)(?=`|\n| && |, (?:then|or) |$)/g;
/** A `next` is a command, or several with a few words between them. */
const IN_NEXT = /(?<=^|`|: |&& |\b(?:then|or) )(agentctl|git) (?=[a-z])([^`\n]*?)(?=`|\n| && |, (?:then|or) |$)/g;
/** A long run's command names its project, and a run is known by its id in every folder. */
const NAMES_ITS_PLACE = /^longrun .*--project |^[a-z-]+ [0-9a-f]{12}\b/;
const SENTENCE_FIELDS = ['reason', 'message', 'problem', 'detail', 'hint'];

/** Gives `-C` to each command in the `next` of `view`, and in its sentences, so that it works in any folder. */
export function forAnyFolder<View extends object>(view: View, { root, workTree }: CommandFolders): View {
  const withFolder = (command: string, program: string, rest: string) => {
    if (program === 'git') return `git -C ${shellWord(workTree ?? root)} ${rest}`;
    return NAMES_ITS_PLACE.test(rest) ? command : `agentctl -C ${shellWord(root)} ${rest}`;
  };

  const rewritten = Object.entries(view).flatMap(([field, text]) => {
    const pattern = field === 'next' ? IN_NEXT : SENTENCE_FIELDS.includes(field) && IN_SENTENCE;
    return pattern && typeof text === 'string' ? [[field, text.replace(pattern, withFolder)]] : [];
  });
  return { ...view, ...Object.fromEntries(rewritten) };
}
