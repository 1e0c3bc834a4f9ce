import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Redactor } from '../../src/evidence/redact.ts';
import { collectSecrets } from '../../src/evidence/secrets.ts';
import { sandbox } from '../support/sandbox.js';

const SECRET = 'p@ss"word\\42+x';

function streamed(redactor, pieces) {
  let output = '';
  const stream = redactor.stream((text) => {
    output += text;
  });
  for (const piece of pieces) stream.write(piece);
  stream.end();
  return output;
}

test('however a text is cut into writes, it is redacted as it would be whole', () => {
  const redactor = new Redactor([SECRET]);
  const part = fc.oneof(
    fc.constantFrom(SECRET, '\n', '😀', ` ghp_${'a1'.repeat(18)} `),
    fc.integer({ min: 65_000, max: 66_500 }).map((length) => '.'.repeat(length)),
    fc.string(),
  );

  fc.assert(
    fc.property(fc.array(part, { maxLength: 12 }), fc.array(fc.nat(40), { maxLength: 12 }), (parts, offsets) => {
      const text = parts.join('');
      // Cuts fall just inside the parts, where a secret would be split.
      const cuts = offsets.map((offset, index) => parts.slice(0, index).join('').length + offset).sort((a, b) => a - b);
      const pieces = [0, ...cuts].map((start, index) => text.slice(start, cuts[index]));

      expect(streamed(redactor, pieces) === redactor.text(text)).toBe(true);
      expect(redactor.text(text).includes(SECRET)).toBe(false);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('a secret is found in its JSON and URL spellings, and the JSON stays valid', () => {
  const redactor = new Redactor([SECRET]);
  const line = JSON.stringify({ once: SECRET, twice: JSON.stringify([SECRET]), url: encodeURIComponent(SECRET) });

  expect(JSON.parse(redactor.text(line))).toEqual({ once: '[REDACTED]', twice: '["[REDACTED]"]', url: '[REDACTED]' });
});

test('a key with a well-known shape is redacted, and ordinary words are not', () => {
  const prose = 'task-management-system-overview-2024 and sk-learn-compatible-estimator-wrapper';

  expect(new Redactor([]).text(`\\nsk-ant-${'x9'.repeat(20)} ${prose}`)).toBe(`\\n[REDACTED] ${prose}`);
});

test('secrets are told from settings', () => {
  const box = sandbox({ git: false });
  box.write(
    '.env',
    Buffer.from(
      '\uFEFFSTRIPE=a1b2c3d4e5f6a7b8c9\r\nNODE_ENV=production\r\nexport PEM_KEY="first-line\nsecond-line"\r\n',
      'utf16le',
    ),
  );
  const variables = {
    GITHUB_TOKEN: 'token-value',
    DATABASE_URL: 'postgres://app:url-password@db/app',
    SORT_KEY: 'created_at',
    AUTH_URL: 'http://localhost:3000',
    MAX_TOKENS: '100000000',
    DB_PASSWORD: 'postgres',
    GIT_AUTHOR_NAME: 'Some Author',
    CLOUD_CREDENTIALS: box.repo,
  };

  expect(collectSecrets([variables], [box.path('.env'), box.path('missing')])).toEqual([
    'token-value',
    'url-password',
    'a1b2c3d4e5f6a7b8c9',
    'first-line',
    'second-line',
  ]);
});
