import type { Obstacle } from '../../../tasks/obstacles.ts';
import { Section } from './basics.tsx';

const WORDING: Record<Obstacle['kind'], { title: string; advice?: string }> = {
  unverified: { title: 'The seal is broken, so this work cannot be accepted' },
  undone: { title: 'This work has been undone', advice: 'Retry the task, or close it.' },
  stale: { title: 'This result is out of date', advice: 'The files must be checked again before you can accept them.' },
  unchecked: {
    title: 'This work has no checks',
    advice: "Press Run checks to judge it by the project's own tests, or Close task to end it unchecked.",
  },
  refused: { title: 'This work cannot be accepted now' },
};

export function ObstacleNotice({ obstacle }: { obstacle: Obstacle | null }) {
  if (obstacle === null) return null;

  const { kind, message, next } = obstacle;
  const { title, advice = kind === 'refused' ? next : undefined } = WORDING[kind];
  return (
    <div class={`notice ${kind === 'unverified' ? 'bad' : 'warn'}`}>
      <strong>{title}</strong>
      <p class="prose">{message}</p>
      {advice && <p>{advice}</p>}
    </div>
  );
}

export function Question({ text }: { text: string | null }) {
  if (text === null) return null;
  return (
    <Section title="The worker asks">
      <p class="card prose">{text}</p>
    </Section>
  );
}
