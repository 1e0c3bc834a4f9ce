import fs from 'node:fs';
import path from 'node:path';

const installed = (program) => path.join(import.meta.dirname, 'node_modules', '.bin', program);

/**
 * The real agents, from this folder's own install. `prepare` points one at the scripted model, with its retries and
 * its calls home switched off, and returns the variables that it needs. `worker` adds to its configuration.
 * `costPerReply` is in dollars, for those that report a cost.
 */
export const AGENTS = [
  {
    name: 'codex',
    program: installed('codex'),
    model: 'gpt-5.5',
    prepare(home, url) {
      const folder = path.join(home, '.codex');
      fs.mkdirSync(folder);
      fs.writeFileSync(path.join(folder, 'config.toml'), codexConfiguration(url));
      return { CODEX_HOME: folder, SCRIPTED_API_KEY: 'dummy-key' };
    },
  },
  {
    name: 'claude',
    program: installed('claude'),
    model: 'claude-sonnet-4-5',
    costPerReply: 0.00399,
    prepare: (_home, url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'dummy-key',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      CLAUDE_CODE_MAX_RETRIES: '0',
      DISABLE_AUTOUPDATER: '1',
    }),
  },
  { name: 'gemini', program: installed('gemini'), model: 'gemini-2.5-pro', prepare: prepareGemini },
  {
    name: 'opencode',
    program: installed('opencode'),
    model: 'scripted/model',
    costPerReply: 0.0173,
    prepare: prepareOpencode,
  },
  {
    name: 'gemini-acp',
    program: installed('gemini'),
    model: 'gemini-2.5-pro',
    worker: { kind: 'acp', args: ['--acp', '--skip-trust'] },
    prepare: prepareGemini,
  },
];

export const agentNamed = (wanted) => AGENTS.find(({ name }) => name === wanted);

function prepareGemini(home, url) {
  const settings = {
    security: { auth: { selectedType: 'gemini-api-key' } },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 1 },
  };
  fs.mkdirSync(path.join(home, '.gemini'));
  fs.writeFileSync(path.join(home, '.gemini', 'settings.json'), JSON.stringify(settings));
  return { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'dummy-key', GEMINI_CLI_NO_RELAUNCH: 'true' };
}

function prepareOpencode(_home, url) {
  const scripted = {
    npm: '@ai-sdk/openai-compatible',
    options: { baseURL: `${url}/v1`, apiKey: 'dummy-key' },
    // Dollars for a million tokens.
    models: { model: { cost: { input: 10, cache_read: 1, output: 100 }, limit: { context: 200_000, output: 8000 } } },
  };
  const settings = {
    provider: { scripted },
    enabled_providers: ['scripted'],
    model: 'scripted/model',
    autoupdate: false,
    share: 'disabled',
  };
  const switches = ['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD', 'DEFAULT_PLUGINS', 'CLAUDE_CODE'];

  return {
    OPENCODE_CONFIG_CONTENT: JSON.stringify(settings),
    ...Object.fromEntries(switches.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
    npm_config_offline: 'true',
  };
}

function codexConfiguration(url) {
  return `model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
wire_api = "responses"
env_key = "SCRIPTED_API_KEY"
request_max_retries = 0
stream_max_retries = 0
`;
}
