import type { ChannelSettings } from '../config/notify.ts';
import { command } from './channels/command.ts';
import { findSendKey, serverChan } from './channels/serverchan.ts';
import { ntfy, slack, webhook } from './channels/webhooks.ts';
import type { Channel, Transport, UnusableChannel } from './notification.ts';

const DEFAULT_TIMEOUT_SECONDS = 10;

/** The configured channels, and ServerChan if there is a key for it. Sends nothing. */
export function channelsOf(configured: readonly ChannelSettings[]): Channel[] {
  const key = findSendKey();
  const isImplied = key !== null && !configured.some(({ kind }) => kind === 'serverchan');
  const all: readonly ChannelSettings[] = isImplied ? [...configured, { kind: 'serverchan' }] : configured;

  const transportOf = (settings: ChannelSettings): Transport | UnusableChannel => {
    if (settings.kind === 'serverchan') return serverChan(settings.url, key);
    if (settings.kind === 'command') return command(settings.command);
    const send = { webhook, slack, ntfy }[settings.kind];
    return { secrets: [settings.url], send: (notification, options) => send(settings.url, notification, options) };
  };

  return all.map((settings) => {
    const alike = all.filter(({ kind }) => kind === settings.kind);
    return {
      ...transportOf(settings),
      label: alike.length === 1 ? settings.kind : `${settings.kind} ${alike.indexOf(settings) + 1}`,
      timeoutSeconds: settings.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS,
    };
  });
}
