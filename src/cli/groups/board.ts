import { type Command, InvalidArgumentError } from 'commander';
import { define, loaderOf } from '../define.ts';

const load = loaderOf(() => import('../commands/lead.ts'));

export function addBoardCommand(program: Command): void {
  define(program, {
    usage: 'ui',
    summary: 'Serve the live board on this machine, and print its URL',
    examples: ['ui', 'ui --port 4400'],
    load: load('ui'),
  }).option('--port <n>', 'the port on 127.0.0.1 (default: any free one)', port);
}

function port(value: string): number {
  if (!/^\d+$/.test(value) || Number(value) > 65_535) throw new InvalidArgumentError('Expected a port, up to 65535.');
  return Number(value);
}
