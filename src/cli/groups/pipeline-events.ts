import type { Command } from 'commander';
import { define, loaderOf, positiveInteger, repeatable, wholeNumber } from '../define.ts';

const load = loaderOf(() => import('../commands/pipeline-events.ts'));

export function addEventCommands(pipeline: Command): void {
  define(pipeline, {
    usage: 'events',
    summary: "Print the project's events, oldest first",
    examples: ['pipeline events --follow', 'pipeline events --type merge:completed --cursor 120 --json'],
    load: load('events'),
  })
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

function addWebhookCommands(pipeline: Command): void {
  const webhook = pipeline
    .command('webhook')
    .description('Have events posted to a URL, signed and in order')
    .addHelpText('after', '\nExample:\n  agentctl pipeline webhook add https://example.com/hook');

  define(webhook, {
    usage: 'add <url>',
    summary: 'Register a URL for the events from now on, or update it, and print its secret',
    examples: ['pipeline webhook add https://example.com/hook --type review:ready --project shop'],
    load: load('addWebhook'),
  })
    .option('--type <type>', 'only events of this type; repeatable', repeatable)
    .option('--project <project>', 'only events of this project, by name or id; repeatable', repeatable)
    .option('--secret <text>', 'the key of the signature (default: $AGENTCTL_WEBHOOK_SECRET, else generated)');

  define(webhook, {
    usage: 'list',
    summary: 'List the webhooks',
    examples: ['pipeline webhook list'],
    load: load('showWebhooks'),
  });
  define(webhook, {
    usage: 'remove <webhook>',
    summary: 'Remove a webhook, by its id or its URL',
    examples: ['pipeline webhook remove https://example.com/hook'],
    load: load('removeWebhook'),
  });
  define(webhook, {
    usage: 'health',
    summary: "Show each webhook's failures and undelivered events",
    examples: ['pipeline webhook health'],
    load: load('showHealth'),
  });
}
