import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';

/** With every function compiled, not only the outermost. The flag is part of what V8 checks, so it is put back first. */
export function bytecodeOf(source, filename) {
  setFlagsFromString('--no-lazy');
  const script = new Script(source, { filename });
  setFlagsFromString('--lazy');
  return script.createCachedData();
}
