import type { Result } from '../../../evidence/result.ts';
import type { RunLog } from '../../../runs/log-and-diff.ts';
import { escapeHidden } from '../../../system/escapes.ts';
import type { RunView } from '../../views.ts';
import { dotted, durationOf, formatCost, formatMoment, formatTokens } from '../format.ts';
import { ActivityFeed } from '../parts/activity.tsx';
import { Badge, RunBadge, type Tone } from '../parts/badge.tsx';
import { Bullets, Fold, Heading, Loaded, ProblemNote, Section } from '../parts/basics.tsx';
import { Offers } from '../parts/decide.tsx';
import { DiffOf } from '../parts/diff.tsx';
import { Checks, ClaimedAndObserved, Findings, Hashes } from '../parts/evidence.tsx';
import { useData } from '../use-data.ts';

export function RunPage({ id }: { id: string }) {
  return <Loaded from={useData<RunView>(`/runs/${id}`)}>{(view) => <Run {...view} />}</Loaded>;
}

function Run({ run, project, planTaskId, result, problem, verification, isAcceptedOnTask, offers }: RunView) {
  const { total = null, costUsd = null } = run.tokenUsage ?? {};
  const badges = (
    <>
      {(problem === null || run.isAltered) && <RunBadge run={run} />}
      {verification && (
        <Badge
          word={verification.ok ? 'hashes verified' : 'hashes do not match'}
          tone={verification.ok ? 'plain' : 'bad'}
        />
      )}
    </>
  );
  const about = (
    <>
      {project} ·{' '}
      <a
        href={planTaskId === null ? `#/tasks/${run.taskRef}` : `#/plan-tasks/${planTaskId}`}
      >{`${run.phaseId}/${run.taskId}`}</a>{' '}
      ·{' '}
      {dotted(
        `${run.taskType}, attempt ${run.attempt}`,
        run.workerType,
        formatMoment(run.createdAt),
        durationOf(run),
        total !== null && `${formatTokens(total)} tokens`,
        costUsd !== null && formatCost(costUsd),
        `run ${run.runId}`,
      )}
    </>
  );

  return (
    <>
      <Heading title={run.title} badge={badges} about={about}>
        <Offers offers={offers} title={run.title} />
      </Heading>
      {isAcceptedOnTask && (
        <p class="notice">
          This run is only part of the work. To accept it,{' '}
          <a href={`#/tasks/${run.taskRef}`}>review all that the task has changed</a>.
        </p>
      )}
      {problem && <ProblemNote problem={problem} />}
      {run.finishedAt === null && (
        <Section title={`Activity: ${run.stage}`}>
          <ActivityFeed runId={run.runId} />
        </Section>
      )}
      {result && <Verdict result={result} />}
      {verification && (
        <Section title="Sealed files">
          <Hashes {...verification} />
          <Fold summary="The end of the log">
            <Log runId={run.runId} />
          </Fold>
        </Section>
      )}
    </>
  );
}

function Verdict({ result }: { result: Result }) {
  const { commands, red, report, findings, limitations } = result;

  return (
    <>
      <Notices
        title="Violations"
        tone="bad"
        items={result.violations.map(({ path, rule }) => `${escapeHidden(path)} (${rule})`)}
      />
      <Notices title="Claims that do not hold" tone="bad" items={result.discrepancies.map(({ message }) => message)} />
      <Notices title="Warnings" tone="warn" items={result.warnings.map(({ code, message }) => `${code}: ${message}`)} />
      <Notices
        title="Violations that were allowed"
        tone="warn"
        items={result.allowances.map(({ path, by, reason }) => `${path}, by ${by}: ${reason}`)}
      />
      <Notices
        title="Left out of the result, to fit"
        tone="warn"
        items={Object.entries(result.omitted).map(([list, count]) => `${count} more of ${list}`)}
      />
      <ClaimedAndObserved result={result} />
      {(report || findings.length + limitations.length > 0) && (
        <Section title="The worker's report">
          <Findings {...result} />
        </Section>
      )}
      <Section title="Changes">
        <DiffOf path={`/runs/${result.runId}/diff`} />
      </Section>
      <Section title="Checks">
        {commands.length > 0 ? <Checks commands={commands} /> : <p class="muted">No check ran.</p>}
      </Section>
      {red && (
        <Section title={`Checks without the new code: RED is ${red.proved ? 'proved' : 'not proved'}`}>
          <Checks commands={red.commands} opensFailures={false} />
        </Section>
      )}
    </>
  );
}

function Notices({ title, tone, items }: { title: string; tone: Tone; items: string[] }) {
  if (items.length === 0) return null;

  return (
    <div class={`notice ${tone}`}>
      <strong>{title}</strong>
      <Bullets items={items} />
    </div>
  );
}

function Log({ runId }: { runId: string }) {
  return (
    <Loaded from={useData<RunLog>(`/runs/${runId}/log`, { isLive: false })}>
      {({ lines, totalLines }) => (
        <>
          <pre class="output">{lines.map(({ text }) => text).join('\n')}</pre>
          <p class="muted">{`${lines.length} of ${totalLines} lines`}</p>
        </>
      )}
    </Loaded>
  );
}
