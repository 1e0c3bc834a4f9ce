import { watchOutput } from '../../src/checks/output.ts';
import { weakeningsIn } from '../../src/checks/weakening.ts';
import { readJson } from '../../src/config/load.ts';
import { CONFIG_KEYS, configSchema } from '../../src/config/schema.ts';
import { parseContract } from '../../src/contract/parse.ts';
import { Diagnostics } from '../../src/contract/problems.ts';
import { readSettings } from '../../src/contract/read-mapping.ts';
import { pathMatcher } from '../../src/contract/scope.ts';
import { flawOfWorkspacePath } from '../../src/contract/workspace-path.ts';
import { Redactor } from '../../src/evidence/redact.ts';
import { droppedCriteria, judgeCriteria } from '../../src/flows/longrun/criteria.ts';
import { failureSignature } from '../../src/flows/longrun/progress.ts';
import { acceptanceScripts } from '../../src/flows/phases/acceptance.ts';
import { parseArchitectReport as readPhaseReport } from '../../src/flows/phases/architect.ts';
import { splitStep } from '../../src/flows/phases/step-file.ts';
import { parsePlannerReport } from '../../src/flows/pipeline/ideation/answers.ts';
import { itemsUnder } from '../../src/flows/pipeline/plans/add.ts';
import { dangerOf } from '../../src/guards/worker/destructive.ts';
import { flawOfPage } from '../../src/notebook/format.ts';
import { commandsIn } from '../../src/shell/commands.ts';
import { AgentctlError } from '../../src/system/errors.ts';
import { Updates } from '../../src/workers/agents/acp/updates.ts';
import { agy } from '../../src/workers/agents/agy.ts';
import { claude } from '../../src/workers/agents/claude.ts';
import { codex } from '../../src/workers/agents/codex.ts';
import { gemini } from '../../src/workers/agents/gemini.ts';
import { opencode } from '../../src/workers/agents/opencode.ts';
import { plain } from '../../src/workers/agents/plain.ts';
import { readAnswer } from '../../src/workers/answer/read.ts';
import { classifyError, flagRejection } from '../../src/workers/failures.ts';
import { nested, numbered, runs } from './families.mjs';

const ROOT = '/nowhere/project';
const MARKS = [...' \n\t\\/*?.,:;=-_#|&$<>()[]{}`"\'a1'];
const JSON_RUNS = [...'{["\\ \n', '{"', '[{', '{"a":', '\\"', '{}', '{"a"}', '{"a":1}\n'];

/** How each runner starts a line that names a test. */
const TEST_LINES = [
  ...[
    'TAP version 13\nok 1 - ',
    '✖ ',
    'FAIL ',
    'FAIL a.js\n  ✓ ',
    ' ✓ a.js > ',
    ' ↓ a.js > ',
    '  ✔ ',
    '  ',
    'a.test.js:\n(pass) ',
  ],
  ...['Running 1 test using 1 worker\n  ✓  1 a:1:1 › ', 'Running 1 test using 1 worker\n  1 failed\n    a:1:1 › '],
  ...[
    'a.py::b[',
    '= short test summary info =\nFAILED a.py::b[',
    '= short test summary info =\nSUBFAILED',
    '= ',
    'a (b) ... ',
  ],
  ...['=== RUN ', 'running 1 test\ntest ', '     Running ', '1/1 Test #1: ', '  Failed ', '> Task :'],
];

const redactor = new Redactor(['aaaaaaaaaaaaaaab', 'correct horse']);
const workerOf = (kind) => ({ name: kind, kind, command: null, args: [], model: null, env: {}, unsetEnv: [] });
const line = (event) => `${JSON.stringify(event)}\n`;

/** A refusal is a proper end for hostile input. Any other error is a crash. */
function refusing(parse, isRefusal = (error) => error instanceof AgentctlError) {
  return (text) => {
    try {
      parse(text);
    } catch (error) {
      if (!isRefusal(error)) throw error;
    }
  };
}

/** Once whole, and once in tiny chunks. */
function streaming(open) {
  return (text) => {
    for (const size of [text.length, 7]) {
      const stream = open();
      for (let start = 0; start < text.length; start += size) stream.write(text.slice(start, start + size));
      stream.end();
    }
  };
}

function agentStream(kind, adapter, event) {
  const [before, after] = line(event).split('TEXT');
  return {
    name: `${kind} stream`,
    parse: streaming(() => {
      const listener = adapter.listen({ worker: workerOf(kind), cwd: ROOT, resume: null }, () => {});
      return {
        write: (text) => ['stdout', 'stderr'].map((stream) => listener.write(stream, text)),
        end: () => listener.end({ exitCode: 1, signal: null, stoppedBy: null }),
      };
    }),
    families: [
      ...runs([...'{ \n\r', '{}\n', '{"a":', line(event)], '!', '!'),
      ...runs([' ', 'a', '{', '\\n', "'"], before, after),
      nested('[', ']', '{"type":', '}\n'),
    ],
  };
}

const contract = refusing((text) => parseContract(text, `${ROOT}/a__b__c.pending.md`));
const item = (heading, units, before = '', after = '') => runs(units, `## ${heading}\n- ${before}`, `${after}!`);

export const PARSERS = [
  {
    name: 'contract frontmatter',
    parse: contract,
    families: [
      ...runs([...' \n\\*:-#[{"\'', '- ', '? ', '{a', 'a: ', '.{', '.['], '---\nscope: a', '!\n---\n'),
      ...runs([...' [{"', '- ', 'a,'], '---\nscope:\n ', '!\n---\n'),
      ...runs(['a_', 'a'], '---\nverify: {', '!}\n---\n'),
      ...runs(['a', 'A', '-', 'a-'], '---\n', 'b: 1\n---\n'),
      ...runs(['title: a\n', 'a\n'], '---\n', '---\n'),
      numbered((n) => `key${n}: a\n`, '---\n', '---\n'),
      numbered((n) => `- src/${n}\n`, '---\nscope:\n', '---\n'),
      nested('[', ']', '---\nx-a: ', '\n---\n'),
    ],
  },
  {
    name: 'contract sections',
    parse: contract,
    families: [
      ...runs(
        [...' \n#>-`[|—', '- ', '> ', '<!--', '-->', '```\n', '# a\n', '[a]: b\n', '[a\n', '> a\nb\n'],
        'a\n\n',
        '!',
      ),
      ...runs(['|a|b|\n'], '## In Scope\n|a|b|\n|-|-|\n'),
      ...item('In Scope', [...' */{[.`', 'the ', 'a.a', '.a-', '{a,', 'a/b, ', '`a` '], 'a/'),
      ...item('In Scope', ['the ', '[', '*', '{', '"']),
      ...item('Verification', [...' `,', 'and ', '`a b` ', 'output ', '``a`'], '`a b`'),
      ...runs(
        [...' \n;(\'"\\a', 'a=', 'a=b ', ';a=b', '$(', '<<a ', 'a\n', '|\n'],
        '## Verification\n```sh\nb\n',
        ' c d\n```',
      ),
      ...runs([' ', '|', '\\'], '## Verification\n```sh\n$ a', 'b\n```'),
      numbered((n) => `- src/${n}.ts\n`, '## In Scope\n'),
      numbered((n) => `- words ${n}\n`, '## Verification\n'),
    ],
  },
  { name: 'scope patterns', parse: flawOfWorkspacePath, families: runs([...MARKS, '{a,b}', '*(', '**/']) },
  {
    name: 'scope paths',
    parse: pathMatcher(['**/a/**/a/**/b', '*a*a*a*a*b*', '**/[a-c]*{x,y}?']),
    families: runs(['a', 'a/', '/', 'e\u0301']),
  },
  {
    name: 'configuration',
    parse: refusing((text) => {
      const diagnostics = new Diagnostics('agentctl.config.json');
      readSettings(readJson(text, diagnostics), CONFIG_KEYS, configSchema, diagnostics);
    }),
    families: [
      ...runs([...JSON_RUNS, '/*', '//\n']),
      ...runs(['"a":1,'], '{', '}'),
      ...runs(['1,', '"a",'], '{"ignore":[', ']}'),
      numbered((n) => `"key${n}":1,`, '{', '}'),
      numbered((n) => `"w${n}":{"kind":1},`, '{"workers":{', '}}'),
      nested('[', ']', '{"ignore":', '}'),
    ],
  },
  {
    name: 'answer extraction',
    parse: (text) => readAnswer(text, 'review'),
    families: [
      ...runs([
        ...JSON_RUNS,
        "'",
        '}',
        '{a:',
        '/*',
        '{/*',
        '{//',
        '```json\n',
        '\x1b[',
        '\x1b]',
        '\x1b[1;',
        '{"status":"done",',
      ]),
      ...runs([...JSON_RUNS, "'", ',', '1,', '"a" ', '/*'], '{"status":"done","findings":['),
      ...runs(['{a:1 b:2},', `${'{'.repeat(500)}},{a:`, '} ', '},'], '{"status":"done","findings":[{a:1},'),
      ...runs(['"a" "b",', '" ', '",'], '{"status":"done","limitations":['),
      ...runs([...' "\\\n', '",', '" "'], '{"status":"done","report":"'),
      ...runs([';', '1', 'a', ';a'], '\x1b]'),
      nested('[', ']', '{"status":"done","findings":', '}'),
      nested('{"a":[', ']}', '{"status":"done","limitations":[', ']}'),
    ],
  },
  agentStream('agy', agy, { event: 'result', result: { status: 'ERROR', error: 'TEXT' } }),
  agentStream('claude', claude, { type: 'assistant', message: { content: [{ type: 'text', text: 'TEXT' }] } }),
  agentStream('codex', codex, { type: 'item.started', item: { type: 'command_execution', command: 'TEXT' } }),
  agentStream('gemini', gemini, { type: 'message', role: 'assistant', content: 'TEXT' }),
  agentStream('opencode', opencode, { type: 'text', part: { text: 'TEXT' } }),
  agentStream('plain', plain, { event: 'session', id: 'TEXT' }),
  {
    name: 'acp updates',
    parse(text) {
      const updates = new Updates(ROOT, () => {});
      updates.begin();
      for (const piece of text.split('\n')) {
        updates.take({ update: { sessionUpdate: 'tool_call', toolCallId: piece, title: piece } });
        updates.take({ update: { sessionUpdate: 'agent_message_chunk', content: { text: piece } } });
      }
      updates.message.deliver();
    },
    families: [...runs([' ', '{', 'a chunk\n']), numbered((n) => `${n}\n`)],
  },
  {
    name: 'agent errors',
    parse: (message) => [classifyError(workerOf('codex'), { message }), flagRejection(['--json'], message)],
    families: ['a', 'rate limit, try again in '].flatMap((start) =>
      runs([...' \n1.{', '1h', 'model ', 'api key ', 'resets ', 'error ', 'quota '], start, '!'),
    ),
  },
  {
    name: 'test summaries',
    parse: streaming(() => {
      const output = watchOutput('npm test', ROOT);
      return { write: (text) => output.write('stdout', text), end: output.end };
    }),
    families: runs([...' \n\r1=', '1 passed, ', '# tests 1\n', '\x1b[', '\x1b]', `${' '.repeat(499)}!\n`]),
  },
  {
    name: 'test names',
    parse: streaming(() => {
      const output = watchOutput('npm test', ROOT);
      return { write: (text) => output.write('stdout', text), end: output.end };
    }),
    families: [
      ...TEST_LINES.flatMap((start) =>
        runs([...' 1[a.', '] ', ' (1', ' [1', ' 1ms', ' ─', ':1', '=', '-'], start, '!'),
      ),
      ...TEST_LINES.map((start) => numbered((n) => `${start}${n}\n`)),
    ],
  },
  {
    name: 'redaction',
    parse: streaming(() => redactor.stream(() => {})),
    families: runs(['a', '\n', 'sk-', ' sk-a', 'ghp_', 'SCT1', 'correct horse', 'correct hors', '😀']),
  },
  {
    name: 'command guard',
    parse: refusing(
      (script) => {
        const places = { root: ROOT, kept: [ROOT], holdsSource: () => false };
        for (const command of commandsIn(script, ROOT, {})) dangerOf(command, places);
      },
      ({ message }) => message.endsWith('to be read'),
    ),
    families: [
      ...runs([
        ...MARKS,
        '$(',
        '${',
        '$((',
        '<<a ',
        '<<a\n',
        'a=$a$a;',
        'sudo ',
        'a|',
        'cd a;',
        'a=b ',
        '[[ ',
        'eval ',
      ]),
      ...runs([...'/*{[', '../', '-r ', 'a ', '{a,b}'], 'rm -rf '),
      ...runs(['-c a ', '-f', 'a '], 'git push '),
      ...runs([' ', 'drop ', 'delete from a ', '/*', '--', "'"], 'psql -c "', '"'),
      numbered((n) => `a${n}=b;`),
      nested('$(', ')'),
    ],
  },
  {
    name: 'weakened tests',
    parse: (text) =>
      ['a.test.js', 'check.sh', 'Makefile'].map((path) =>
        weakeningsIn({ path, before: text, after: `${text}\n` }, true),
      ),
    families: [
      ...runs([...' \n\t#a', '/*\n', 'it.', 'assert.', 'assert', 'test:\n', 'skip:', '||'], '', '!'),
      ...['exit', 'expect', 'assert', 'assert(', 'assert true', 'skip', 'test:'].flatMap((start) =>
        runs(' \n', start, '!'),
      ),
      numbered((n) => `run ${n}\n`),
    ],
  },
  {
    name: 'step files',
    parse: refusing((text) => acceptanceScripts(splitStep(text, 'step0.md').body)),
    families: [
      ...runs([...' a-', 'a: b\n'], '---\na', '!\n---\n'),
      ...runs([...' (-!', 'a '], '## a', 'b'),
      ...runs([...' `~\\', ' \\', '\n ```'], '## AC\n ```sh\n ', '!`'),
      ...runs('`~', ' ', '!`'),
    ],
  },
  {
    name: 'phase reports',
    parse: readPhaseReport,
    families: [...runs('= \n', '=== step 1', '!'), ...runs('= ', '', '!'), numbered((n) => `===step ${n}===\n`)],
  },
  {
    name: 'planner reports',
    parse: parsePlannerReport,
    families: [
      ...runs(JSON_RUNS),
      ...runs(JSON_RUNS, '{"tasks":"'),
      ...runs(['{"title":"a"},'], '{"tasks":[', '1]}'),
      nested('[', ']', '{"tasks":[{"title":"a","steps":', '}]}'),
    ],
  },
  {
    name: 'listed items',
    parse: (body) => itemsUnder(/steps/i, body),
    families: runs([...' \n1#', '- a\n', '## a\n', '[ ] '], '## Steps\n- '),
  },
  {
    name: 'failure signatures',
    parse: (outputTail) => failureSignature([{ command: 'a', failure: 'CHECK_FAILED', outputTail }]),
    families: runs([...'1.: \n', '1.', '1:', '1-', '/tmp/', 'duration_ms ', '0x']),
  },
  {
    name: 'long-run criteria',
    parse(text) {
      const state = { done_criteria: text.split('\n') };
      droppedCriteria(state, state);
      droppedCriteria(state, { done_criteria: state.done_criteria.map((criterion) => `${criterion}: met`) });
      judgeCriteria(state.done_criteria, { findings: [{ severity: 'high', message: text }], limitations: [] });
    },
    families: [...runs(['1, ', '1', 'criterion 1 ', '\n'], 'criteria '), numbered((n) => `goal ${n}\n`)],
  },
  {
    name: 'state files',
    parse: (text) => flawOfPage('.codex-longrun/state.json', Buffer.from(text), 'a'),
    families: [
      ...runs([...JSON_RUNS, '\0', '\r']),
      ...runs([' ', '\n', '1,'], '{"blockers":[', '1]}'),
      numbered((n) => `"key${n}":1,`, '{', '"a":1}'),
      nested('[', ']'),
    ],
  },
];
