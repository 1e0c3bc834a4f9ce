#!/usr/bin/env node
import '../dist/compile-cache.js';

const [command, ...args] = process.argv.slice(2);
const isHookCall = command === 'hook' && args.length > 0 && !args.includes('--help') && !args.includes('-h');

await import(isHookCall ? '../dist/hook.js' : '../dist/cli.js');
