import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';
import { renderContract } from '../../src/contract/draft.ts';
import { parseContract } from '../../src/contract/parse.ts';
import { accessAt, resolveRules, rulesFor } from '../../src/sandbox/policy.ts';
import { seatbeltProfile } from '../../src/sandbox/seatbelt.ts';
import { combinedSetting, withFlag } from '../../src/sandbox/settings.ts';

const parsed = (keys) => parseContract(`---\n${keys}\nscope: [src]\n---\n# Title\n`, '/a__b__c.pending.md');

function folder() {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'agentctl-rules-')));
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  return root;
}

test.each([
  ['sandbox: yes', true],
  ['sandbox: false', false],
  ['sandbox:\n  hide: ~/.aws\n  network: no', { hide: ['~/.aws'], network: false }],
])('a contract may say %j, and a follow-up says the same', (keys, setting) => {
  const contract = parsed(keys);
  expect(contract.sandbox).toEqual(setting);
  expect(parseContract(renderContract(contract, '# Title\n'), contract.path).sandbox).toEqual(setting);
});

test.each([
  ['sandbox: workspace-write', /true, false, or an object/],
  ['sandbox:\n  hide: ["*.pem"]', /:3: .*is a pattern/],
  ['sandbox:\n  hide: [$HOME/.aws]', /is not expanded/],
  ['sandbox:\n  hidden: [.env]', /Did you mean "hide"/],
  ['sandbox:\n  network: sometimes', /sandbox\.network cannot be "sometimes"/],
  ['sandbox:\n  enabled: false', /An object turns the sandbox on/],
  ['sandbx: true', /Did you mean "sandbox"/],
])('%j is refused, since it would not protect what it seems to', (keys, problem) => {
  expect(() => parsed(keys)).toThrow(problem);
});

test("a project adds to the user's rules, and turning the sandbox off does not forget them", () => {
  const root = folder();
  vi.stubEnv('XDG_CONFIG_HOME', root);
  vi.stubEnv('AGENTCTL_HOME', path.join(root, 'home'));
  fs.mkdirSync(path.join(root, 'agentctl'));
  fs.writeFileSync(path.join(root, 'agentctl/agentctl.config.json'), '{"sandbox":{"hide":"~/.aws","network":false}}');
  const under = (sandbox) => {
    fs.writeFileSync(path.join(root, 'agentctl.config.json'), JSON.stringify({ sandbox }));
    return loadConfig([root]).config;
  };

  const sandboxRules = { write: [], hide: ['~/.aws'], network: false };
  expect(under(false)).toMatchObject({ sandbox: false, sandboxRules });
  expect(under({ hide: ['.env'] })).toMatchObject({
    sandbox: true,
    sandboxRules: { ...sandboxRules, hide: ['~/.aws', '.env'] },
  });
});

test("a flag keeps a contract's rules, and work that is checked together gets the rules of all", () => {
  const rules = { hide: ['a'], network: false };
  expect([withFlag(rules, true), withFlag(false, true), withFlag(rules, false)]).toEqual([rules, true, false]);
  expect(combinedSetting([undefined, false])).toBeUndefined();
  expect(combinedSetting([rules, false, { write: ['b'], network: true }])).toEqual({ ...rules, write: ['b'] });
});

test('the longest path decides, then the stricter rule, and a link in a writable folder opens nothing', () => {
  const root = folder();
  fs.mkdirSync(path.join(root, 'cache'));
  fs.symlinkSync(root, path.join(root, 'cache', 'planted'));
  fs.symlinkSync(path.join(root, 'home', 'ledger'), path.join(root, 'cache', 'settings'));
  fs.mkdirSync(path.join(root, 'home', 'ledger'), { recursive: true });
  const under = (...names) => names.map((name) => path.join(root, name));

  const rules = resolveRules([
    ...rulesFor('hide', under('home', 'both')),
    ...rulesFor('write', under('home/tree', 'both', 'cache', 'cache/planted')),
    ...rulesFor('read', under('home/tree/.git', 'cache/settings')),
  ]);

  const files = under('home/ledger', 'home/tree/src', 'home/tree/.git/config', 'both', 'home-of-another');
  expect(files.map((file) => accessAt(rules, file))).toEqual(['hide', 'write', 'read', 'hide', 'read']);
});

test('the profile for macOS forbids every write first, and lets a later rule overrule an earlier one', () => {
  const rules = [
    ...rulesFor('read', ['/s/t/w/.git']),
    ...rulesFor('write', ['/s/t/w']),
    ...rulesFor('hide', ['/s', '/k "1"\\']),
  ];
  const lines = seatbeltProfile(resolveRules(rules), false).split('\n');
  const inOrder = [
    '(deny file-write*)',
    '(deny network-outbound (remote ip))',
    '(deny file-read* (subpath "/s"))',
    '(allow file-read* (subpath "/s/t/w"))',
    '(allow file-write* (subpath "/s/t/w"))',
    '(deny file-read* (subpath "/k \\"1\\"\\\\"))',
    '(deny file-write* (subpath "/s/t/w/.git"))',
    '(allow file-read-metadata (literal "/s/t"))',
    '(deny file-write-unlink (literal "/s/t/w"))',
  ];

  expect(lines.filter((line) => inOrder.includes(line))).toEqual(inOrder);
  expect(seatbeltProfile([], true)).not.toContain('remote ip');
});
