import { createHash, timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { refusal } from '../system/errors.ts';

export interface Access {
  token: string;
  port: number;
}

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // The browser then refuses to turn any string into markup.
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
];

const HEADERS = {
  'Content-Security-Policy': POLICY.join('; '),
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cache-Control': 'no-store',
};

export const protectiveHeaders: MiddlewareHandler = async (context, next) => {
  await next();
  for (const [name, value] of Object.entries(HEADERS)) context.res.headers.set(name, value);
};

/** The Host check stops a name that was rebound to loopback, and the Origin check another site's page. */
export function admitOnly({ token, port }: Access): MiddlewareHandler {
  const hosts = ['127.0.0.1', 'localhost'].map((name) => new URL(`http://${name}:${port}`).host);
  const hint = 'Open the whole URL that `agentctl ui` printed. Each start has a new one.';

  return async (context, next) => {
    const { req: request } = context;
    const host = request.header('Host')?.toLowerCase() ?? '';
    const origin = request.header('Origin');
    const given = request.header('Authorization')?.replace(/^Bearer /, '') ?? request.query('token') ?? '';

    if (!hosts.includes(host))
      return context.json(
        { error: refusal('HOST_REFUSED', `The board answers only as ${hosts.join(' or ')}.`, hint) },
        403,
      );
    if (origin !== undefined && origin !== `http://${host}`)
      return context.json({ error: refusal('ORIGIN_REFUSED', 'The board answers only its own page.', hint) }, 403);
    if (!timingSafeEqual(digestOf(given), digestOf(token)))
      return context.json({ error: refusal('TOKEN_REFUSED', 'The token is missing or wrong.', hint) }, 401);
    return next();
  };
}

/** Digests have one length, which the comparison needs. */
function digestOf(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}
