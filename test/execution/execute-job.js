import fs from 'node:fs';
import { execute } from '../../src/execution/index.ts';

// All that another machine needs: the job's file, and the variables that it wants the worker to have.
const [file, env] = process.argv.slice(2);
await execute(JSON.parse(fs.readFileSync(file, 'utf8')), { env: JSON.parse(env), secrets: ['a-secret-of-the-host'] });
