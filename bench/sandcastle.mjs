// Sandcastle is a library, so its trivial task is this script.
import { claudeCode, run } from '@ai-hero/sandcastle';
import { noSandbox } from '@ai-hero/sandcastle/sandboxes/no-sandbox';

await run({ agent: claudeCode('stand-in'), sandbox: noSandbox(), prompt: 'Write the answer.', maxIterations: 1 });
