import { parseArgs } from 'node:util';
import { HOOK_EVENTS } from '../workers/hook-settings.ts';
import { reportHookError, runHook } from './hook.ts';

/* `agentctl hook <event>` starts here: it runs before every tool call, and an agent takes the exit code 2 for a denial. */

process.stdout.on('error', () => {});
process.on('uncaughtException', (error) => {
  reportHookError(error);
  process.exit(0);
});

const text = { type: 'string' } as const;
const options = { home: text, run: text, C: { ...text, short: 'C' }, json: { type: 'boolean' } } as const;
const { values, positionals } = parseArgs({ options, allowPositionals: true });

const event = HOOK_EVENTS.find((candidate) => candidate === positionals[1]);
if (event === undefined) throw new Error(`"${positionals[1]}" is not one of: ${HOOK_EVENTS.join(', ')}`);

if (values.C !== undefined) process.chdir(values.C);
void runHook({ event, home: values.home, run: values.run });
