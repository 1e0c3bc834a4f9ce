import { oneLine } from '../system/text.ts';
import { gitRecords } from './git.ts';

/* The first line of a commit that agentctl makes for a task. A `commit-msg` hook often wants it to look like the others. */

export interface CommittedTask {
  title: string;
  /** The contract's `task_id`. */
  taskId: string;
  taskType: string;
}

const SUBJECTS_READ = 50;
/** A few subjects such as "Initial commit" say nothing about a habit. */
const FEWEST_FOR_CAPITALS = 5;
const LONGEST_SUBJECT = 200;
/** The limit of commitlint's usual rules. */
const LONGEST_CONVENTIONAL_SUBJECT = 100;

const CONVENTIONAL = /^(feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(?:\([^)]*\))?!?: (.*)/;
const TYPE_OF_TITLE = Object.entries({
  fix: /^(?:fix|repair|correct|mend|prevent|stop)\b|\b(?:bug|crash|regression)\b/i,
  docs: /^document\b|\b(?:docs|documentation|readme)\b/i,
  refactor: /^(?:refactor|rename|extract|simplify|move|split)\b/i,
});

/** `template` is the configuration's `commitMessage`. Without one, the subject follows the log of HEAD in `cwd`. */
export async function commitSubject(cwd: string, task: CommittedTask, template: string | null): Promise<string> {
  const log = ['log', '-z', '--no-merges', '--no-show-signature', '--format=%s', `--max-count=${SUBJECTS_READ}`];
  return subjectLike(await gitRecords([...log, '--ignore-missing', 'HEAD', '--'], { cwd }), task, template);
}

export function subjectLike(subjects: string[], task: CommittedTask, template: string | null): string {
  const conventional = subjects.map((subject) => CONVENTIONAL.exec(subject)).filter((match) => match !== null);
  const title = oneLine(task.title, LONGEST_SUBJECT);
  const [, ownType, description = title] = CONVENTIONAL.exec(title) ?? [];
  const type = ownType ?? typeOf(task, new Set(conventional.map(([, used]) => used)));

  if (template) {
    const values: Record<string, string> = { title: description, task: task.taskId, type };
    return template.replace(/\{(\w+)\}/g, (placeholder, name) => values[name] ?? placeholder);
  }
  if (ownType !== undefined) return title;
  if (conventional.length === 0 || conventional.length * 2 < subjects.length)
    return subjects.length < FEWEST_FOR_CAPITALS ? title : capitalizedLike(subjects, title);

  const descriptions = conventional.map(([, , text = '']) => text);
  return oneLine(`${type}: ${capitalizedLike(descriptions, title).replace(/\.$/, '')}`, LONGEST_CONVENTIONAL_SUBJECT);
}

/** A hook may allow only the types that the log has. */
function typeOf({ title, taskType }: CommittedTask, used: Set<string | undefined>): string {
  const fitting =
    taskType === 'testing' ? 'test' : (TYPE_OF_TITLE.find(([, words]) => words.test(title))?.[0] ?? 'feat');
  return [fitting, 'feat', 'fix'].find((type) => used.has(type)) ?? fitting;
}

/** A first word such as `API` or `parseDate` keeps its spelling. */
function capitalizedLike(examples: string[], text: string): string {
  const [first = '', ...rest] = text;
  if (!/^\p{L}\p{Ll}*(?:[\s,:-]|$)/u.test(text)) return text;

  const count = (start: RegExp) => examples.filter((example) => start.test(example)).length;
  const [upper, lower] = [count(/^\p{Lu}\p{Ll}/u), count(/^\p{Ll}/u)];
  return upper === lower ? text : (upper > lower ? first.toUpperCase() : first.toLowerCase()) + rest.join('');
}
