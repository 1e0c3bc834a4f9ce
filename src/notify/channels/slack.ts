import type { Transport } from '../channel.ts';
import { cutTo } from '../cut.ts';
import { postJson } from '../http.ts';

/** Before escaping, which can make it five times as long: Slack drops what is past 40,000 characters. */
const MESSAGE_BYTES = 3500;

export function slack(url: string): Transport {
  return {
    secrets: [url],
    send({ title, message }, attempt) {
      const text = defuse(`*${title}*\n${cutTo(MESSAGE_BYTES, message)}`);
      return postJson(url, { text, unfurl_links: false, unfurl_media: false }, attempt);
    },
  };
}

/** In Slack, mentions and disguised links need angle brackets. Services that copy its format obey a bare `@channel`. */
function defuse(text: string): string {
  return text
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replace(/@(?=(?:channel|here|everyone|all)\b)/gi, '@\u200B');
}
