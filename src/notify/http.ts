import querystring from 'node:querystring';
import type { SendFailure, SendOptions } from './notification.ts';

export interface PostRequest {
  url: string;
  headers: Record<string, string>;
  body: string;
  /** For a service that reports failure in the body. Without it, any 2xx status is success. */
  failureInReply?(status: number, body: string): SendFailure | null;
}

const LONGEST_REPLY_BYTES = 64 * 1024;

/** One request, with one time limit for all of it, the reply's body included. */
export async function post(request: PostRequest, { timeoutSeconds, cancel }: SendOptions): Promise<SendFailure | null> {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), timeoutSeconds * 1000);

  try {
    return await exchange(request, AbortSignal.any([limit.signal, cancel]));
  } catch (error) {
    if (limit.signal.aborted) return { cause: `no complete answer within ${timeoutSeconds} s` };
    return { cause: `the connection failed (${reasonOf(error)})` };
  } finally {
    clearTimeout(timer);
    // Closes a connection whose body was not read to its end.
    limit.abort();
  }
}

export function postJson(url: string, value: object, options: SendOptions): Promise<SendFailure | null> {
  return post({ url, headers: { 'content-type': 'application/json' }, body: JSON.stringify(value) }, options);
}

async function exchange(request: PostRequest, signal: AbortSignal): Promise<SendFailure | null> {
  const { url, headers, body, failureInReply } = request;
  // fetch refuses an address with credentials in it.
  const address = new URL(url);
  const credentials = basicCredentials(address);
  address.username = '';
  address.password = '';

  const response = await fetch(address, {
    method: 'POST',
    headers: { ...headers, 'user-agent': 'agentctl', ...(credentials && { authorization: `Basic ${credentials}` }) },
    body,
    redirect: 'manual',
    signal,
  });

  const { ok, status } = response;
  if (status >= 300 && status < 400)
    return { cause: `HTTP ${status}, a redirect, which is not followed; set the url to the final address`, status };
  if (failureInReply) return failureInReply(status, await startOfBody(response));
  return ok ? null : { cause: `HTTP ${status}`, status, said: await startOfBody(response).catch(() => '') };
}

export function basicCredentials({ username, password }: URL): string {
  if (username === '' && password === '') return '';
  return Buffer.from(querystring.unescape(`${username}:${password}`)).toString('base64');
}

async function startOfBody({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let length = 0;

  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    length += chunk.length;
    if (length >= LONGEST_REPLY_BYTES) break;
  }
  return Buffer.concat(chunks).toString();
}

/** Never the error's message, which may quote the address. */
function reasonOf(error: unknown): string {
  const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
  if (cause instanceof Error && 'code' in cause) return String(cause.code);
  return cause instanceof Error && cause.message === 'bad port' ? 'a port reserved for another protocol' : 'no reply';
}
