import { all, failures, NONE } from './cases.js';
import { dotnet, gradle, maven } from './projects/compiled.js';

const JAVA = [
  'passed sums.MathTest > adds',
  'failed sums.MathTest > divides',
  'skipped sums.MathTest > overflow',
  'passed sums.OtherTest > works',
];
const MAVEN = 'mvn --offline -B -Dmaven.repo.local="$MAVEN_REPOSITORY" test';
const GRADLE = 'gradle --offline --no-daemon test';
const ONE_CLASS = `${GRADLE} --tests '*OtherTest'`;
const DIVIDES = 'failed Sums.Math.Divides';

/** By the name of the file in recorded/, from which the quick tests replay each. */
export const SLOW_CASES = {
  maven: [maven, MAVEN, [5, 1, 1, 1], all(JAVA, 'failed file sums.SetUpTest')],
  gradle: [gradle, GRADLE, [5, 2, 0, 1], all(JAVA, 'failed file sums.SetUpTest')],
  'gradle-up-to-date': [
    gradle,
    ONE_CLASS,
    [1, 0, 0, 0],
    all(JAVA[3]),
    { before: ONE_CLASS, prints: ':test UP-TO-DATE' },
  ],
  dotnet: [
    dotnet,
    'dotnet test',
    [3, 1, 0, 1],
    all(DIVIDES, 'passed Sums.Math.Adds(a: [1, 2])', 'skipped Sums.Math.Overflow'),
  ],
  'dotnet-unasked': [dotnet, 'dotnet test', [3, 1, 0, 1], failures(DIVIDES), { asksForNames: false }],
  'dotnet-no-tests': [dotnet, 'NO_TESTS=1 dotnet test', NONE, all()],
};
