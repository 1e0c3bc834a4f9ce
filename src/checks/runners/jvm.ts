import path from 'node:path';
import { isFile } from '../../system/paths.ts';
import type { Runner } from './runner.ts';
import { countsOnly, none, numberFirst, Summary, wordFirst } from './summary.ts';

/* Both write JUnit reports, which give the names. Their summaries serve where the reports are not found. */

const MOST_TASKS = 100_000;
const SETTINGS = ['settings.gradle', 'settings.gradle.kts'];

export const maven: Runner = {
  name: 'Maven',
  command: /^mvn[wd]?(?= ).* (?:test|verify|package|install|integration-test|surefire:test)(?: |$)/,
  reports: {
    command: /\bmvn[wd]?\b/,
    buildFiles: ['pom.xml'],
    glob: '**/target/{surefire,failsafe}-reports/TEST-*.xml',
  },
  open: countsOnly(
    // Each class gets a line of its own too, which goes on with "Time elapsed".
    [/^(\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(, Flakes: \d+)?$/, wordFirst],
    [/^\[INFO\] (No tests to run|Tests are skipped)\.$/, none],
  ),
};

export const gradle: Runner = {
  name: 'Gradle',
  command: /^gradlew?(?= ).*[ :](?:test\w*|\w+Test|check|build)(?: |$)/,
  reports: {
    command: /\bgradlew?\b/,
    buildFiles: ['build.gradle', 'build.gradle.kts', ...SETTINGS],
    quietCommand: /^gradlew?(?= ).* (-q|--quiet|-w|--warn)( |$)/,
    glob: '**/build/test-results/**/TEST-*.xml',
  },

  open() {
    const summary = new Summary([/^\d+ tests? completed, \d+ /, numberFirst]);
    const empty = new Summary([/^(> Task )?(:[\w.-]+)*:test (NO-SOURCE|SKIPPED)$/, none]);
    /** "project:task", with the last part of the project's path, which is the name of its folder. */
    const upToDate = new Set<string>();
    let hasTests = false;

    return {
      read(line) {
        summary.read(line);
        hasTests ||= !empty.read(line) && /:test( [A-Z-]+)?$/.test(line);
        const task = /^(?:> Task )?(:\S+) UP-TO-DATE$/.exec(line)?.[1];
        if (task !== undefined && upToDate.size < MOST_TASKS) upToDate.add(task.split(':').slice(-2).join(':'));
      },

      // A task that is up to date leaves its reports as they are.
      isCurrentReport(file, root) {
        const [folder = '', inside] = `/${file}`.split('/build/test-results/');
        const task = inside?.split('/')[0];
        const isRootProject = folder === '' || SETTINGS.some((name) => isFile(path.join(root, folder, name)));
        return upToDate.has(`${isRootProject ? '' : path.posix.basename(folder)}:${task}`);
      },

      end() {
        const counts = summary.counts ?? (hasTests ? null : empty.counts);
        return counts && { counts, names: null };
      },
    };
  },
};
