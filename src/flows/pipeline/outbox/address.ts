import { isWebAddress } from '../../../config/notify.ts';
import { usageError } from '../../../system/errors.ts';

const HIDDEN = '***';
const TOKEN = /^(?=.*[\dA-Z]).{16,}$/;

/** The error does not quote it, since it may hold credentials. */
export function parseAddress(text: string): string {
  if (!isWebAddress(text.trim())) {
    throw usageError(
      'USAGE',
      "The webhook's URL is not a web address.",
      'Write the whole address, starting with https:// or http://.',
    );
  }

  const address = new URL(text.trim());
  address.hash = '';
  return address.href;
}

/** A new password does not make it another endpoint. */
export function isSameEndpoint(one: string, other: string): boolean {
  const endpointOf = ({ origin, pathname, search }: URL) => origin + pathname + search;
  return endpointOf(new URL(one)) === endpointOf(new URL(other));
}

/** Without its user, its password, its query, and any part of its path that looks like a token. */
export function shownAddress(url: string): string {
  const { protocol, username, password, host, pathname, search } = new URL(url);
  const path = pathname.split('/').map((part) => (TOKEN.test(part) ? HIDDEN : part));
  return `${protocol}//${username || password ? `${HIDDEN}@` : ''}${host}${path.join('/')}${search && `?${HIDDEN}`}`;
}
