import type { ComponentChildren, ComponentType } from 'preact';
import { useState } from 'preact/hooks';
import type { WithAlteredFlag } from '../../../flows/overview/seals.ts';
import type { RunSummary } from '../../../runs/status.ts';
import { plural } from '../../../system/text.ts';
import type { ErrorJson } from '../../views.ts';
import { type Fetched, useData } from '../live.ts';

interface Parent {
  children?: ComponentChildren;
}

/** The clean-up of old tasks removes these on purpose. */
const NO_LONGER_KEPT: Record<string, string> = {
  LOG_COLLECTED: 'The log is no longer kept.',
  SNAPSHOT_MISSING: "The files as the run left them are not kept. Each attempt's own changes are under Attempts.",
};

export function Loaded<Data>({ from, children }: { from: Fetched<Data>; children(data: Data): ComponentChildren }) {
  if (from.problem !== undefined) {
    const note = NO_LONGER_KEPT[from.problem.code];
    return note === undefined ? <ErrorNotice problem={from.problem} /> : <p class="muted">{note}</p>;
  }
  return from.data === undefined ? <p class="muted loading">Loading…</p> : children(from.data);
}

/** Fetches `path`, keeps it up to date, and shows it with `View`. */
export function Live<Data extends object>({ path, view: View }: { path: string; view: ComponentType<Data> }) {
  return <Loaded from={useData<Data>(path)}>{(data) => <View {...data} />}</Loaded>;
}

export function ErrorNotice({ problem: { code, message, hint } }: { problem: ErrorJson }) {
  return (
    <div class="notice bad" role="alert">
      <p class="prose">
        <code>{code}</code> {message}
      </p>
      <p>{hint}</p>
    </div>
  );
}

type HeadingProps = Parent & { title: string; badge?: ComponentChildren; about?: ComponentChildren };

export function Heading({ title, badge, about, children }: HeadingProps) {
  return (
    <div class="heading">
      <div>
        <div class="titled">
          <h1>{title}</h1>
          {badge}
        </div>
        {about && <p class="muted">{about}</p>}
      </div>
      {children}
    </div>
  );
}

export function Section({ title, children }: Parent & { title: string }) {
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

export function Empty({ title, command, children }: Parent & { title: string; command?: string }) {
  return (
    <div class="empty">
      <h2>{title}</h2>
      <p class="muted">{children}</p>
      {command && <code class="command">{command}</code>}
    </div>
  );
}

export function NextCommand({ command }: { command: string | null }) {
  if (command === null) return null;
  return (
    <p class="next muted">
      In a terminal{' '}
      {command.split(/(, (?:commit, )?then )/).map((part, index) =>
        index % 2 === 1 ? (
          part
        ) : (
          <code key={part} class="command">
            {part}
          </code>
        ),
      )}
    </p>
  );
}

type CollapsibleProps = Parent & { summary: ComponentChildren; startsOpen?: boolean };

/** Its content is neither drawn nor fetched until it is opened. */
export function Collapsible({ summary, startsOpen = false, children }: CollapsibleProps) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && children}
    </details>
  );
}

export function Bullets({ items }: { items: string[] }) {
  return (
    <ul class="bullets">
      {items.map((item) => (
        <li key={item}>{item}</li>
      ))}
    </ul>
  );
}

/** A coloured box with a text. With no text it is left out. `kind` holds its further classes. */
export function Notice({ kind, text }: { kind: string; text: string | null }) {
  return text ? <p class={`notice ${kind}`}>{text}</p> : null;
}

/** A coloured box with a list. With no items it is left out. */
export function Notices({ title, tone, items }: { title: string; tone: Tone; items: string[] }) {
  if (items.length === 0) return null;

  return (
    <div class={`notice ${tone}`}>
      <strong>{title}</strong>
      <Bullets items={items} />
    </div>
  );
}

/** Each option is `[value]` or `[value, text]`. */
type SelectProps = { label: string; value: string; options: string[][]; onChoose(value: string): void };

export function Select({ label, value, options, onChoose }: SelectProps) {
  return (
    <label class="field">
      <span>{label}</span>
      <select value={value} onChange={(event) => onChoose(event.currentTarget.value)}>
        {options.map(([option, text = option]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

export function sendOnCtrlEnter(event: KeyboardEvent & { currentTarget: HTMLFormElement }): void {
  if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
  // In a field of one line, Enter would send the form a second time.
  event.preventDefault();
  event.currentTarget.requestSubmit();
}

type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'plain';

const WORDS_BY_TONE: [Tone, string][] = [
  ['good', 'SUCCESS merged delivered accepted completed done passed proved intact confirmed'],
  ['bad', 'FAILED TIMEOUT ERROR failed error halted altered missing unreadable unconfirmed critical high conflict'],
  ['bad', 'merge_conflict merge_incomplete qa_failed unverified findings'],
  ['warn', 'review_passed escalated paused takeover limit interrupted partial medium approval escalation question'],
  ['warn', 'race stale undone unchecked held obstacle qa stranded draft landing pull-request notification'],
  ['warn', 'scheduler budget capacity'],
  ['busy', 'RUNNING running executing re_executing qa_refining qa_testing reviewing merging in_progress'],
];
const TONES = new Map(WORDS_BY_TONE.flatMap(([tone, words]) => words.split(' ').map((word) => [word, tone])));

export const toneOf = (word: string): Tone => TONES.get(word) ?? 'plain';

/** States keep the names that the command line gives them. The word carries the meaning, and the colour repeats it. */
export function Badge({ word, tone = toneOf(word) }: { word: string; tone?: Tone | undefined }) {
  return <span class={`badge ${tone}`}>{word}</span>;
}

export function RunBadge({ run }: { run: WithAlteredFlag<RunSummary> }) {
  const { status, errorCode, deliverable, isAltered } = run;
  if (isAltered) return <Badge word="result altered" tone="bad" />;
  if (run.findingsToFix > 0) return <Badge word={`${plural(run.findingsToFix, 'finding')} to fix`} tone="bad" />;
  if (run.held) return <Badge word="HELD" tone="warn" />;
  if (run.mayBeDoneAlready) return <Badge word="NO_CHANGE · may be done already" tone="warn" />;

  const tone = errorCode === 'NEEDS_INPUT' || (errorCode !== null && deliverable) ? 'warn' : toneOf(status);
  return <Badge word={errorCode === null ? status : `${status} · ${errorCode}`} tone={tone} />;
}
