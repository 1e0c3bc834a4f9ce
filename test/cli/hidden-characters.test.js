import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { openBoard } from '../support/board.js';
import { connect } from '../support/mcp.js';
import { OWN_FILE, pipelineBox } from '../support/pipeline.js';
import { BIN, sandbox } from '../support/sandbox.js';

const NAME = 'src/a\u202Eb\u200B.txt';
const SHOWN_NAME = 'src/a⟨U+202E⟩b⟨U+200B⟩.txt';
const LINES = [
  ['a\x1b[2Kb\bc\x7f\x9b', 'a⟨U+001B⟩[2Kb⟨U+0008⟩c⟨U+007F⟩⟨U+009B⟩'],
  ['\u202Ea\u2066b\u200Fc\u061C', '⟨U+202E⟩a⟨U+2066⟩b⟨U+200F⟩c⟨U+061C⟩'],
  ['a\u200Bb\u200Dc\uFEFFd\u3164e\u{E0041}', 'a⟨U+200B⟩b⟨U+200D⟩c⟨U+FEFF⟩d⟨U+3164⟩e⟨U+E0041⟩'],
  ['😀\u{E0101}\u2028', '😀⟨U+E0101⟩⟨U+2028⟩'],
  ['// \rGIT binary patch', '// ⟨U+000D⟩GIT binary patch'],
  ['one line ends in CRLF\r', 'one line ends in CRLF⟨U+000D⟩'],
];
const ORDINARY = '\t👨‍👩‍👧 ❤️ 1️⃣ 日本語 שלום می\u200Cخواهم क्\u200Dष';
const SHOWN_LINES = [...LINES.map(([, shown]) => shown), ORDINARY, 'é⟨0xE9⟩'];
const CONTENT = Buffer.concat([
  Buffer.from([...LINES.map(([line]) => line), ORDINARY, 'é'].join('\n')),
  Buffer.from([0xe9, 0x0a]),
]);
const WRITE = `write('src/nul.js', '// \\0\\nhidden();\\n'); write('src/z.bin', Buffer.from([0, 255])); write(${JSON.stringify(NAME)}, Buffer.from('${CONTENT.toString('hex')}', 'hex'));`;

function expectEscapes(text) {
  expect(text).toContain(`+++ b/${SHOWN_NAME}`);
  expect(text).toContain(SHOWN_LINES.map((line) => `+${line}\n`).join(''));
  expect(text).toContain('+// ⟨U+0000⟩\n+hidden();\n');
  expect(text).toMatch(/z\.bin\n.*\n.*\n.*binary/i);
  expect(text).not.toContain('\u202E');
}

function expectEscapesOnBoard({ files, notShown }) {
  const { lines } = files.find(({ path }) => path === SHOWN_NAME);
  expect(lines.slice(1).map(({ text }) => text)).toEqual(SHOWN_LINES);
  expect(notShown).toEqual([]);
}

test("every view of a task's diff shows hidden characters as escapes, and the sealed patch keeps them", async () => {
  const box = sandbox();
  box.worker(`${WRITE} answer();`);
  const { runId, patchArtifact } = await box.run();

  const forReading = await box.cli(['diff', runId, '--task']);
  expectEscapes(forReading.stdout);
  expect(forReading.stderr).toContain('HIDDEN_CHARACTERS');
  expect((await box.cli(['await', runId])).stdout).toContain(SHOWN_NAME);

  const piped = await box.cli(['diff', runId]);
  expect(piped.stdout).toBe(box.read(patchArtifact));
  expect(piped.stderr).toContain('HIDDEN_CHARACTERS');
  box.git('apply', '--reverse', '--check', patchArtifact);

  const { stdout: json } = await box.cli(['diff', runId, '--json']);
  expect(json).not.toMatch(/[\u202E\u200B]/);
  expect(JSON.parse(json)).toMatchObject({
    modifiedFiles: expect.arrayContaining([NAME]),
    patch: expect.stringContaining(LINES[1][0]),
  });

  const overMcp = await (await connect(box)).call('read_diff', { runId });
  expectEscapes(overMcp.patch);
  expect(overMcp.modifiedFiles).toContain(SHOWN_NAME);

  const board = await openBoard(box);
  for (const kind of ['diff', 'task-diff']) expectEscapesOnBoard(await board.ask(`/runs/${runId}/${kind}`));

  box.worker("signal('prompt', prompt()); answer();");
  await box.cli(['retry', runId, '--dispatch']);
  expectEscapes(await box.signalled('prompt'));
});

test("the pipeline's reviewer and its diffs show hidden characters as escapes", async () => {
  const box = pipelineBox({ work: OWN_FILE + WRITE, pipeline: { approval: 'human' } });
  await box.add('a');
  await box.go();
  const { id } = await box.show('a');

  expectEscapes(box.heard('a', 'review', 1));
  expectEscapes((await box.cli(['pipeline', 'diff', 'a'])).stdout);
  const mcp = await connect(box, { command: process.execPath, args: [BIN, 'mcp', '--pipeline'], env: box.env });
  expectEscapes((await mcp.call('v1_get_task_diff', { task_id: id })).patch);
  expectEscapesOnBoard(await (await openBoard(box)).ask(`/plan-tasks/${id}/diff`));
});

test("a task's diff of ordinary files has no escapes, and applies", async () => {
  const files = { 'src/crlf.txt': '\uFEFFone\r\ntwo\r\nend', 'src/last.txt': `${ORDINARY}\nold\n\n` };
  const box = sandbox({ files });
  box.worker(`
    write('src/crlf.txt', '\\uFEFF1\\r\\ntwo\\r\\nend');
    write('src/last.txt', ${JSON.stringify(`${ORDINARY}\nnew\n\n`)});
    answer();
  `);
  const { runId } = await box.run({ verify: ['true'] });

  const { stdout, stderr } = await box.cli(['diff', runId, '--task']);
  expect(stdout + stderr).not.toMatch(/⟨|HIDDEN/);
  execFileSync('git', ['apply', '--reverse'], { cwd: box.repo, env: box.env, input: stdout, stdio: 'pipe' });
  expect(box.git('status', '--short')).toBe('');
});

test('a change of line endings or of the byte order mark alone can be seen', async () => {
  const box = sandbox({ files: { 'src/a.sh': 'one\n', 'src/b.sh': 'two\n' } });
  box.worker("write('src/a.sh', 'one\\r\\n'); write('src/b.sh', '\\uFEFFtwo\\n'); answer();");
  const { runId } = await box.run({ verify: ['true'] });

  const { stdout } = await box.cli(['diff', runId, '--task']);
  expect(stdout).toContain('-one\n+one⟨U+000D⟩\n');
  expect(stdout).toContain('-two\n+⟨U+FEFF⟩two\n');
});
