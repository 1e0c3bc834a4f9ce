import { useLayoutEffect, useRef } from 'preact/hooks';
import type { RunSummary } from '../../../runs/status.ts';
import { dotted } from '../format.ts';
import { feeds } from '../live.ts';
import { useStore } from '../store.ts';

export function LatestActivity({ run }: { run: RunSummary }) {
  const latest = useStore(feeds)[run.runId]?.at(-1);
  return run.finishedAt === null ? <p class="latest">{dotted(run.stage, latest?.text)}</p> : null;
}

/** It follows the newest line, unless the reader has scrolled away from it. */
export function ActivityFeed({ runId }: { runId: string }) {
  const lines = useStore(feeds)[runId] ?? [];
  const box = useRef<HTMLDivElement>(null);
  const isFollowing = useRef(true);

  useLayoutEffect(() => {
    if (isFollowing.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [lines]);

  return (
    <div
      ref={box}
      class="output"
      role="log"
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        isFollowing.current = scrollHeight - scrollTop - clientHeight < 24;
      }}
    >
      {lines.length === 0 && <span class="muted">Nothing yet.</span>}
      {lines.map(({ at, text }, index) => (
        <div key={index}>
          <span class="muted">{new Date(at).toLocaleTimeString()}</span> {text}
        </div>
      ))}
    </div>
  );
}
