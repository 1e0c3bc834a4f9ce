import { ava } from './ava.ts';
import { bun } from './bun.ts';
import { cargo } from './cargo.ts';
import { COUNTED } from './counted.ts';
import { ctest } from './ctest.ts';
import { dotnet } from './dotnet.ts';
import { dotnetPlatform } from './dotnet-platform.ts';
import { go } from './go.ts';
import { jest } from './jest.ts';
import { gradle, maven } from './jvm.ts';
import { mocha } from './mocha.ts';
import { nodeSpec } from './node-spec.ts';
import { nodeTap } from './node-tap.ts';
import { playwright } from './playwright.ts';
import { pytest } from './pytest.ts';
import type { Runner } from './runner.ts';
import { unittest } from './unittest.ts';
import { vitest } from './vitest.ts';

export const RUNNERS: Runner[] = [
  ...[nodeTap, nodeSpec, jest, vitest, mocha, ava, bun, playwright],
  ...[pytest, unittest, go, cargo, maven, gradle, dotnet, dotnetPlatform, ctest],
  ...COUNTED,
];
