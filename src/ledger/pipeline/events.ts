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

/** An empty list selects all. An event that concerns no one project concerns each. */
export interface Selection {
  types: string[];
  projectIds: string[];
}

interface Row {
  id: number;
  type: string;
  projectId: string | null;
  payload: string;
  createdAt: string;
}

const IS_SELECTED = `id > ?1
  AND (?2 = '[]' OR type IN (SELECT value FROM json_each(?2)))
  AND (?3 = '[]' OR projectId IS NULL OR projectId IN (SELECT value FROM json_each(?3)))`;

export function insertEvent(type: string, projectId: string | null, payload: object): void {
  insert('planEvents', { type, projectId, payload: JSON.stringify(payload), createdAt: timestamp() });
}

export function eventsAfter({ after = 0, limit = -1, projectId, type }: EventFilter): PipelineEvent[] {
  const rows = select<Row>(
    'SELECT * FROM planEvents WHERE id > ?1 AND (?2 IS NULL OR projectId = ?2) AND (?3 IS NULL OR type = ?3) ORDER BY id LIMIT ?4',
    ...[after, projectId ?? null, type ?? null, limit],
  );
  return rows.map(eventFrom);
}

export function selectedEvents({ types, projectIds }: Selection, after: number, limit = -1): PipelineEvent[] {
  const parameters = [after, JSON.stringify(types), JSON.stringify(projectIds), limit];
  return select<Row>(`SELECT * FROM planEvents WHERE ${IS_SELECTED} ORDER BY id LIMIT ?4`, ...parameters).map(
    eventFrom,
  );
}

export function countSelectedEvents({ types, projectIds }: Selection, after: number): number {
  const parameters = [after, JSON.stringify(types), JSON.stringify(projectIds)];
  return (
    select<{ count: number }>(`SELECT count(*) AS count FROM planEvents WHERE ${IS_SELECTED}`, ...parameters)[0]
      ?.count ?? 0
  );
}

export function getEvent(id: number): PipelineEvent {
  const [row] = select<Row>('SELECT * FROM planEvents WHERE id = ?', id);
  if (row === undefined) throw new Error(`event ${id} is not in the ledger`);
  return eventFrom(row);
}

export function lastEventId(): number {
  return select<{ last: number | null }>('SELECT max(id) AS last FROM planEvents')[0]?.last ?? 0;
}

function eventFrom({ id, type, projectId, createdAt, payload }: Row): PipelineEvent {
  return { id, event_type: type, project_id: projectId, timestamp: createdAt, ...JSON.parse(payload) };
}
