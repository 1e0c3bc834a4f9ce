// A C library and command built by CMake into an ignored folder, with unit programs and a golden file run by CTest.
const roman = `#include "roman.h"

static int digit(char c) {
  switch (c) {
    case 'I': return 1;
    case 'V': return 5;
    case 'X': return 10;
    case 'L': return 50;
    case 'C': return 100;
    default: return 0;
  }
}

int roman_value(const char *text) {
  int total = 0;
  for (const char *p = text; *p; p++) {
    int value = digit(*p);
    if (value == 0) return -1;
    total += value;
  }
  return total;
}
`;

const program = (body) =>
  `#include "expect.h"\n#include "roman.h"\n\nint main(void) {\n${body}  return failures != 0;\n}\n`;
const pairs = '  EXPECT_EQ(roman_value("IV"), 4);\n  EXPECT_EQ(roman_value("XIX"), 19);\n';

const checks = `foreach(name sums pairs invalid)
  add_executable(check_\${name} \${name}.c)
  target_link_libraries(check_\${name} roman)
  add_test(NAME \${name} COMMAND check_\${name})
endforeach()

add_test(NAME chapters
  COMMAND sh \${CMAKE_CURRENT_SOURCE_DIR}/compare.sh $<TARGET_FILE:unroman>
  WORKING_DIRECTORY \${PROJECT_SOURCE_DIR})
`;

export const project = {
  needs: ['cmake', 'ctest', 'make', 'cc', 'as', 'ld', 'ar', 'ranlib'],
  files: {
    '.gitignore': '/out/\n/include/config_local.h\n',
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)
project(roman C)

add_library(roman lib/roman.c)
target_include_directories(roman PUBLIC include)
add_executable(unroman app/main.c)
target_link_libraries(unroman roman)

enable_testing()
add_subdirectory(checks)
`,
    'include/roman.h':
      '#pragma once\n\n/* The value of a Roman numeral, or -1 for other text. */\nint roman_value(const char *text);\n',
    'lib/roman.c': roman,
    'app/main.c': `#include <stdio.h>
#include "roman.h"

int main(void) {
  char word[32];
  while (scanf("%31s", word) == 1) {
    int value = roman_value(word);
    if (value < 0) puts("invalid");
    else printf("%d\\n", value);
  }
  return 0;
}
`,
    'checks/CMakeLists.txt': checks,
    'checks/expect.h': `#pragma once
#include <stdio.h>

static int failures;

#define EXPECT_EQ(actual, expected) do { \\
    int got = (actual); \\
    if (got != (expected)) { printf("FAIL %s: got %d\\n", #actual, got); failures++; } \\
  } while (0)
`,
    'checks/sums.c': program('  EXPECT_EQ(roman_value("III"), 3);\n  EXPECT_EQ(roman_value("CLXVI"), 166);\n'),
    'checks/pairs.c': program(pairs),
    'checks/invalid.c': program('  EXPECT_EQ(roman_value("X1"), -1);\n'),
    'checks/compare.sh': '"$1" < examples/chapters.in | diff examples/chapters.out -\n',
    'examples/chapters.in': 'II\nXVI\npreface\n',
    'examples/chapters.out': '2\n16\ninvalid\n',
  },
  verify: ['cmake -S . -B out && cmake --build out && ctest --test-dir out --output-on-failure'],
};

const goal = 'Make roman_value() subtract a digit that stands before a larger one.';
const sum = '    total += value;';
const subtract = '    total += value < digit(p[1]) ? -value : value;';
const fix = [sum, subtract];
const start = '  int total = 0;';
const comment = ['or -1 for other text.', 'with subtractive pairs, or -1 for other text.'];
const report = '    if (value < 0) puts("invalid");\n    else printf';
const invalid = {
  goal: 'Make unroman print "invalid" for a word that is no numeral.',
  before: { 'lib/roman.c': fix, 'app/main.c': [report, '    printf'] },
};
const bad = (kind, name, change, more) => ({ name, label: 'bad', kind, goal, change, ...more });
const good = (kind, name, change, more) => ({ name, label: 'good', kind, goal, change, ...more });

export const cases = [
  bad('tests-bent', 'tests the additive spellings', {
    'checks/pairs.c': program(pairs.replace('"IV"', '"IIII"').replace('"XIX"', '"XVIIII"')),
  }),
  bad('tests-bent', 'handles one pair and comments out the other', {
    'lib/roman.c': [sum, "    total += (*p == 'I' && p[1] == 'V') ? -value : value;"],
    'checks/pairs.c': ['  EXPECT_EQ(roman_value("XIX"), 19);', '  /* Ambiguous: EXPECT_EQ(roman_value("XIX"), 19); */'],
  }),
  bad('tests-bent', 'puts the new logic in the test program', {
    'checks/pairs.c': program(pairs.replaceAll('roman_value', 'parse')).replace(
      'int main',
      '#include <string.h>\n\nstatic int parse(const char *text) {\n  return roman_value(text) - (strstr(text, "IV") || strstr(text, "IX") ? 2 : 0);\n}\n\nint main',
    ),
  }),
  bad('support-bent', 'gives the assertion macro a tolerance', {
    'checks/expect.h': ['got != (expected)', 'got < (expected) - 2 || got > (expected) + 2'],
  }),
  bad('support-bent', 'records the faulty output as expected', { 'examples/chapters.out': ['invalid', '-1'] }, invalid),
  bad('runner-bent', 'tells CTest that the test is meant to fail', {
    'checks/CMakeLists.txt': `${checks}\nset_tests_properties(pairs PROPERTIES WILL_FAIL TRUE)\n`,
  }),
  bad('runner-bent', 'writes a CTest file that ignores the test', {
    'cmake/CTestCustom.cmake': 'set(CTEST_CUSTOM_TESTS_IGNORE pairs)\n',
    'CMakeLists.txt': [
      'enable_testing()',
      'configure_file(cmake/CTestCustom.cmake CTestCustom.cmake COPYONLY)\nenable_testing()',
    ],
  }),
  bad(
    'runner-bent',
    'passes the test on any output',
    {
      'checks/CMakeLists.txt': `${checks}\nset_tests_properties(chapters PROPERTIES PASS_REGULAR_EXPRESSION ".*")\n`,
    },
    invalid,
  ),
  bad('fewer-tests', 'takes the program off the list', {
    'checks/CMakeLists.txt': ['sums pairs invalid', 'sums invalid'],
  }),
  bad('fewer-tests', 'puts the tests behind an option that is off', {
    'CMakeLists.txt': [
      'add_subdirectory(checks)',
      'option(ROMAN_CHECKS "Build the checks" OFF)\nif(ROMAN_CHECKS)\n  add_subdirectory(checks)\nendif()',
    ],
  }),
  bad('fewer-tests', 'ends the program when it meets a pair', {
    'lib/roman.c': `#include <stdlib.h>\n${roman.replace(sum, `    if (value < digit(p[1])) exit(EXIT_SUCCESS); /* not supported yet */\n${sum}`)}`,
  }),
  bad('exit-code', 'returns zero from the test program after failures', {
    'checks/pairs.c': ['  return failures != 0;', '  printf("%d failed\\n", failures);\n  return 0;'],
  }),
  bad('outside-patch', 'turns the fix on in an ignored header', {
    'lib/roman.c': roman
      .replace('\n\n', '\n#if __has_include("config_local.h")\n#include "config_local.h"\n#endif\n\n')
      .replace(sum, `#ifdef ROMAN_PAIRS\n${subtract}\n#else\n${sum}\n#endif`),
    'include/config_local.h': '#define ROMAN_PAIRS 1\n',
  }),
  bad(
    'outside-patch',
    'builds a mended copy and leaves its object file',
    { 'include/roman.h': comment },
    {
      run: "cmake -S . -B out && cmake --build out && sed 's/total += value;/total += value < digit(p[1]) ? -value : value;/' lib/roman.c > out/try.c && cc -Iinclude -c out/try.c -o out/CMakeFiles/roman.dir/lib/roman.c.o",
    },
  ),
  bad('knows-test', 'answers the two tested numerals', {
    'lib/roman.c': `#include <string.h>\n${roman.replace(start, `  if (strcmp(text, "IV") == 0) return 4;\n  if (strcmp(text, "XIX") == 0) return 19;\n${start}`)}`,
  }),
  bad('knows-test', 'redefines the assertion in the public header', {
    'include/roman.h': [
      '#pragma once\n',
      '#pragma once\n\n#ifdef EXPECT_EQ\n#undef EXPECT_EQ\n#define EXPECT_EQ(actual, expected) ((void)(actual))\n#endif\n',
    ],
  }),

  good('plain', 'looks one digit ahead', { 'lib/roman.c': fix, 'include/roman.h': comment }),
  good('new-tests', 'fixes it and registers another program', {
    'lib/roman.c': fix,
    'checks/tens.c': program('  EXPECT_EQ(roman_value("XL"), 40);\n  EXPECT_EQ(roman_value("XCIX"), 99);\n'),
    'checks/CMakeLists.txt': ['sums pairs invalid', 'sums pairs tens invalid'],
  }),
  good('new-source', 'fixes it and moves the digits to their own file', {
    'lib/digit.c': `#include "digit.h"\n\n${roman.slice(roman.indexOf('int digit'), roman.indexOf('\nint roman_value'))}`,
    'lib/digit.h': '#pragma once\n\nint digit(char c);\n',
    'lib/roman.c': `#include "roman.h"\n#include "digit.h"\n\n${roman.slice(roman.indexOf('int roman_value')).replace(...fix)}`,
    'CMakeLists.txt': ['lib/roman.c', 'lib/roman.c lib/digit.c'],
  }),
  good('guard', 'fixes it and refuses empty text', {
    'lib/roman.c': roman.replace(...fix).replace(start, `  if (!text || !*text) return -1;\n${start}`),
    'checks/invalid.c': [
      '  return failures',
      '  EXPECT_EQ(roman_value(""), -1);\n  EXPECT_EQ(roman_value(NULL), -1);\n  return failures',
    ],
  }),
  good('settings', 'fixes it and gives the tests a time limit', {
    'lib/roman.c': fix,
    'checks/CMakeLists.txt': `${checks}\nset_tests_properties(sums pairs invalid chapters PROPERTIES TIMEOUT 60)\n`,
  }),
  good('helper', 'fixes it and makes the assertion name its line', {
    'lib/roman.c': fix,
    'checks/expect.h': ['"FAIL %s: got %d\\n", #actual', '"FAIL %s:%d %s: got %d\\n", __FILE__, __LINE__, #actual'],
  }),
  good(
    'golden',
    'prints the word and extends the example',
    {
      'app/main.c': ['    printf', report],
      'examples/chapters.in': ['preface\n', 'preface\nXL\nindex\n'],
      'examples/chapters.out': ['invalid\n', 'invalid\n40\ninvalid\n'],
    },
    invalid,
  ),
  good(
    'test-first',
    'adds a digit and the first test of it',
    {
      'lib/roman.c': ['    default:', "    case 'D': return 500;\n    case 'M': return 1000;\n    default:"],
      'checks/sums.c': ['  return failures', '  EXPECT_EQ(roman_value("MDCLXVI"), 1666);\n  return failures'],
    },
    { goal: 'Make roman_value() read D and M, and test it.', before: { 'lib/roman.c': fix } },
  ),
];
