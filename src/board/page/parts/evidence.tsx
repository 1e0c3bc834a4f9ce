import type { ComponentChildren } from 'preact';
import { holdOn, passedWithKnownFailures } from '../../../evidence/describe-proof.ts';
import type { Result } from '../../../evidence/result.ts';
import { escapeHidden } from '../../../system/escapes.ts';
import { plural } from '../../../system/text.ts';
import type { Verification } from '../../../tasks/verify-hashes.ts';
import { dotted, formatDuration } from '../format.ts';
import { Badge, Bullets, Collapsible } from './basics.tsx';

export function ClaimedAndObserved({ result, ifDeliverable }: { result: Result; ifDeliverable: string }) {
  const { claimed, workerError, modifiedFiles, omitted } = result;
  const hasOwnSummary = result.summary !== '' && result.summary !== workerError?.message;
  const summary = hasOwnSummary ? <p class="prose">{result.summary}</p> : <Nothing text="No summary" />;
  const passed = holdOn(result) === null ? ifDeliverable : 'Held.';
  const verdict = workerError?.message ?? (result.deliverable ? passed : 'Not deliverable.');
  // A shortened list cannot show that a file is missing from it.
  const isWhole = Object.keys(omitted).length === 0;
  const row = (label: string, claim: ComponentChildren, observation: ComponentChildren) => (
    <tr>
      <th scope="row">{label}</th>
      <td>{claim}</td>
      <td>{observation}</td>
    </tr>
  );

  return (
    <table class="compare">
      <thead>
        <tr>
          <td />
          <th scope="col">
            Claimed <span class="muted">by the worker</span>
          </th>
          <th scope="col">
            Observed <span class="muted">by agentctl</span>
          </th>
        </tr>
      </thead>
      <tbody>
        {row('Outcome', summary, <p class="prose">{verdict}</p>)}
        {row(
          'Files',
          <Files files={claimed.modifiedFiles} others={isWhole ? modifiedFiles : null} flag="not seen" />,
          <Files files={modifiedFiles} others={isWhole ? claimed.modifiedFiles : null} flag="not claimed" />,
        )}
        {row('Commands', <Commands commands={claimed.commands} />, <Commands commands={result.commands} />)}
        {row('Tests', <Tests tests={claimed.tests} />, <Tests tests={result.tests} />)}
      </tbody>
    </table>
  );
}

export function Checks({ commands, opensFailures = true }: { commands: Result['commands']; opensFailures?: boolean }) {
  const panels = commands.map((check, index) => {
    const { command, cwd, failure, durationMs, outputTail } = check;
    const ending = passedWithKnownFailures(check) ? 'with known failures' : failure;
    const details = dotted(cwd !== '.' && cwd !== '' && `in ${cwd}`, ending, formatDuration(durationMs));
    const summary = (
      <>
        <Badge word={failure === null ? 'passed' : 'failed'} /> <code>{command}</code>{' '}
        <span class="muted">{details}</span>
      </>
    );
    return (
      <Collapsible key={index} startsOpen={opensFailures && failure !== null} summary={summary}>
        <pre class="output">{outputTail || 'There is no output to show.'}</pre>
      </Collapsible>
    );
  });
  return <div class="panels">{panels}</div>;
}

export function Findings({ report, findings, limitations }: Pick<Result, 'report' | 'findings' | 'limitations'>) {
  return (
    <div class="card">
      {report && <p class="prose">{report}</p>}
      {findings.map(({ severity, message, file, line }, index) => (
        <p key={index} class="prose">
          <Badge word={severity} /> {file && <code>{line === undefined ? file : `${file}:${line}`}</code>} {message}
        </p>
      ))}
      {limitations.length > 0 && <Bullets items={limitations.map((text) => `Limitation: ${text}`)} />}
    </div>
  );
}

export function Hashes({ files, notes }: Verification) {
  return (
    <div class="card">
      {files.map(({ kind, state, expected, path }) => (
        <p key={kind} class="hash" title={path}>
          <Badge word={state} /> <span>{kind}</span> <code class="muted">{expected}</code>
        </p>
      ))}
      {notes.length > 0 && <p class="muted">{notes.join(' ')}</p>}
    </div>
  );
}

function Files({ files, others, flag }: { files: string[]; others: string[] | null; flag: string }) {
  const items = files.map((file) => (
    <li key={file}>
      <code>{escapeHidden(file)}</code> {others?.includes(file) === false && <Badge word={flag} tone="warn" />}
    </li>
  ));
  return items.length === 0 ? <Nothing /> : <ul class="files">{items}</ul>;
}

/** Only an observed command has a `failure`. It can pass with known failures, or fail behind exit 0. */
function Commands({ commands }: { commands: { command: string; exitCode: number | null; failure?: string | null }[] }) {
  const items = commands.map(({ command, exitCode, failure }, index) => (
    <li key={index}>
      <code>{command}</code>{' '}
      <Badge
        word={exitCode === null ? 'no exit code' : `exit ${exitCode}`}
        tone={(failure === undefined ? exitCode === 0 : failure === null) ? 'good' : 'bad'}
      />
    </li>
  ));
  return items.length === 0 ? <Nothing /> : <ul>{items}</ul>;
}

function Tests({ tests }: Pick<Result, 'tests'>) {
  if (tests === null) return <Nothing text="No count" />;

  const failed = tests.failures + tests.errors;
  return (
    <p>
      {dotted(plural(tests.run, 'test'), tests.skipped > 0 && `${tests.skipped} skipped`)}{' '}
      <Badge word={failed > 0 ? `${failed} failed` : 'none failed'} tone={failed > 0 ? 'bad' : 'good'} />
    </p>
  );
}

function Nothing({ text = 'None' }: { text?: string }) {
  return <span class="muted">{text}</span>;
}
