import { followEvents, readEvents } from '../../flows/pipeline/outbox/feed.ts';
import {
  listWebhooks,
  registerWebhook,
  unregisterWebhook,
  webhookHealth,
} from '../../flows/pipeline/outbox/webhooks.ts';
import { projectAt } from '../../flows/pipeline/projects.ts';
import { EXIT, type ExitCode } from '../../system/errors.ts';
import type { CommonInput } from '../define.ts';
import { present, print, printJson, tell } from '../output.ts';
import { untilInterrupted } from '../signals.ts';
import { eventLine, healthView, registeredView, webhooksView } from '../views/pipeline-events.ts';

interface Input extends CommonInput {
  follow?: boolean;
  cursor?: number;
  type?: string[];
  limit?: number;
  allProjects?: boolean;
  url?: string;
  project?: string[];
  secret?: string;
  webhook?: string;
}

export async function events({ follow, cursor, type, limit, allProjects = false, json }: Input): Promise<ExitCode> {
  const query = { projectId: allProjects ? undefined : projectAt(process.cwd()).id, types: type, cursor, limit };

  if (follow) {
    await untilInterrupted(async (interruption) => {
      const readerGone = new AbortController();
      process.stdout.once('error', () => readerGone.abort());

      for await (const event of followEvents(query, AbortSignal.any([interruption, readerGone.signal])))
        present(json, event, () => eventLine(event, allProjects));
    });
    return EXIT.ok;
  }

  const page = readEvents(query);
  if (json) printJson(page);
  else if (page.events.length === 0) tell('No events.');
  else print(page.events.map((event) => eventLine(event, allProjects)).join('\n'));

  if (page.has_more && !json) tell(`There are more. Go on with: --cursor ${page.next_cursor}`);
  return EXIT.ok;
}

export function addWebhook({ url = '', type, project, secret, json }: Input): ExitCode {
  const chosen = secret ?? (process.env.AGENTCTL_WEBHOOK_SECRET || undefined);
  const hook = registerWebhook({ url, types: type, projects: project, secret: chosen });

  present(json, hook, () => registeredView(hook, chosen === undefined));
  return EXIT.ok;
}

export function removeWebhook({ webhook = '', json }: Input): ExitCode {
  present(json, unregisterWebhook(webhook), ({ webhook_id, url }) => `Removed webhook ${webhook_id} (${url}).`);
  return EXIT.ok;
}

export function showWebhooks({ json }: Input): ExitCode {
  present(json, listWebhooks(), webhooksView);
  return EXIT.ok;
}

export function showHealth({ json }: Input): ExitCode {
  present(json, webhookHealth(), healthView);
  return EXIT.ok;
}
