import { timestamp } from '../../system/clock.ts';
import { insert, required, select, selectValues } from '../database.ts';

/** In snake case, because webhooks and `pipeline events` publish it as it is. */
export interface PipelineEvent {
  id: number;
  event_type: string;
  /** Null for an event about the whole system. */
  project_id: string | null;
  timestamp: string;
  project_title: string | null;
  plan_title: string | null;
  task_title: string | null;
  [field: string]: unknown;
}

/** An empty list selects everything. An event about the whole system matches every project. */
export interface EventSelection {
  types: string[];
  projectIds: string[];
}

/** The payload holds the rest of the event. */
type Row = Pick<PipelineEvent, 'id' | 'event_type' | 'project_id' | 'timestamp'> & { payload: PipelineEvent };

const EVENTS =
  'SELECT id, type AS event_type, projectId AS project_id, createdAt AS timestamp, payload FROM planEvents';
const eventFrom = ({ payload, ...columns }: Row): PipelineEvent => ({ ...columns, ...payload });

const IS_SELECTED = `id > ?1
  AND (?2 = '[]' OR type IN (SELECT value FROM json_each(?2)))
  AND (?3 = '[]' OR projectId IS NULL OR projectId IN (SELECT value FROM json_each(?3)))`;

function parametersOf({ types, projectIds }: EventSelection, after: number) {
  return [after, JSON.stringify(types), JSON.stringify(projectIds)];
}

export function insertEvent(type: string, projectId: string | null, payload: object): void {
  insert('planEvents', { type, projectId, payload, createdAt: timestamp() });
}

export function eventsAfter({ after = 0, type }: { after?: number; type?: string }): PipelineEvent[] {
  return selectedEvents({ types: type === undefined ? [] : [type], projectIds: [] }, after);
}

export function selectedEvents(selection: EventSelection, after: number, limit = -1): PipelineEvent[] {
  const sql = `${EVENTS} WHERE ${IS_SELECTED} ORDER BY id LIMIT ?4`;
  return select<Row>(sql, ...parametersOf(selection, after), limit).map(eventFrom);
}

export function countSelectedEvents(selection: EventSelection, after: number): number {
  const sql = `SELECT count(*) FROM planEvents WHERE ${IS_SELECTED}`;
  return selectValues<number>(sql, ...parametersOf(selection, after))[0] ?? 0;
}

export function getEvent(id: number): PipelineEvent {
  return eventFrom(required(select<Row>(`${EVENTS} WHERE id = ?`, id)[0], `event ${id}`));
}

export const lastEventId = (): number => selectValues<number | null>('SELECT max(id) FROM planEvents')[0] ?? 0;
