import path from 'node:path';
import which from 'which';

/** Where a program is, as a shell in `cwd` would find it (`.cmd` shims included). Starts nothing. */
export function findProgram(name: string, cwd = process.cwd(), env = process.env): string | undefined {
  const target = /[\\/]/.test(name) ? path.resolve(cwd, name) : name;
  return which.sync(target, { nothrow: true, path: env.PATH ?? env.Path ?? '' }) ?? undefined;
}
