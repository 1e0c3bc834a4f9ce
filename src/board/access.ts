import { timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { refusal } from '../system/errors.ts';
import { sha256 } from '../system/hash.ts';

export interface BoardAccess {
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

export const securityHeaders: MiddlewareHandler = async (context, next) => {
  await next();
  for (const [name, value] of Object.entries(HEADERS)) context.res.headers.set(name, value);
};

/** Requires the token. The Host check stops DNS rebinding, and the Origin check stops a request from another site's page. */
export function requireAccess({ token, port }: BoardAccess): MiddlewareHandler {
  const hosts = ['127.0.0.1', 'localhost'].map((name) => new URL(`http://${name}:${port}`).host);
  const hint = 'Open the whole URL that `agentctl ui` printed. Each start has a new one.';

  return async (context, next) => {
    const { req: request } = context;
    const host = request.header('Host')?.toLowerCase() ?? '';
    const origin = request.header('Origin');
    const given = request.header('Authorization')?.replace(/^Bearer /, '') ?? request.query('token') ?? '';
    const refuse = (status: 401 | 403, code: string, message: string) =>
      context.json({ error: refusal(code, message, hint) }, status);

    if (!hosts.includes(host)) return refuse(403, 'HOST_REFUSED', `The board answers only as ${hosts.join(' or ')}.`);
    if (origin !== undefined && origin !== `http://${host}`)
      return refuse(403, 'ORIGIN_REFUSED', 'The board answers only its own page.');
    // Hashes are compared, because `timingSafeEqual` needs two values of the same length.
    if (!timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(token))))
      return refuse(401, 'TOKEN_REFUSED', 'The token is missing or wrong.');
    return next();
  };
}
