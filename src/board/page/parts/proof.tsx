import { type Hold, holdOn, proofSentence, waysToRelease } from '../../../evidence/describe-proof.ts';
import { isHoldCode } from '../../../evidence/status.ts';
import type { Warning } from '../../../system/errors.ts';
import { escapeHidden } from '../../../system/escapes.ts';
import type { JudgedRun } from '../../views.ts';
import { Badge, Bullets, Notices, Section } from './basics.tsx';
import { DiffOf } from './diff.tsx';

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

/** A run's warnings and any `more`, less those that `ProofOf` shows as a hold. */
export function WarningsOf({ result, more = [] }: { result: JudgedRun; more?: Warning[] }) {
  const isHeld = holdOn(result) !== null;
  const lines = [...result.warnings, ...more]
    .filter(({ code }) => !(isHeld && isHoldCode(code)))
    .map(({ code, message }) => `${code}: ${message}`);
  return <Notices title="Warnings" tone="warn" items={[...new Set(lines)]} />;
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
