import { failingTests, isKnownFailure, knownFailuresOf } from '../checks/known-failures.ts';
import { type Check, TASK_TYPE_RULES, visibleChecks } from '../contract/contract.ts';
import { splitLeadSection } from '../contract/notes.ts';
import { describeNotes, describeOpenFindings } from '../job/describe-notes.ts';
import type { Job } from '../job/job.ts';
import { type RunPlan, usersTree } from '../job/plan.ts';
import { type Baseline, checkKey } from '../proof/index.ts';
import { pathsOf } from '../snapshot/snapshot.ts';
import { formatDuration } from '../system/clock.ts';
import { escapeHidden } from '../system/escapes.ts';
import { renderTemplate } from '../system/package.ts';
import { relocate } from '../system/paths.ts';
import { fenced, listSome, oneLine } from '../system/text.ts';

const MOST_FAILING_TESTS = 30;

/** The whole of what a worker is told. `root` is where it works; `diff` is the sections on what a review is to look at. */
export function buildPrompt(job: Job, root: string, diff: string | null, baseline?: Baseline): string {
  const { plan, earlierWork, notes = [], openFindings = [] } = job;
  const { contract } = plan;
  // A retry's own note is told with the others, in their order.
  const { note, rest } = splitLeadSection(contract.body);
  const body = notes.some(({ text }) => text === note) ? rest : contract.body;
  const reader = { body, isReviewer: contract.taskType === 'review' };
  const { mayChange, checkout } = TASK_TYPE_RULES[contract.taskType];
  // A contract that names the workspace would send a worker out of its checkout, and back to the original.
  const users = usersTree(plan);
  const inWorkspace = (text: string) => (users ? relocate(text, users, plan.tree) : text);
  const relocated = (text: string) => relocate(inWorkspace(text), plan.workspace, root);
  const conflicts = (earlierWork.conflicts ?? []).slice(0, 100).map(escapeHidden);

  const violations = fenced(pathsOf(earlierWork.violations).slice(0, 100).map(escapeHidden).join('\n'));

  return renderTemplate('prompts/run.md', {
    role: renderTemplate(`roles/${contract.role}.md`).trim(),
    title: contract.title,
    task: relocated(body.trim()),
    notes: relocated(describeNotes(notes, reader)),
    findings: relocated(describeOpenFindings(openFindings, reader)),
    place:
      part(`place-${checkout}`, { root }) + (plan.sandbox && checkout === 'workspace' ? `\n\n${part('sandbox')}` : ''),
    limit: formatDuration(plan.timeoutSeconds * 1000),
    permission: part(`may-change-${mayChange}`),
    scope: describeScope(plan),
    violations: earlierWork.violations.length === 0 ? '' : part('violations', { paths: violations }),
    conflicts:
      conflicts.length === 0 || mayChange === 'nothing'
        ? ''
        : part('conflicts', { paths: fenced(conflicts.join('\n')) }),
    checks: relocated(describeChecks(visibleChecks(contract.checks))),
    baseline: baseline === undefined ? '' : describeBaseline(plan, baseline),
    diff: diff ?? '',
    answer: part(`answer-${checkout}`),
  });
}

const part = (name: string, values?: Record<string, string>) => renderTemplate(`prompts/${name}.md`, values).trim();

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

/** What failed before the task's first worker, and how the work will be judged. */
function describeBaseline(plan: RunPlan, baseline: Baseline): string {
  const { checks, changesTests = [], taskType } = plan.contract;
  if (checks.length === 0 || TASK_TYPE_RULES[taskType].mayChange === 'nothing') return '';

  const known = knownFailuresOf(plan);
  const lines = visibleChecks(checks).flatMap((check) => {
    const run = baseline.get(checkKey(check));
    if (run === undefined) return [];

    const failing = failingTests(run);
    const shown = failing
      .slice(0, MOST_FAILING_TESTS)
      .map(
        (name) => `  failed: ${oneLine(name)}${isKnownFailure(name, known) ? ' (known: it may go on failing)' : ''}`,
      );
    const rest = failing.length > shown.length ? [`  and ${failing.length - shown.length} more`] : [];
    return [
      `${oneLine(check.command)}: ${run.failure?.reason ?? (failing.length > 0 ? 'failed' : 'passed')}`,
      ...shown,
      ...rest,
    ];
  });

  return [
    lines.length > 0 && part('baseline', { results: fenced(lines.join('\n')) }),
    part(taskType === 'testing' ? 'proof-testing' : 'proof'),
    changesTests.length > 0 &&
      `The task is meant to change these, so they are not put back: ${listSome(changesTests, 50)}.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
