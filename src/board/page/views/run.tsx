import type { ComponentChildren } from 'preact';
import type { Result } from '../../../evidence/result.ts';
import type { RunLog } from '../../../runs/log-and-diff.ts';
import { escapeHidden } from '../../../system/escapes.ts';
import type { RunView } from '../../views.ts';
import { dotted, durationOf, formatCost, formatMoment, formatTokens } from '../format.ts';
import { useData } from '../live.ts';
import { ActionButtons } from '../parts/actions.tsx';
import { ActivityFeed } from '../parts/activity.tsx';
import { Badge, Collapsible, ErrorNotice, Heading, Loaded, Notices, RunBadge, Section } from '../parts/basics.tsx';
import { useDiffToReview } from '../parts/diff.tsx';
import { Checks, ClaimedAndObserved, Findings, Hashes } from '../parts/evidence.tsx';
import { ObstacleNotice } from '../parts/obstacle.tsx';
import { ProofOf, WarningsOf } from '../parts/proof.tsx';

export function RunPage(view: RunView) {
  const { run, project, planTaskId, result, problem, verification, obstacle, isAcceptedOnTask, offers } = view;
  const { diff, awaitsDiff } = useDiffToReview(result && `/runs/${run.runId}/diff`);
  const mayAccept = isAcceptedOnTask || offers.some(({ action }) => action === 'accept');
  const passed = mayAccept ? 'Deliverable.' : 'It passed when it ended.';
  const ifDeliverable = run.findingsToFix > 0 ? 'The review found faults that must be fixed.' : passed;
  const isAltered = verification?.files.some(({ state }) => state === 'altered');
  const { total = null, costUsd = null } = run.tokenUsage ?? {};
  const badges = (
    <>
      {(problem === null || run.isAltered) && <RunBadge run={run} />}
      {verification?.ok === true && <Badge word="hashes verified" />}
      {verification?.ok === false && (
        <Badge word={isAltered ? 'hashes do not match' : 'a file is missing'} tone="bad" />
      )}
      {obstacle && obstacle.kind !== 'unverified' && obstacle.kind !== 'refused' && <Badge word={obstacle.kind} />}
    </>
  );
  const taskHref = planTaskId === null ? `#/tasks/${run.taskRef}` : `#/plan-tasks/${planTaskId}`;
  const about = (
    <>
      {project} · <a href={taskHref}>{`${run.phaseId}/${run.taskId}`}</a> ·{' '}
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
        <ActionButtons offers={offers} title={run.title} awaitsDiff={awaitsDiff} />
      </Heading>
      {isAcceptedOnTask && (
        <p class="notice">
          This run is only part of the work. To accept it,{' '}
          <a href={`#/tasks/${run.taskRef}`}>review all that the task has changed</a>.
        </p>
      )}
      {problem ? <ErrorNotice problem={problem} /> : <ObstacleNotice obstacle={obstacle} />}
      {run.finishedAt === null && (
        <Section title={`Activity: ${run.stage}`}>
          <ActivityFeed runId={run.runId} />
        </Section>
      )}
      {result && <Verdict result={result} mayAccept={mayAccept} ifDeliverable={ifDeliverable} diff={diff} />}
      {verification && (
        <Section title="Sealed files">
          <Hashes {...verification} />
          <Collapsible summary="The end of the log">
            <Log runId={run.runId} />
          </Collapsible>
        </Section>
      )}
    </>
  );
}

interface VerdictProps {
  result: Result;
  mayAccept: boolean;
  /** What to call the outcome, if the result is deliverable and not held. */
  ifDeliverable: string;
  diff: ComponentChildren;
}

function Verdict({ result, mayAccept, ifDeliverable, diff }: VerdictProps) {
  const { commands, red, report, findings, limitations, violations, allowances, omitted } = result;
  const violated = violations.map(({ path, rule }) => `${escapeHidden(path)} (${rule})`);
  const allowed = allowances.map(({ path, by, reason }) => `${path}, by ${by}: ${reason}`);
  const leftOut = Object.entries(omitted).map(([list, count]) => `${count} more of ${list}`);

  return (
    <>
      <Notices title="Violations" tone="bad" items={violated} />
      <Notices title="Claims that do not hold" tone="bad" items={result.discrepancies.map(({ message }) => message)} />
      <WarningsOf result={result} />
      <Notices title="Violations that were allowed" tone="warn" items={allowed} />
      <Notices title="Left out of the result, to fit" tone="warn" items={leftOut} />
      <ProofOf result={result} mayRelease={mayAccept} />
      <ClaimedAndObserved result={result} ifDeliverable={ifDeliverable} />
      {(report || findings.length + limitations.length > 0) && (
        <Section title="The worker's report">
          <Findings {...result} />
        </Section>
      )}
      <Section title="Changes">{diff}</Section>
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
