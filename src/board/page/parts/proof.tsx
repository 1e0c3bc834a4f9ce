import { type Hold, holdOn, proofSentence, waysToRelease } from '../../../evidence/describe-proof.ts';
import type { Result } from '../../../evidence/result.ts';
import { escapeHidden } from '../../../system/escapes.ts';
import { Badge, Bullets, Notices, Section } from './basics.tsx';
import { DiffOf } from './diff.tsx';

export type JudgedRun = Pick<Result, 'runId' | 'taskType' | 'deliverable' | 'warnings' | 'proof' | 'omitted'>;

/** What a run has proved. `mayRelease` says that its work is waiting to be accepted. */
export function ProofOf({ result, mayRelease }: { result: JudgedRun; mayRelease: boolean }) {
  const { proof, runId } = result;
  const sentence = proofSentence(result);
  const hold = holdOn(result);
  if (sentence === null && hold === null) return null;

  const broken = proof?.verdict === 'failed' ? (proof.broken ?? []) : [];
  return (
    <Section title="Proof">
      <div class="proof">
        {proof && sentence && (
          <p class="prose">
            {proof.verdict !== 'off' && <Badge word={proof.verdict} />} {sentence}.
          </p>
        )}
        <Notices title="Tests that the work has broken" tone="bad" items={broken.map(escapeHidden)} />
        {hold && <HoldNotice hold={hold} mayRelease={mayRelease} />}
        {hold && hold.testFiles.length > 0 && <DiffOf key={runId} path={`/runs/${runId}/test-diff`} />}
      </div>
    </Section>
  );
}

function HoldNotice({ hold, mayRelease }: { hold: Hold; mayRelease: boolean }) {
  const { reasons, oldTests } = hold;

  return (
    <>
      <div class="notice warn">
        <strong>The checks pass, but the work is held for a look</strong>
        {reasons.map(({ code, message, signs }) => (
          <div key={message}>
            <p class="prose">
              <code>{code}</code> {message}
            </p>
            {signs.length > 0 && <Bullets items={signs.map(escapeHidden)} />}
          </div>
        ))}
      </div>
      {mayRelease && (
        <Notices
          title="To release it"
          tone="plain"
          items={waysToRelease(hold, 'press Accept, and say why in the note')}
        />
      )}
      <Notices title="Old tests that fail on the new code" tone="plain" items={oldTests.map(escapeHidden)} />
    </>
  );
}
