import { type Check, TASK_TYPE_RULES } from '../contract/contract.ts';
import type { Job } from '../job/job.ts';
import type { RunPlan } from '../job/plan.ts';
import { pathsOf } from '../snapshot/snapshot.ts';
import { formatDuration } from '../system/clock.ts';
import { escapeHidden } from '../system/escapes.ts';
import { renderTemplate } from '../system/package.ts';
import { fenced } from '../system/text.ts';

/** The whole of what a worker is told. `root` is where it works; `diff` is what a review is to look at. */
export function buildPrompt({ plan, earlierWork }: Job, root: string, diff: string | null): string {
  const { contract } = plan;
  const { mayChange, checkout } = TASK_TYPE_RULES[contract.taskType];
  // A contract that names the workspace would send a worker out of its checkout, and back to the original.
  const relocated = (text: string) => relocate(text, plan.workspace, root);

  const violations = fenced(pathsOf(earlierWork.violations).slice(0, 100).map(escapeHidden).join('\n'));

  return renderTemplate('prompts/run.md', {
    role: renderTemplate(`roles/${contract.role}.md`).trim(),
    title: contract.title,
    task: relocated(contract.body.trim()),
    place: part(`place-${checkout}`, { root }),
    limit: formatDuration(plan.timeoutSeconds * 1000),
    permission: part(`may-change-${mayChange}`),
    scope: describeScope(plan),
    violations: earlierWork.violations.length === 0 ? '' : part('violations', { paths: violations }),
    checks: relocated(describeChecks(contract.checks)),
    diff: diff ?? '',
    answer: part(`answer-${checkout}`),
  });
}

const part = (name: string, values?: Record<string, string>) => renderTemplate(`prompts/${name}.md`, values).trim();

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

function describeChecks(checks: Check[]): string {
  if (checks.length === 0) return '';

  const commands = checks.map(({ command, cwd }) => (cwd === '.' ? command : `# in ${cwd}\n${command}`));
  return part('checks', { commands: fenced(commands.join('\n'), 'sh') });
}
