import path from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { chooseWorker } from '../../src/config/choose-worker.ts';
import { CONFIG_FILE } from '../../src/config/config.ts';
import { loadConfig } from '../../src/config/load.ts';
import { configJsonSchema } from '../../src/config/schema.ts';
import { codesOf, scratch, thrownBy } from '../contract/scratch.js';

afterEach(() => vi.unstubAllEnvs());

function load(project, user) {
  const folderWith = (name, content) => {
    if (content === undefined) return scratch();
    return scratch({ [name]: content.constructor === Object ? JSON.stringify(content) : content });
  };
  vi.stubEnv('XDG_CONFIG_HOME', folderWith(`agentctl/${CONFIG_FILE}`, user));
  return loadConfig([scratch(), folderWith(CONFIG_FILE, project), folderWith(CONFIG_FILE, project && 'unread')]);
}

describe('loading', () => {
  test('no file gives the defaults', () => {
    expect(load()).toEqual({
      file: null,
      namesWorker: false,
      warnings: [],
      config: {
        defaultWorker: 'agy',
        workers: {},
        contractsDir: 'docs/software-engineering-agent/agent_prompt',
        fallback: [],
        maxAttempts: 3,
        maxWaitSeconds: 21_600,
        graceSeconds: 15,
        idleSeconds: null,
        checkTimeoutSeconds: 900,
        testPatterns: [],
        proof: true,
        knownFailures: [],
        verify: [],
        ...{ worktree: false, copy: [], setup: [], concurrency: 8, maxSpareMegabytes: 4096 },
        commitMessage: null,
        protected: [],
        ignore: [],
        notify: [],
        pipeline: {
          ...{
            concurrency: 2,
            copy: [],
            setup: [],
            verify: [],
            qa: false,
            squash: false,
            base: null,
            gitTimeoutSeconds: 120,
          },
          ...{ reviewer: null, merger: null, planner: null, critic: null },
          ...{ approval: 'human', escalations: 'human', land: 'merge', squash: false },
        },
        guards: { worker: false, lead: false, relatedTests: null, stopRetries: 2 },
        phases: { validate: null, reading: [], commitTimeoutSeconds: 120 },
      },
    });
  });

  test("the project's file goes over the user's, worker by worker and field by field", () => {
    const { config, file } = load(
      { $schema: 'x', idleSeconds: null, graceSeconds: 0.5, workers: { Codex: { model: 'b' } } },
      { idleSeconds: 60, maxAttempts: 5, workers: { codex: { model: 'a', args: ['-v'] }, claude: { model: 'c' } } },
    );

    expect(path.basename(file)).toBe(CONFIG_FILE);
    expect(config).toMatchObject({ idleSeconds: null, maxAttempts: 5, graceSeconds: 0.5 });
    expect(config.workers).toEqual({ codex: { model: 'b', args: ['-v'] }, claude: { model: 'c' } });
  });

  test("the pipeline's copy and setup are the top-level ones, unless it has its own", () => {
    const { config } = load({ copy: '.env', setup: 'make' }, { pipeline: { setup: [] } });
    expect(config.pipeline).toMatchObject({ copy: ['.env'], setup: [] });
  });

  test('UTF-16, comments, trailing commas and other spellings are read', () => {
    const text = '\uFEFF{ // ours\r\n "default_worker": "CODEX", /* x */ "ignore": ".\\\\构建\\\\",\r\n}';
    expect(load(Buffer.from(text, 'utf16le')).config).toMatchObject({ defaultWorker: 'codex', ignore: ['构建'] });
  });

  test('every problem is reported at once, with its line and fix', () => {
    const text = `{
      "maxAtempts": 3,
      "graceSeconds": -1,
      "ignore": ["a",
        "../b"],
      "workers": { "mine": { "kind": "robot",
        "comand": "x" } },
      "graceSeconds": 2
    }`;
    const error = thrownBy(() => load(text));

    expect(error).toMatchObject({ code: 'CONFIG_INVALID', exitCode: 2 });
    expect(error.problems).toMatchObject([
      { line: 2, fix: 'Did you mean "maxAttempts"?' },
      { line: 3, message: 'graceSeconds cannot be -1.' },
      { line: 5, message: expect.stringContaining('outside the workspace') },
      { line: 6, message: 'workers.mine.kind cannot be "robot".' },
      { line: 7, fix: 'Did you mean "command"?' },
      { line: 8, message: expect.stringContaining('repeats') },
    ]);
  });

  test.each([
    ['a missing comma', '{\n"a": 1\n"b": 2}', /:3: This is not valid JSON/],
    ['a cut', '{"workers": {', /not valid JSON/],
    ['a list', '[]', /not a JSON object/],
    ['a fraction of an attempt', '{"maxAttempts": 1.5}', /whole number/],
    ['one worker twice', '{"workers": {"a": {}, "A": {}}}', /repeats/],
    ['settings for none', '{"workers": {"none": {}}}', /starts nothing/],
    ['an unknown placeholder', '{"commitMessage": "fix: {titel}"}', /\{titel\}.* not a placeholder/],
    ['too much', `{}${' '.repeat(1024 * 1024)}`, /1 MiB/],
  ])('a file with %s is refused', (_, text, cause) => {
    expect(thrownBy(() => load(text))).toMatchObject({ code: 'CONFIG_INVALID', message: expect.stringMatching(cause) });
  });

  test('other unknown keys are warnings', () => {
    expect(codesOf(load({ colour: 1, workers: { codex: { note: '' } } }).warnings)).toEqual(
      Array(2).fill('UNKNOWN_KEY'),
    );
  });

  test('the published schema describes every key, with its default', () => {
    const { properties } = configJsonSchema();
    expect(Object.keys(properties).filter((key) => !properties[key].description)).toEqual([]);
    expect(properties.maxAttempts).toMatchObject({ default: 3, minimum: 1 });
  });
});

describe('choosing a worker', () => {
  const workers = {
    codex: { model: 'small' },
    mine: { kind: 'plain', command: 'my tools/agent', env: { Port: 80 } },
    bare: { kind: 'plain' },
    vague: { command: ['x'] },
  };
  const choose = (worker, model = null) => chooseWorker(load({ workers }).config, { worker, model });

  test('built-in names need no entry', () => {
    expect(choose(null)).toEqual({
      name: 'agy',
      kind: 'agy',
      command: null,
      args: [],
      model: null,
      env: {},
      unsetEnv: [],
    });
    expect(choose('NONE').kind).toBe('none');
  });

  test('the model that is asked for beats the configured one', () => {
    expect([choose('Codex').model, choose('codex', 'large').model]).toEqual(['small', 'large']);
  });

  test('a command string is one program', () => {
    expect(choose('mine')).toMatchObject({ kind: 'plain', command: ['my tools/agent'], env: { Port: '80' } });
  });

  test.each(['codx', 'plain', 'constructor'])('%s is unknown, and the known names are listed', (name) => {
    const message = expect.stringMatching(/codex.*mine.*none/);
    expect(thrownBy(() => choose(name))).toMatchObject({ code: 'WORKER_UNKNOWN', exitCode: 2, message });
  });

  test('an incomplete entry says which key it lacks', () => {
    expect(thrownBy(() => choose('bare')).hint).toContain('workers.bare.command');
    expect(thrownBy(() => choose('vague')).hint).toContain('workers.vague.kind');
  });
});
