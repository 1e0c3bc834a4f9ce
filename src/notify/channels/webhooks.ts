import { post, postJson } from '../http.ts';
import { cutToBytes, type Notification, type SendFailure, type SendOptions } from '../notification.ts';

/** One try at a channel that needs nothing but its address. */
type Sender = (url: string, notification: Notification, options: SendOptions) => Promise<SendFailure | null>;

export const webhook: Sender = postJson;

/** Escaping can make a message five times as long, and Slack drops what is past 40,000 characters. */
const SLACK_MESSAGE_BYTES = 3500;

export const slack: Sender = (url, { title, message }, options) => {
  const text = escapeForSlack(`*${title}*\n${cutToBytes(SLACK_MESSAGE_BYTES, message)}`);
  return postJson(url, { text, unfurl_links: false, unfurl_media: false }, options);
};

/** In Slack, mentions and disguised links need angle brackets. Services that copy its format also act on a bare `@channel`. */
function escapeForSlack(text: string): string {
  return text
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replace(/@(?=(?:channel|here|everyone|all)\b)/gi, '@\u200B');
}

/** ntfy turns a body of 4,096 bytes or more into an attachment. */
const NTFY_MESSAGE_BYTES = 4000;

const NTFY_TAGS = { done: 'white_check_mark', blocked: 'warning', stopped: 'stop_sign' };

export const ntfy: Sender = (url, { status, title, message }, options) => {
  const shown = { title: headerValue(title), tags: NTFY_TAGS[status], markdown: 'yes' };
  const headers = { 'content-type': 'text/plain; charset=utf-8', ...shown };
  return post({ url, headers, body: cutToBytes(NTFY_MESSAGE_BYTES, message) }, options);
};

/** A header holds ASCII only. ntfy decodes RFC 2047, so text that looks encoded is encoded as well. */
function headerValue(text: string): string {
  const isPlain = /^[ -~]*$/.test(text) && !text.includes('=?');
  return isPlain ? text : `=?UTF-8?B?${Buffer.from(text).toString('base64')}?=`;
}
