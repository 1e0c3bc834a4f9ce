import { createRequire } from 'node:module';

/**
 * For a process that has begun to stream a flood of text. V8 would give the short-lived strings ever more room, which
 * gains nothing here. Not done from the start: with any flag set, V8 rejects Node's compile cache.
 */
export function keepHeapSmall(): void {
  const v8: typeof import('node:v8') = createRequire(import.meta.filename)('node:v8');
  v8.setFlagsFromString('--semi-space-growth-factor=1');
  v8.setFlagsFromString('--heap-growing-percent=30');
}
