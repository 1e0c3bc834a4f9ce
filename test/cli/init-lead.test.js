import fs from 'node:fs';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { connect } from '../support/mcp.js';
import { SUM_FILES, sandbox } from '../support/sandbox.js';

const actionsOf = ({ files }) => [...new Set(files.map(({ action }) => action))];

test.each([
  ['codex', '.agents', (box) => parse(box.read('.codex/config.toml')).mcp_servers.agentctl, { tool_timeout_sec: 7300 }],
  ['claude', '.claude', (box) => JSON.parse(box.read('.mcp.json')).mcpServers.agentctl, { timeout: 7_300_000 }],
])(
  'init --lead %s registers a server that works, installs the skill, and touches only the project',
  async (lead, skills, entryOf, timeout) => {
    const box = sandbox();

    await box.json(['init', '--lead', lead]);

    const { command, args, env, ...rest } = entryOf(box);
    expect({ ...rest, env }).toMatchObject({ ...timeout, env: { AGENTCTL_HOME: box.home } });
    expect((await (await connect(box, { command, args, env })).client.listTools()).tools[0].name).toBe(
      'execute_engineering_task',
    );
    expect(fs.readdirSync(box.user)).toEqual(['.config']);

    const folder = `${skills}/skills/agentctl`;
    const pages = box.read(`${folder}/SKILL.md`).match(/(?<=\]\().+?(?=\))/g);
    expect(pages).toContain('contract-guide.md');
    expect(pages.filter((page) => !box.has(`${folder}/${page}`))).toEqual([]);
    box.write('p__t__d1.pending.md', box.read(`${folder}/contract-template.md`));
    expect((await box.json(['validate', 'p__t__d1.pending.md'])).valid).toBe(true);

    expect(actionsOf(await box.json(['init', '--lead', lead]))).toEqual(['unchanged']);
  },
);

test("it keeps the user's TOML, comments and all, and what they added to our entry", async () => {
  const before = '# Mine.\r\nmodel = "x" # Inline.\r\n\r\n';
  const after = '# About the other.\r\n[mcp_servers.other]\r\ncommand = "other"\r\n';
  const ours =
    '[mcp_servers.agentctl]\r\ncommand = "old"\r\ndefault_tools_approval_mode = "prompt"\r\nargs = [\r\n"mcp"]\r\n[mcp_servers.agentctl.env]\r\nA = "1"\r\n';
  const box = sandbox({ files: { ...SUM_FILES, '.codex/config.toml': before + ours + after } });

  await box.json(['init', '--lead', 'codex']);

  const text = box.read('.codex/config.toml');
  expect(text.startsWith(before + after)).toBe(true);
  expect(text).not.toMatch(/[^\r]\n/);
  expect(parse(text).mcp_servers.agentctl).toMatchObject({
    command: process.execPath,
    default_tools_approval_mode: 'prompt',
    env: { A: '1' },
  });
});

test("--hooks joins the user's own hooks, and is not doubled when the home moves", async () => {
  const moved = { hooks: [{ command: expect.stringContaining('/moved') }] };
  const theirs = { matcher: 'Bash', hooks: [{ type: 'command', command: 'my-hook' }] };
  const box = sandbox({
    files: { ...SUM_FILES, '.claude/settings.json': JSON.stringify({ model: 'x', hooks: { PreToolUse: [theirs] } }) },
  });

  await box.json(['init', '--lead', 'claude', '--hooks']);
  await box.json(['init', '--lead', 'claude', '--hooks'], { env: { AGENTCTL_HOME: `${box.root}/moved` } });

  expect(JSON.parse(box.read('.claude/settings.json'))).toMatchObject({
    model: 'x',
    hooks: { PreToolUse: [theirs, moved, moved], Stop: [moved] },
  });
});

test('a page of the skill that the user has edited is kept', async () => {
  const box = sandbox();
  const page = '.claude/skills/agentctl/review-checklist.md';
  await box.json(['init', '--lead', 'claude']);
  box.write(page, `8. Our own rule.\n${box.read(page)}`);

  expect(actionsOf(await box.json(['init', '--lead', 'claude']))).toEqual(['unchanged', 'kept']);
  expect(box.read(page)).toContain('Our own rule');
});

test('a dry run shows the settings and writes nothing', async () => {
  const box = sandbox();

  const { stdout } = await box.cli(['init', '--lead', 'codex', '--hooks', '--dry-run']);

  expect(stdout).toMatch(/tool_timeout_sec = 7300.*PreToolUse.*SKILL\.md \(would be created\)/s);
  expect(box.git('status', '--short')).toBe('');
});

test("--user writes the lead's settings outside the project", async () => {
  const box = sandbox();

  await box.json(['init', '--lead', 'codex', '--user']);

  expect(
    [`${box.user}/.codex/config.toml`, `${box.user}/.agents/skills/agentctl/SKILL.md`, '.codex'].map((file) =>
      box.has(file),
    ),
  ).toEqual([true, true, false]);
});

test.each([
  ['codex', '.codex/config.toml', 'model = '],
  ['codex', '.codex/config.toml', 'mcp_servers = { other = { command = "x" } }'],
  ['claude', '.mcp.json', '{"mcpServers": '],
  ['claude', '.mcp.json', '{"mcpServers": []}'],
])("%s's %s is refused as %j, with nothing changed", async (lead, file, content) => {
  const box = sandbox({ files: { ...SUM_FILES, [file]: content } });

  expect(await box.json(['init', '--lead', lead])).toMatchObject({
    exit: 2,
    error: { message: expect.stringContaining(file) },
  });
  expect(box.git('status', '--short')).toBe('');
});
