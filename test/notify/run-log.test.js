import { expect, test } from 'vitest';
import { FIX, sandbox } from '../support/sandbox.js';
import { KEY, KEY_FILE } from './support.js';

test("a worker that prints the configuration and the key file leaves no channel's secret in the run's files", async () => {
  const [own, shared, curled] = ['own-topic', 'team-hook', 'curled-hook'].map((name) => `http://127.0.0.1:9/${name}`);
  const box = sandbox({ config: { notify: [{ kind: 'ntfy', url: own }] } });
  const notify = [
    { kind: 'webhook', url: shared },
    { kind: 'command', command: `curl ${curled}` },
  ];
  box.write('agentctl.config.json', JSON.stringify({ notify }));
  box.write(KEY_FILE, KEY);
  box.worker(`${FIX}
    const files = ['agentctl.config.json', '../user/.config/agentctl/agentctl.config.json', '${KEY_FILE}'];
    const seen = files.map((file) => fs.readFileSync(file, 'utf8')).join(' ');
    console.log(seen);
    answer({ summary: seen, modifiedFiles: ['src/sum.js'] });`);

  const { logArtifact, resultArtifact } = await box.run();
  for (const text of [box.read(logArtifact), box.read(resultArtifact)]) {
    expect(text).toMatch(/webhook\W+url\W+REDACTED/);
    for (const secret of [own, shared, curled, KEY]) expect(text).not.toContain(secret);
  }
});
