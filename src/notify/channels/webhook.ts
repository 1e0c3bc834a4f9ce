import type { Transport } from '../channel.ts';
import { postJson } from '../http.ts';

export function webhook(url: string): Transport {
  return { secrets: [url], send: (notification, attempt) => postJson(url, notification, attempt) };
}
