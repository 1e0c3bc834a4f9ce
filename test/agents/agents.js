import fs from 'node:fs';
import path from 'node:path';

const installed = (program) => path.join(import.meta.dirname, 'node_modules', '.bin', program);

/**
 * The real agents, from this folder's own install. `prepare` points one at the scripted model, with its retries and
 * its calls home switched off, and returns the variables that it needs.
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
    model: 'sonnet',
    prepare: (_home, url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'dummy-key',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      CLAUDE_CODE_MAX_RETRIES: '0',
      DISABLE_AUTOUPDATER: '1',
    }),
  },
];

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
