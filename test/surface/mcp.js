import { connect } from '../support/mcp.js';
import { BIN } from '../support/sandbox.js';
import { factsOfInput, factsOfOutput } from './facts.js';

/** The tools that each server lists, with their arguments and their answers. */
export async function toolFacts(box) {
  const [plain, withPipeline] = await Promise.all([toolsOf(box), toolsOf(box, '--pipeline')]);

  return [
    ...plain.map(({ name }) => `${name}: is served without --pipeline`),
    ...withPipeline.flatMap(({ name, inputSchema, outputSchema = {} }) => [
      ...factsOfInput(`${name} arguments`, inputSchema),
      ...factsOfOutput(`${name} answer`, outputSchema),
    ]),
  ];
}

async function toolsOf(box, ...flags) {
  const { client } = await connect(box, { command: process.execPath, args: [BIN, 'mcp', ...flags], env: box.env });
  return (await client.listTools()).tools;
}
