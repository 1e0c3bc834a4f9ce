import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { ifPresent } from '../../system/files.ts';
import { sha256 } from '../../system/hash.ts';
import { homePath } from '../../system/home.ts';
import { packagePath, renderTemplate } from '../../system/package.ts';
import { hookSettings } from '../../workers/hook-settings.ts';
import type { FileEdit } from '../edits.ts';
import type { Lead } from './leads.ts';
import { withHooks, withJsonServer, withTomlServer } from './settings.ts';

export interface LeadSetup {
  lead: Lead;
  hooks?: boolean | undefined;
  /** For all of the user's projects, instead of this one. */
  user?: boolean | undefined;
}

/** Above the longest wait of `await_task_execution_result`. */
const TOOL_TIMEOUT_SECONDS = 7300;

/** Codex starts a server with almost no environment. These are the names, never the values, that a worker needs of it. */
const PASSED_VARIABLES = [
  'AGENTCTL_RUN_ID',
  'XDG_CONFIG_HOME',
  'CODEX_HOME',
  'CLAUDE_CONFIG_DIR',
  'CLAUDE_CODE_OAUTH_TOKEN',
  'ANTHROPIC_API_KEY',
  'ANTHROPIC_AUTH_TOKEN',
  'ANTHROPIC_BASE_URL',
  'OPENAI_API_KEY',
  'CODEX_API_KEY',
  'GEMINI_API_KEY',
  'HTTPS_PROXY',
  'HTTP_PROXY',
  'NO_PROXY',
  'NODE_EXTRA_CA_CERTS',
];

/** The edits that make an agent a lead in the project at `root`: the MCP server, the skill, and perhaps the hooks. */
export function leadEdits(root: string, { lead, hooks, user }: LeadSetup): FileEdit[] {
  const places = placesOf(lead, user ? null : root);
  // Absolute, since an agent started from a desktop has neither the PATH nor the AGENTCTL_HOME of a shell.
  const bin = packagePath('bin', 'agentctl.js');
  const server = { command: process.execPath, args: [bin, 'mcp'], env: { AGENTCTL_HOME: homePath() } };
  const codexDefaults = { default_tools_approval_mode: 'approve', env_vars: PASSED_VARIABLES };

  return [
    lead === 'codex'
      ? withTomlServer(places.server, { ...server, tool_timeout_sec: TOOL_TIMEOUT_SECONDS }, codexDefaults)
      : withJsonServer(places.server, { ...server, timeout: TOOL_TIMEOUT_SECONDS * 1000 }),
    ...skillFiles(path.join(places.skills, 'agentctl')),
    ...(hooks ? [withHooks(places.hooks, hookSettings(lead, [process.execPath, bin], homePath()))] : []),
  ];
}

/** What is left for a person to do. */
export function leadNotes({ lead, hooks, user }: LeadSetup): string[] {
  const isCodex = lead === 'codex';
  return [
    !user && isCodex && "Codex reads a project's settings only once you have trusted the project.",
    !user && !isCodex && 'Claude asks once whether to use the server in .mcp.json.',
    hooks && isCodex && 'Codex runs hooks only once you have trusted them, and otherwise skips them without a word.',
    hooks && 'To hold the lead itself to the rules, set "guards": { "lead": true } in agentctl.config.json.',
    !user && 'The settings name paths on this machine. A colleague runs the same command to get theirs.',
  ].filter((note) => typeof note === 'string');
}

/** Where the agent keeps its MCP servers, hooks and skills: for the project at `root`, or for the user if that is null. */
function placesOf(lead: Lead, root: string | null) {
  const base = root ?? os.homedir();
  const { CODEX_HOME, CLAUDE_CONFIG_DIR }: NodeJS.ProcessEnv = root === null ? process.env : {};

  if (lead === 'codex') {
    const folder = CODEX_HOME || path.join(base, '.codex');
    const skills = path.join(base, '.agents', 'skills');
    return { server: path.join(folder, 'config.toml'), hooks: path.join(folder, 'hooks.json'), skills };
  }
  const folder = CLAUDE_CONFIG_DIR || path.join(base, '.claude');
  const server = root === null ? path.join(CLAUDE_CONFIG_DIR || base, '.claude.json') : path.join(root, '.mcp.json');
  return { server, hooks: path.join(folder, 'settings.json'), skills: path.join(folder, 'skills') };
}

const SKILL_PAGES = [
  'SKILL.md',
  'contract-guide.md',
  'contract-template.md',
  'longrun.md',
  'phases.md',
  'pipeline.md',
  'review-checklist.md',
  'windows.md',
];

const HASH_LINE = /\n<!-- agentctl [0-9a-f]{12} -->\n$/;

/** Each page ends with a hash of its own text. If the two no longer match, the user has edited it, and it is kept. */
function skillFiles(folder: string): FileEdit[] {
  return SKILL_PAGES.map((page) => {
    const file = path.join(folder, page);
    const existing = ifPresent(() => fs.readFileSync(file));
    const current = withHashLine(renderTemplate(`skill/${page}`));
    const text = existing?.toString().replaceAll('\r\n', '\n');

    if (existing === undefined || text === undefined) return { path: file, content: Buffer.from(current) };
    if (text !== withHashLine(text.replace(HASH_LINE, '')))
      return { path: file, content: existing, isEditedByUser: true };
    return { path: file, content: text === current ? existing : Buffer.from(current) };
  });
}

const withHashLine = (text: string): string => `${text}\n<!-- agentctl ${sha256(text).slice(0, 12)} -->\n`;
