#!/usr/bin/env node
import '../dist/compile-cache.js';

/** These load most of the code, which is quicker from one file than from chunks. Both hold the same program. */
const LARGE_COMMANDS =
  'accept continue gc longrun phase pipeline prove recheck report retry review run solve takeover undo'.split(' ');

const [command, ...args] = process.argv.slice(2);
const asksForHelp = args.includes('--help') || args.includes('-h');

if (command === 'hook' && args.length > 0 && !asksForHelp) await import('../dist/hook.js');
else if (LARGE_COMMANDS.includes(command) && !asksForHelp) await import('../dist/cli-whole.js');
else await import('../dist/cli.js');
