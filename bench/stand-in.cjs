// The agent that every tool gets, under the name `claude`: it speaks that stream, changes one file, and is done at once.
const fs = require('node:fs');

const { STAND_IN_MEGABYTES = 0, STAND_IN_SECONDS = 0, STAND_IN_WAITS_FOR } = process.env;
const emit = (event) => fs.writeFileSync(1, `${JSON.stringify({ session_id: 'bench', ...event })}\n`);
const say = (text) => ({ type: 'assistant', message: { role: 'assistant', content: [{ type: 'text', text }] } });
const nap = (milliseconds) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);

emit({ type: 'system', subtype: 'init' });
fs.writeFileSync('src/answer.txt', `${process.hrtime.bigint()}\n`);

const block = Buffer.from(`${JSON.stringify(say('All work and no play. '.repeat(180)))}\n`.repeat(16));
for (let written = 0; written < STAND_IN_MEGABYTES * 1e6; ) {
  try {
    written += fs.writeSync(1, block, written % block.length);
  } catch (error) {
    // A peer's pipe is full.
    if (error.code !== 'EAGAIN') throw error;
    nap(1);
  }
}

nap(STAND_IN_SECONDS * 1000);
while (STAND_IN_WAITS_FOR && !fs.existsSync(STAND_IN_WAITS_FOR)) nap(50);

const answer = { status: 'done', summary: 'Done.', modifiedFiles: ['src/answer.txt'], commands: [], limitations: [] };
const result = `${JSON.stringify(answer)}\n<promise>COMPLETE</promise>`;
emit(say(result));
emit({ type: 'result', subtype: 'success', is_error: false, result, usage: { input_tokens: 1, output_tokens: 1 } });
