// Makes a checkout ready to run: installs the locked dependencies unless they are there, then builds.
import { installDependencies } from './support/dependencies.mjs';
import { root, run } from './support/run.mjs';

installDependencies();
run(root, process.execPath, 'scripts/build.mjs');
