import type { Notification, Transport } from '../channel.ts';
import { cutTo } from '../cut.ts';
import { post } from '../http.ts';

/** ntfy turns a body of 4,096 bytes or more into an attachment. */
const MESSAGE_BYTES = 4000;

const TAGS: Record<Notification['status'], string> = {
  done: 'white_check_mark',
  blocked: 'warning',
  stopped: 'stop_sign',
};

export function ntfy(url: string): Transport {
  return {
    secrets: [url],
    send({ status, title, message }, attempt) {
      const headers = {
        'content-type': 'text/plain; charset=utf-8',
        title: headerValue(title),
        tags: TAGS[status],
        markdown: 'yes',
      };
      return post({ url, headers, body: cutTo(MESSAGE_BYTES, message) }, attempt);
    },
  };
}

/** A header holds ASCII only. ntfy decodes RFC 2047, so text that looks encoded is encoded as well. */
function headerValue(text: string): string {
  const isPlain = /^[ -~]*$/.test(text) && !text.includes('=?');
  return isPlain ? text : `=?UTF-8?B?${Buffer.from(text).toString('base64')}?=`;
}
