import { expect, test } from 'vitest';
import { assembleLog, LogWriter } from '../../src/evidence/log.ts';
import { sandbox } from '../support/sandbox.js';

const LIMITS = { partBytes: 4, headParts: 2, tailParts: 2 };

test.each([
  ['abcdefghijklmnop', 'abcdefghijklmnop'],
  ['abcdefghijklmnopqrstuvwxyz', 'abcdefgh\n[agentctl] log truncated: 12 bytes omitted here\nuvwxyz'],
])('the log %s is kept as %j, even if its writer is never closed', (text, expected) => {
  const box = sandbox({ git: false });
  const writer = new LogWriter(box.path('parts'), LIMITS);
  for (const piece of text.match(/.{1,5}/g)) writer.write(piece);

  assembleLog(box.path('parts'), box.path('out.log'), LIMITS);

  expect(box.read('out.log')).toBe(expected);
  writer.close();
});
