import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { ErrorJson } from '../../views.ts';
import type { Fetched } from '../live.ts';
import type { Tone } from './badge.tsx';

interface Parent {
  children?: ComponentChildren;
}

export function Loaded<Data>({ from, children }: { from: Fetched<Data>; children(data: Data): ComponentChildren }) {
  if (from.problem !== undefined) return <ErrorNotice problem={from.problem} />;
  return from.data === undefined ? <p class="muted loading">Loading…</p> : children(from.data);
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
      In a terminal <code class="command">{command}</code>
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
