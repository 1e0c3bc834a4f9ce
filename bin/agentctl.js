#!/usr/bin/env node
const [command, ...args] = process.argv.slice(2);
const isHookCall = command === 'hook' && args.length > 0 && !args.includes('--help') && !args.includes('-h');

require('./load.js')(isHookCall ? 'hook' : 'cli');
