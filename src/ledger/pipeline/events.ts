import { timestamp } from '../../system/clock.ts';
import { insert, select } from '../database.ts';

/** As it is published, and so in snake case. */
export interface PipelineEvent {
  id: number;
  event_type: string;
  /** Null for what concerns no one project. */
  project_id: string | null;
  timestamp: string;
  project_title: string | null;
  plan_title: string | null;
  task_title: string | null;
  [field: string]: unknown;
}

export interface EventFilter {
  /** Only events with a higher id. */
  after?: number | undefined;
  limit?: number | undefined;
  projectId?: string | undefined;
  type?: string | undefined;
}

export function insertEvent(type: string, projectId: string | null, payload: object): void {
  insert('planEvents', { type, projectId, payload: JSON.stringify(payload), createdAt: timestamp() });
}

export function eventsAfter({ after = 0, limit = -1, projectId, type }: EventFilter): PipelineEvent[] {
  const rows = select<{ id: number; type: string; projectId: string | null; payload: string; createdAt: string }>(
    'SELECT * FROM planEvents WHERE id > ?1 AND (?2 IS NULL OR projectId = ?2) AND (?3 IS NULL OR type = ?3) ORDER BY id LIMIT ?4',
    ...[after, projectId ?? null, type ?? null, limit],
  );
  return rows.map((row) => ({
    id: row.id,
    event_type: row.type,
    project_id: row.projectId,
    timestamp: row.createdAt,
    ...JSON.parse(row.payload),
  }));
}

export function lastEventId(): number {
  return select<{ last: number | null }>('SELECT max(id) AS last FROM planEvents')[0]?.last ?? 0;
}
