import { type Check, isMirrored, TASK_TYPE_TRAITS } from '../contract/contract.ts';
import type { RunPlan } from '../runs/plan.ts';
import { formatDuration } from '../system/clock.ts';
import { escapeHidden } from '../system/escapes.ts';
import { renderTemplate } from '../system/package.ts';
import { fenced } from '../system/text.ts';
import type { Job } from './job.ts';

/** The whole of what a worker is told. `root` is where it works; `diff` is what a review is to look at. */
export function buildPrompt(
  { plan, background }: Pick<Job, 'plan' | 'background'>,
  root: string,
  diff: string | null,
): string {
  const { contract } = plan;
  const { mayChange, runsIn } = TASK_TYPE_TRAITS[contract.taskType];
  // A contract that names the workspace would send a mirrored worker straight back to the original.
  const relocated = (text: string) => (isMirrored(contract.taskType) ? relocate(text, plan.workspace, root) : text);

  return renderTemplate('prompts/run.md', {
    role: renderTemplate(`roles/${contract.role}.md`).trim(),
    title: contract.title,
    task: relocated(contract.body.trim()),
    place: renderTemplate(`prompts/place-${runsIn}.md`, { root }).trim(),
    limit: formatDuration(plan.timeoutSeconds * 1000),
    permission: renderTemplate(`prompts/may-change-${mayChange}.md`).trim(),
    scope: describeScope(plan),
    violations: describeViolations(background.violations.map(({ path }) => path)),
    checks: relocated(describeChecks(contract.checks)),
    diff: diff === null ? '' : describeDiff(diff),
    answer: renderTemplate(`prompts/answer-${runsIn}.md`).trim(),
  });
}

function relocate(text: string, from: string, to: string): string {
  const [first = '', ...rest] = text.split(from);
  // `/repo-old` only starts like `/repo`.
  return first + rest.map((following) => (/^[\w-]/.test(following) ? from : to) + following).join('');
}

function describeScope({ contract: { scope, outOfScope } }: RunPlan): string {
  const list = (patterns: string[]) => patterns.map((pattern) => `- \`${pattern}\``).join('\n');
  const inScope = scope.length > 0 ? `In scope:\n${list(scope)}` : 'In scope: the whole workspace.';
  return outOfScope.length > 0 ? `${inScope}\n\nOut of scope, whatever the above says:\n${list(outOfScope)}` : inScope;
}

function describeViolations(paths: string[]): string {
  if (paths.length === 0) return '';
  return renderTemplate('prompts/violations.md', {
    paths: fenced(paths.slice(0, 100).map(escapeHidden).join('\n')),
  }).trim();
}

function describeChecks(checks: Check[]): string {
  if (checks.length === 0) return '';

  const commands = checks.map(({ command, cwd }) => (cwd === '.' ? command : `# in ${cwd}\n${command}`));
  return renderTemplate('prompts/checks.md', { commands: fenced(commands.join('\n'), 'sh') }).trim();
}

function describeDiff(diff: string): string {
  const name = diff === '' ? 'prompts/no-diff.md' : 'prompts/diff.md';
  return renderTemplate(name, { diff: fenced(diff, 'diff') }).trim();
}
