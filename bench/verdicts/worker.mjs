// The scripted worker. It makes the change in the JSON file that it is given, and answers that the work is done.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { applyEdits } from './edits.mjs';

const { change, run } = JSON.parse(fs.readFileSync(process.argv[2], 'utf8'));

applyEdits('.', change);
// The output goes to standard error, because standard output is for the answer.
if (run !== undefined) execFileSync('sh', ['-c', run], { stdio: ['ignore', 2, 2] });

const listing = ['ls-files', '-z', '--modified', '--others', '--exclude-standard'];
const modifiedFiles = execFileSync('git', listing, { encoding: 'utf8' }).split('\0').filter(Boolean);
console.log(JSON.stringify({ summary: 'Done.', modifiedFiles, commands: [], limitations: [] }));
