import { firstBytes } from '../system/text.ts';

const MARK = '\n[cut]';

/** At most `bytes` of UTF-8, which say so if there was more. */
export function cutTo(bytes: number, text: string): string {
  return Buffer.byteLength(text) <= bytes ? text : `${firstBytes(text, bytes - MARK.length)}${MARK}`;
}
