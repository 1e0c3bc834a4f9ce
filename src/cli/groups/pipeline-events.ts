import { type CliCommand, define, loaderOf, positiveInteger, repeatable, wholeNumber } from '../define.ts';

const load = loaderOf(() => import('../commands/pipeline-events.ts'));

export function addEventCommands(pipeline: CliCommand): void {
  define(pipeline, 'events', load('events'))
    .description("Print the project's events, oldest first")
    .examples('pipeline events --follow', 'pipeline events --type merge:completed --cursor 120 --json')
    .option('--follow', 'go on printing them as they happen, until Ctrl-C')
    .option('--cursor <n>', 'only those after this id', wholeNumber)
    .option('--type <type>', 'only those of this type; repeatable', repeatable)
    .option('--limit <n>', 'stop after this many', positiveInteger)
    .option('--all-projects', 'those of every project');

  addWebhookCommands(pipeline);

  pipeline.command('courier', { hidden: true }).action(async () => {
    await (await import('../../flows/pipeline/outbox/webhook-sender.ts')).runWebhookSender();
  });
}

function addWebhookCommands(pipeline: CliCommand): void {
  const webhook = pipeline
    .command('webhook')
    .description('Have events posted to a URL, signed and in order')
    .examples('pipeline webhook add https://example.com/hook');

  define(webhook, 'add <url>', load('addWebhook'))
    .description('Register a URL for the events from now on, or update it, and print its secret')
    .examples('pipeline webhook add https://example.com/hook --type review:ready --project shop')
    .option('--type <type>', 'only events of this type; repeatable', repeatable)
    .option('--project <project>', 'only events of this project, by name or id; repeatable', repeatable)
    .option('--secret <text>', 'the key of the signature (default: $AGENTCTL_WEBHOOK_SECRET, else generated)');

  define(webhook, 'list', load('showWebhooks')).description('List the webhooks').examples('pipeline webhook list');
  define(webhook, 'remove <webhook>', load('removeWebhook'))
    .description('Remove a webhook, by its id or its URL')
    .examples('pipeline webhook remove https://example.com/hook');
  define(webhook, 'health', load('showHealth'))
    .description("Show each webhook's failures and undelivered events")
    .examples('pipeline webhook health');
}
