import { select, transaction } from './database.ts';
import { recordEvent } from './events.ts';
import { ensureProject, type Project } from './projects.ts';

interface NotificationRecord {
  status: string;
  title: string;
  /** The channels that accepted it. If `failures` is empty too, no channel was configured. */
  delivered: string[];
  failures: { channel: string; error: string }[];
}

type EventColumns = { id: number; projectKey: string; projectRoot: string; createdAt: string };

export function recordNotification(project: Project, record: NotificationRecord): void {
  const hasFailed = record.delivered.length === 0 || record.failures.length > 0;

  transaction(() => {
    ensureProject(project);
    recordEvent(hasFailed ? 'notify:failed' : 'notify:delivered', { projectKey: project.key, taskRef: null }, record);
  });
}

/** The failures since each project's last delivery, oldest first. Without a key, those of every project. */
export function failedNotifications(projectKey?: string): (EventColumns & NotificationRecord)[] {
  const rows = select<EventColumns & { payload: NotificationRecord }>(
    `SELECT id, projectKey, root AS projectRoot, failed.createdAt, payload
     FROM events AS failed JOIN projects ON key = projectKey
     WHERE taskRef IS NULL AND type = 'notify:failed' AND projectKey = coalesce(?, projectKey) AND NOT EXISTS (
       SELECT 1 FROM events AS later
       WHERE later.taskRef IS NULL AND later.type = 'notify:delivered'
         AND later.projectKey = failed.projectKey AND later.id > failed.id
     )
     ORDER BY id`,
    projectKey ?? null,
  );
  return rows.map(({ payload, ...row }) => ({ ...row, ...payload }));
}
