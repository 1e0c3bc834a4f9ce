import { END_OF_GOAL, titleOf, withoutEndMark } from '../../contract/goal.ts';
import { withoutComments } from '../../contract/markdown.ts';
import { isContractPath } from '../../contract/names.ts';
import { normalizeText } from '../../system/decode.ts';
import { usageError } from '../../system/errors.ts';
import { escapeHidden } from '../../system/escapes.ts';
import { renderTemplate } from '../../system/package.ts';
import { fenced, shellWord } from '../../system/text.ts';

export interface GoalText {
  title: string;
  /** The body of its contract. */
  body: string;
}

interface QuotedIssue {
  number: number;
  title: string;
  body: string;
}

/** `goal` is the user's own words, which reach the worker as they are. An issue is anybody's, and is only quoted. */
export function goalTextOf(goal: string, issue?: QuotedIssue): GoalText {
  const words = withoutEndMark(normalizeText(goal)).trim();
  if (issue !== undefined) return fromIssue(words, issue);

  const title = titleOf(words);
  if (title === '')
    throw usageError('USAGE', 'The goal is empty.', 'Say what is to be done: agentctl run "Reject expired tokens"');
  if (isContractPath(words) && !/\s/.test(words))
    throw usageError('USAGE', `${title} is a contract, and run takes a goal.`, `agentctl solve ${shellWord(words)}`);
  return { title, body: bodyOf(words) };
}

function fromIssue(goal: string, issue: QuotedIssue): GoalText {
  const title = titleOf(asShown(issue.title)) || `Issue ${issue.number}`;
  const quoted = fenced(asShown(`${issue.title}\n\n${issue.body}`).trim());
  const values = { title: `Issue ${issue.number}`, number: `#${issue.number}`, goal, issue: quoted };
  return { title, body: bodyOf(renderTemplate('contracts/from-issue.md', values).trim()) };
}

/** The checks of a goal were not written for it, so they can pass whether or not it is met. */
function bodyOf(goal: string): string {
  return renderTemplate('prompts/goal-tests.md', { goal, endOfGoal: END_OF_GOAL });
}

/** An issue's page shows neither comments nor invisible characters, so the user has not read those. */
function asShown(text: string): string {
  const lines = withoutComments(normalizeText(text)).split('\n');
  return withoutEndMark(lines.map(escapeHidden).join('\n'));
}
