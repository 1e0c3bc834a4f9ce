import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { Problem } from '../../views.ts';
import type { Loading } from '../use-data.ts';

interface Parent {
  children?: ComponentChildren;
}

export function Loaded<Data>({ from, children }: { from: Loading<Data>; children(data: Data): ComponentChildren }) {
  if (from.problem !== undefined) return <ProblemNote problem={from.problem} />;
  return from.data === undefined ? <p class="muted loading">Loading…</p> : children(from.data);
}

export function ProblemNote({ problem: { code, message, hint } }: { problem: Problem }) {
  return (
    <div class="notice bad" role="alert">
      <p class="prose">
        <code>{code}</code> {message}
      </p>
      <p>{hint}</p>
    </div>
  );
}

export function Heading({
  title,
  badge,
  about,
  children,
}: Parent & { title: string; badge?: ComponentChildren; about?: ComponentChildren }) {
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

/** Its content is neither drawn nor fetched until it is opened. */
export function Fold({
  summary,
  startsOpen = false,
  children,
}: Parent & { summary: ComponentChildren; startsOpen?: boolean }) {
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

export function Select({
  label,
  value,
  options,
  onChoose,
}: {
  label: string;
  value: string;
  options: string[][];
  onChoose(value: string): void;
}) {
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
