import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished } from 'vitest';
import { BIN } from './sandbox.js';

/** The official client, connected to the built server. It starts outside the project, as a lead's may. */
export async function connect(box, server = { command: process.execPath, args: [BIN, 'mcp'], env: box.env }) {
  const client = new Client({ name: 'test-lead', version: '1.0.0' });
  await client.connect(new StdioClientTransport({ ...server, cwd: box.root }));
  onTestFinished(() => client.close());

  const raw = (name, input, options) => client.callTool({ name, arguments: input }, options);
  return {
    client,
    raw,
    async call(name, input, options) {
      const result = await raw(name, input, options);
      expect(result.isError, result.content[0].text).toBeFalsy();
      return result.structuredContent;
    },
    async refusal(name, input) {
      const result = await raw(name, input);
      expect(result.isError).toBe(true);
      return JSON.parse(result.content[0].text).error;
    },
  };
}
