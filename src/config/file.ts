export const CONFIG_FILE = 'agentctl.config.json';
