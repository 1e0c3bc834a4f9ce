import type { Contract } from '../contract/contract.ts';
import { scopesOverlap } from '../contract/scope.ts';
import { refusal } from '../system/errors.ts';
import { shellWord } from '../system/text.ts';
import { isAcceptedOrClosed, isCapReached, type TaskHistory, taskStatusOf } from './task-state.ts';

const SAME_TEXT_SHARE = 0.8;

/** Scripts that put no spaces between words are compared by pairs of characters. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]+|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}\p{M}])+/gu;
const UNSPACED = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{2}/u;

export function isExhausted(history: TaskHistory): boolean {
  const status = taskStatusOf(history);
  return !isAcceptedOrClosed(status.state) && isCapReached(status, 'implementation');
}

/**
 * Throws if an implementation contract is a task that has run out of attempts, under a new name. `earlier` are that task's
 * contracts. Text from `templates` is in many contracts, and is left out of the comparison.
 */
export function refuseRenamedTask(
  contract: Contract,
  taskName: string,
  earlier: Contract[],
  templates: string[],
): void {
  const hasSameId = earlier.some(({ taskId }) => taskId.toLowerCase() === contract.taskId.toLowerCase());
  const isSameWork = (other: Contract) =>
    scopesOverlap(contract, other) &&
    shareFoundIn(ownWords(contract, templates), ownWords(other, templates)) >= SAME_TEXT_SHARE;
  if (!hasSameId && !earlier.some(isSameWork)) return;

  const name = shellWord(taskName);
  throw refusal(
    'TASK_FORGED',
    `This contract ${hasSameId ? 'reuses the id' : 'has the scope and mostly the text'} of the task ${name}, whose attempts are spent.`,
    `Go on with that task: agentctl task show ${name}. A person can also use \`agentctl task reopen\` or \`agentctl task close\`.`,
  );
}

/** The words that say what the work is: not those of a template, a section's heading, the scope or the checks. */
function ownWords({ title, body, scope, outOfScope, checks, taskId }: Contract, templates: string[]): Set<string> {
  const templatePieces = templates.flatMap((template) => template.split(/\n|\{\{\w+\}\}/));
  const shared = [
    ...templatePieces.filter((piece) => /\p{L}/u.test(piece)),
    ...checks.map(({ command }) => command),
    ...[...scope, ...outOfScope].filter((entry) => /[/.*]/.test(entry)),
  ];

  let text = `${title === taskId ? '' : title}\n${body}`;
  for (const piece of shared.sort((one, other) => other.length - one.length)) text = text.replaceAll(piece.trim(), ' ');

  const withoutHeadings = text.replace(/^#{2,6} .{0,30}$/gm, '');
  const words = withoutHeadings.normalize('NFKC').toLowerCase().match(WORD) ?? [];
  return new Set(words.flatMap((word) => (UNSPACED.test(word) ? pairsIn([...word]) : word)));
}

function pairsIn(characters: string[]): string[] {
  return characters.slice(1).map((character, index) => characters[index] + character);
}

function shareFoundIn(words: Set<string>, others: Set<string>): number {
  if (words.size === 0) return others.size === 0 ? 1 : 0;
  return [...words].filter((word) => others.has(word)).length / words.size;
}
