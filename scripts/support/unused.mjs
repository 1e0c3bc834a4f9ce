/** Parts of libraries that agentctl never calls, but that would be loaded with them on every start. */
const STAND_INS = [
  // gray-matter's own engine. It is always given another.
  { importer: /gray-matter/, path: /^js-yaml$/, contents: 'export const safeLoad = () => {}, safeDump = safeLoad;' },
  // Messages in fifty languages. The English ones are imported by themselves.
  { importer: /zod/, path: /locales\/index\.js$/, contents: 'export {};' },
  // markdown-it reads only the blocks of a contract, never its links.
  { importer: /markdown-it/, path: /^linkify-it$/, contents: 'export default class {}' },
];

export const leaveOutUnused = {
  name: 'leave-out-unused',
  setup({ onResolve, onLoad }) {
    for (const { importer, path, contents } of STAND_INS) {
      const standIn = (found) => ({ path: found.path, namespace: 'unused', pluginData: contents });
      onResolve({ filter: path }, (found) => (importer.test(found.importer) ? standIn(found) : undefined));
    }
    onLoad({ filter: /./, namespace: 'unused' }, ({ pluginData }) => ({ contents: pluginData }));
  },
};

/** The MCP server and the board are a quarter of the code. Their commands run from `cli.js`, never from `cli-whole.js`. */
export const leaveOutServers = {
  name: 'leave-out-servers',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\.\.\/\.\.\/(mcp|board)\// }, ({ kind, path }) =>
      kind === 'dynamic-import' ? { path, namespace: 'left-out' } : undefined,
    );
    onLoad({ filter: /./, namespace: 'left-out' }, ({ path }) => ({
      contents: `throw new Error('${path} is not in this bundle. Take the command off the list in bin/agentctl.js.');`,
    }));
  },
};
