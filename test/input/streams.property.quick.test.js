import readline from 'node:readline';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { acp } from '../../src/workers/agents/acp/acp.ts';
import { agy } from '../../src/workers/agents/agy.ts';
import { claude } from '../../src/workers/agents/claude.ts';
import { codex } from '../../src/workers/agents/codex.ts';
import { gemini } from '../../src/workers/agents/gemini.ts';
import { opencode } from '../../src/workers/agents/opencode.ts';
import { plain } from '../../src/workers/agents/plain.ts';
import { readAnswer } from '../../src/workers/answer/read.ts';
import { Transcript } from '../../src/workers/transcript.ts';
import { ANSWER, assignmentFor } from '../workers/support.js';
import { awkwardText, chunkSizes, chunksOf, jsonLines, SEEDED } from './generators.js';

const ENDING = { exitCode: 0, signal: null, stoppedBy: null };
const ADAPTERS = { agy, claude, codex, gemini, opencode, plain };
const usage = { input_tokens: 7, output_tokens: 3, total_tokens: 10 };

/** The events of a turn in which the agent runs `command` and ends by saying `text`. */
const TURNS = {
  agy: (command, text) => [
    { event: 'init', conversation_id: 's1' },
    { event: 'step_update', step_update: { tool_name: 'run', tool_info: { parameters: { CommandLine: command } } } },
    { event: 'result', result: { status: 'SUCCESS', response: text, usage } },
  ],
  claude: (command, text) => [
    { type: 'system', subtype: 'init', session_id: 's1' },
    { type: 'assistant', message: { content: [{ type: 'tool_use', name: 'Bash', input: { command } }] } },
    { type: 'result', subtype: 'success', is_error: false, result: text, usage },
  ],
  codex: (command, text) => [
    { type: 'thread.started', thread_id: 's1' },
    { type: 'item.started', item: { type: 'command_execution', command } },
    { type: 'item.completed', item: { type: 'agent_message', text } },
    { type: 'turn.completed', usage },
  ],
  gemini: (command, text) => [
    { type: 'init', session_id: 's1' },
    { type: 'tool_use', tool_name: 'run_shell_command', parameters: { command } },
    ...chunksOf(text, [30]).map((content) => ({ type: 'message', role: 'assistant', content })),
    { type: 'result', status: 'success', stats: usage },
  ],
  opencode: (command, text) =>
    [
      { type: 'step_start' },
      { type: 'tool_use', part: { tool: 'bash', state: { input: { command } } } },
      { type: 'text', part: { text } },
      { type: 'step_finish', part: { reason: 'stop', cost: 1, tokens: { input: 7, output: 3 } } },
    ].map((event) => ({ ...event, sessionID: 's1' })),
  plain: (_, text) => [{ event: 'session', id: 's1' }, { event: 'usage', input: 7, output: 3 }, JSON.parse(text)],
};

const answers = awkwardText.map((text) => ({ ...ANSWER, limitations: [`Not ${text}.`] }));
const newline = fc.constantFrom('\n', '\r\n', '\n\nA banner\n');

async function hear(adapter, assignment, speak) {
  const transcript = new Transcript(() => {});
  const listener = adapter.listen(assignment, (event) => transcript.record(event));
  await speak(listener);
  await listener.end(ENDING);
  transcript.close();
  return { ...transcript };
}

const saying = (chunks) => (listener) => {
  for (const chunk of chunks) listener.write('stdout', chunk);
};

function expectAnswer(heard, answer) {
  expect(heard).toMatchObject({ sessionId: 's1', failure: null, finish: { type: 'finished' } });
  expect(readAnswer(heard.answer.output, 'implementation')).toMatchObject({ answer, mismatch: null });
}

test.each(Object.keys(ADAPTERS))('a turn of %s gives its answer however the stream is cut', async (kind) => {
  const assignment = assignmentFor(kind);

  const property = fc.asyncProperty(awkwardText, answers, newline, chunkSizes, async (command, answer, end, sizes) => {
    const stream = jsonLines(TURNS[kind](command, JSON.stringify(answer)), end);
    const heard = await hear(ADAPTERS[kind], assignment, saying(chunksOf(stream, sizes)));

    expectAnswer(heard, answer);
    expect(heard).toEqual(await hear(ADAPTERS[kind], assignment, saying([stream])));
  });
  await fc.assert(property, { ...SEEDED, numRuns: 60 });
});

/** The value with any of its parts replaced by other JSON. */
function damaged(value) {
  const parts = () =>
    Array.isArray(value)
      ? fc.tuple(...value.map(damaged))
      : fc.record(Object.fromEntries(Object.entries(value).map(([key, part]) => [key, damaged(part)])));
  const intact = typeof value === 'object' ? parts() : fc.constant(value);
  return fc.oneof({ arbitrary: intact, weight: 6 }, { arbitrary: fc.jsonValue({ maxDepth: 1 }), weight: 1 });
}

test.each(Object.keys(ADAPTERS))('damaged and disordered events of %s are heard alike in any chunks', async (kind) => {
  const assignment = assignmentFor(kind);
  const events = fc.array(fc.oneof(...TURNS[kind]('ls', JSON.stringify(ANSWER)).map(damaged)));

  const property = fc.asyncProperty(events, fc.nat(20), chunkSizes, async (sent, lost, sizes) => {
    const stream = jsonLines(sent).slice(0, -1 - lost);
    const heard = await hear(ADAPTERS[kind], assignment, saying(chunksOf(stream, sizes)));
    expect(heard).toEqual(await hear(ADAPTERS[kind], assignment, saying([stream])));
  });
  await fc.assert(property, { ...SEEDED, numRuns: 100 });
});

test('a turn over ACP gives its answer however the messages and the stream are cut', async () => {
  const assignment = assignmentFor('acp');
  const RESULTS = {
    initialize: { protocolVersion: 1 },
    'session/new': { sessionId: 's1' },
    'session/prompt': { stopReason: 'end_turn' },
  };
  const update = (text) => ({
    method: 'session/update',
    params: { sessionId: 's1', update: { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } } },
  });

  const property = fc.asyncProperty(answers, newline, chunkSizes, async (answer, end, sizes) => {
    const heard = await hear(acp, assignment, async (listener) => {
      for await (const line of readline.createInterface(listener.input)) {
        const { id, method } = JSON.parse(line);
        const updates = method === 'session/prompt' ? chunksOf(JSON.stringify(answer), sizes).map(update) : [];
        const messages = [...updates, { id, result: RESULTS[method] }].map((body) => ({ jsonrpc: '2.0', ...body }));
        saying(chunksOf(jsonLines(messages, end), sizes))(listener);
      }
    });
    expectAnswer(heard, answer);
  });
  await fc.assert(property, { ...SEEDED, numRuns: 30 });
});

test('no slip of one character drops a high finding from a review that counts as whole', () => {
  const slip = fc.record({ where: fc.nat(), put: fc.constantFrom('', ',', '"', '}', ']', '{', '\n') });
  let whole = 0;

  const property = fc.property(fc.nat(4), fc.nat(2), fc.nat(2), slip, (before, after, indent, { where, put }) => {
    const low = (count) => Array(count).fill({ severity: 'low', message: 'Use {a: 1}, not "b".' });
    const findings = [...low(before), { severity: 'high', message: 'It loses data.' }, ...low(after)];
    const text = JSON.stringify({ report: 'See.', examinedFiles: [], findings, limitations: [] }, null, indent);
    const marks = [...text.matchAll(/[{}[\],":]/g)].filter(({ index }) => index > text.indexOf('findings'));
    const { index } = marks[where % marks.length];

    const { answer, reportIsWhole } = readAnswer(
      text.slice(0, index) + put + text.slice(index + (put ? 0 : 1)),
      'review',
    );
    whole += Number(reportIsWhole);
    if (reportIsWhole) expect(answer.findings.map(({ severity }) => severity)).toContain('high');
  });
  fc.assert(property, { ...SEEDED, numRuns: 2000 });
  expect(whole).toBeGreaterThan(100);
});

test('broken JSON is always faulted, and never lends anything to a sound answer after it', () => {
  const field = fc.constantFrom('{"status":"done","findings":[', '{"report":"', "{'commands':[{", '');

  const property = fc.property(field, awkwardText, (start, rest) => {
    expect(readAnswer(start + rest, 'review').mismatch).toBeTypeOf('string');

    // Inside a list that is still open, the answer may be one of its items.
    const { answer, mismatch } = readAnswer(`${start}${rest}\n\n${JSON.stringify(ANSWER)}`, 'implementation');
    if (mismatch === null || start === '') expect(answer).toMatchObject(ANSWER);
  });
  fc.assert(property, SEEDED);
});
