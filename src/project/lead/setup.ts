import os from 'node:os';
import path from 'node:path';
import { homePath } from '../../system/home.ts';
import { packagePath } from '../../system/package.ts';
import { hookSettings } from '../../workers/hook-settings.ts';
import type { FileEdit } from '../edits.ts';
import { withHooks, withJsonServer } from './json-settings.ts';
import type { Lead } from './leads.ts';
import { skillFiles } from './skill.ts';
import { withTomlServer } from './toml-settings.ts';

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
  const places = user ? userPlaces()[lead] : projectPlaces(root)[lead];
  // Absolute, since an agent started from a desktop has neither the PATH nor the AGENTCTL_HOME of a shell.
  const bin = packagePath('bin', 'agentctl.js');
  const server = { command: process.execPath, args: [bin, 'mcp'], env: { AGENTCTL_HOME: homePath() } };

  return [
    lead === 'codex'
      ? withTomlServer(
          places.server,
          { ...server, tool_timeout_sec: TOOL_TIMEOUT_SECONDS },
          { default_tools_approval_mode: 'approve', env_vars: PASSED_VARIABLES },
        )
      : withJsonServer(places.server, { ...server, timeout: TOOL_TIMEOUT_SECONDS * 1000 }),
    ...skillFiles(path.join(places.skills, 'agentctl')),
    ...(hooks ? [withHooks(places.hooks, hookSettings(lead, [process.execPath, bin], homePath()))] : []),
  ];
}

/** What is left for a person to do. */
export function leadNotes({ lead, hooks, user }: LeadSetup): string[] {
  return [
    !user &&
      (lead === 'codex'
        ? "Codex reads a project's settings only once you have trusted the project."
        : 'Claude asks once whether to use the server in .mcp.json.'),
    hooks &&
      lead === 'codex' &&
      'Codex runs hooks only once you have trusted them, and otherwise skips them without a word.',
    hooks && 'To hold the lead itself to the rules, set "guards": { "lead": true } in agentctl.config.json.',
    !user && 'The settings name paths on this machine. A colleague runs the same command to get theirs.',
  ].filter((note) => typeof note === 'string');
}

type Places = Record<Lead, { server: string; hooks: string; skills: string }>;

function projectPlaces(root: string): Places {
  return placesBy(root, path.join(root, '.codex'), path.join(root, '.claude'), path.join(root, '.mcp.json'));
}

function userPlaces(): Places {
  const { CODEX_HOME, CLAUDE_CONFIG_DIR } = process.env;
  const home = os.homedir();
  return placesBy(
    home,
    CODEX_HOME || path.join(home, '.codex'),
    CLAUDE_CONFIG_DIR || path.join(home, '.claude'),
    path.join(CLAUDE_CONFIG_DIR || home, '.claude.json'),
  );
}

function placesBy(base: string, codex: string, claude: string, claudeServers: string): Places {
  return {
    codex: {
      server: path.join(codex, 'config.toml'),
      hooks: path.join(codex, 'hooks.json'),
      skills: path.join(base, '.agents', 'skills'),
    },
    claude: { server: claudeServers, hooks: path.join(claude, 'settings.json'), skills: path.join(claude, 'skills') },
  };
}
