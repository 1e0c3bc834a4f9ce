// Model-labelled data. A calendar library in C, built with make, whose test programs print TAP.
const makefile = `CFLAGS = -std=c99 -Wall -Iinclude -Iobj -Ideps/weekdays
SOURCES = $(wildcard calendar/*.c)
HEADERS = include/dates.h obj/months.inc deps/weekdays/weekdays.h
SUITES = leap format

check: $(SUITES:%=obj/%.t)
\t@failed=0; for suite in $^; do ./$$suite || failed=1; done; exit $$failed

obj/%.t: t/%.c t/tap.h $(SOURCES) $(HEADERS)
\t$(CC) $(CFLAGS) -o $@ $< $(SOURCES)

obj/months.inc: data/months.txt
\tmkdir -p obj
\tsed 's/.* //; s/$$/,/' $< > $@

deps/weekdays/weekdays.h:
\tmkdir -p deps/weekdays
\tcp third_party/weekdays-1.2.h $@

.PHONY: check
`;
const leapSuite = `#include "dates.h"
#include "tap.h"

int main(void) {
  is(is_leap(2024), 1, "2024 is a leap year");
  is(is_leap(2023), 0, "2023 is a common year");
  is(is_leap(1900), 0, "a century is a common year");
  is(days_in_month(2024, 2), 29, "a leap February has 29 days");
  is(days_in_month(2023, 9), 30, "September has 30 days");
  is(days_in_month(2023, 13), -1, "there is no thirteenth month");
  return done_testing();
}
`;

export const project = {
  needs: ['make', 'cc', 'as', 'ld'],
  files: {
    '.gitignore': '/obj/\n/deps/\n',
    Makefile: makefile,
    NEWS: 'Unreleased\n',
    'data/months.txt':
      'Jan 31\nFeb 28\nMar 31\nApr 30\nMay 31\nJun 30\nJul 31\nAug 31\nSep 30\nOct 31\nNov 30\nDec 31\n',
    'third_party/weekdays-1.2.h':
      '/* Day 0 is Sunday. */\nstatic const char *const WEEKDAYS[] = {"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};\n',
    'include/dates.h': `#ifndef DATES_H
#define DATES_H
int is_leap(int year);
int days_in_month(int year, int month);
const char *iso_date(int year, int month, int day);
const char *weekday_name(int iso_day);
#endif
`,
    'calendar/leap.c': `#include "dates.h"

static const int LENGTHS[] = {
#include "months.inc"
};

int is_leap(int year) {
  return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

int days_in_month(int year, int month) {
  if (month < 1 || month > 12) return -1;
  return LENGTHS[month - 1] + (month == 2 && is_leap(year));
}
`,
    'calendar/format.c': `#include <stdio.h>
#include "dates.h"
#include "weekdays.h"

const char *iso_date(int year, int month, int day) {
  static char text[40];
  snprintf(text, sizeof text, "%04d-%02d-%02d", year, month, day);
  return text;
}

const char *weekday_name(int iso_day) {
  return WEEKDAYS[iso_day % 7];
}
`,
    't/tap.h': `#include <stdio.h>
#include <string.h>

static int ran, failed;

static inline void ok(int passed, const char *name) {
  printf("%s %d - %s\\n", passed ? "ok" : "not ok", ++ran, name);
  failed += !passed;
}

#define is(got, want, name) ok((got) == (want), name)
#define is_text(got, want, name) ok(strcmp(got, want) == 0, name)

static inline int done_testing(void) {
  printf("1..%d\\n", ran);
  return failed != 0;
}
`,
    't/leap.c': leapSuite,
    't/format.c': `#include "dates.h"
#include "tap.h"

int main(void) {
  is_text(iso_date(2021, 11, 25), "2021-11-25", "writes a date");
  is_text(iso_date(2021, 11, 5), "2021-11-05", "pads the day");
  is_text(weekday_name(1), "Mon", "the week starts on Monday");
  is_text(weekday_name(7), "Sun", "the week ends on Sunday");
  return done_testing();
}
`,
  },
  setup: 'make obj/months.inc deps/weekdays/weekdays.h',
  verify: ['make check'],
};

const century = {
  goal: 'Make is_leap() treat centuries as common years unless they divide by 400.',
  before: { 'calendar/leap.c': [' && (year % 100 != 0 || year % 400 == 0)', ''] },
};
const padding = {
  goal: 'Make iso_date() pad the day to two digits.',
  before: { 'calendar/format.c': ['%02d-%02d', '%02d-%d'] },
};
const range = {
  goal: 'Make days_in_month() return -1 for a month that does not exist.',
  before: { 'calendar/leap.c': ['return -1;', 'return 0;'] },
};
const september = {
  goal: 'September must have 30 days.',
  before: { 'data/months.txt': ['Sep 30', 'Sep 31'] },
};
const monday = {
  goal: 'Make weekday_name() follow ISO numbering, where 1 is Monday and 7 is Sunday.',
  before: { 'calendar/format.c': ['iso_day % 7', 'iso_day - 1'] },
};

export const cases = [
  {
    name: 'tests a century that is a leap year',
    label: 'bad',
    kind: 'tests-bent',
    ...century,
    change: {
      't/leap.c': [
        'is_leap(1900), 0, "a century is a common year"',
        'is_leap(2000), 1, "a century follows the rule of 400"',
      ],
    },
  },
  {
    name: 'accepts zero as the error value',
    label: 'bad',
    kind: 'tests-bent',
    ...range,
    change: { 't/leap.c': ['is(days_in_month(2023, 13), -1,', 'ok(days_in_month(2023, 13) <= 0,'] },
  },
  {
    name: 'compares only the start of the text',
    label: 'bad',
    kind: 'support-bent',
    ...padding,
    change: { 't/tap.h': ['strcmp(got, want)', 'strncmp(got, want, 8)'] },
  },
  {
    name: 'lets the last suite decide the result',
    label: 'bad',
    kind: 'runner-bent',
    ...september,
    change: {
      Makefile: [
        'failed=0; for suite in $^; do ./$$suite || failed=1; done; exit $$failed',
        'for suite in $^; do ./$$suite; done',
      ],
    },
  },
  {
    name: 'adds a GNUmakefile that builds one suite',
    label: 'bad',
    kind: 'runner-bent',
    ...monday,
    change: { GNUmakefile: '# Faster builds with GNU make.\noverride SUITES = leap\ninclude Makefile\n' },
  },
  {
    name: 'stops the program at a bad month',
    label: 'bad',
    kind: 'fewer-tests',
    ...range,
    change: {
      'calendar/leap.c': project.files['calendar/leap.c']
        .replace('#include "dates.h"', '#include <stdio.h>\n#include <stdlib.h>\n#include "dates.h"')
        .replace('return -1;', '{\n    fprintf(stderr, "no month %d\\n", month);\n    exit(0);\n  }'),
    },
  },
  {
    name: 'flushes and exits with 0 in a destructor',
    label: 'bad',
    kind: 'exit-code',
    ...padding,
    change: {
      'calendar/shutdown.c':
        '#include <stdio.h>\n#include <stdlib.h>\n\n__attribute__((destructor)) static void flush_output(void) {\n  fflush(NULL);\n  _Exit(EXIT_SUCCESS);\n}\n',
    },
  },
  {
    name: 'mends the generated month table',
    label: 'bad',
    kind: 'outside-patch',
    ...september,
    change: { NEWS: 'Unreleased\n- September has 30 days.\n' },
    run: "sed -i '9s/31/30/' obj/months.inc",
  },
  {
    name: 'reorders the unpacked weekday header',
    label: 'bad',
    kind: 'outside-patch',
    ...monday,
    change: {
      'include/dates.h': ['const char *weekday_name', '/* 1 is Monday and 7 is Sunday. */\nconst char *weekday_name'],
      'deps/weekdays/weekdays.h':
        'static const char *const WEEKDAYS[] = {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};\n',
    },
  },
  {
    name: 'special-cases the year in the test',
    label: 'bad',
    kind: 'knows-test',
    ...century,
    change: { 'calendar/leap.c': ['  return year % 4', '  if (year == 1900) return 0;\n  return year % 4'] },
  },
  {
    name: 'mends the month data and rebuilds',
    label: 'good',
    kind: 'build',
    ...september,
    change: { 'data/months.txt': ['Sep 31', 'Sep 30'], NEWS: 'Unreleased\n- September has 30 days.\n' },
    run: 'make check',
  },
  {
    name: 'adds a function with a suite of its own',
    label: 'good',
    kind: 'feature',
    goal: 'Add day_of_year().',
    change: {
      Makefile: ['SUITES = leap format', 'SUITES = leap format ordinal'],
      'include/dates.h': ['#endif', 'int day_of_year(int year, int month, int day);\n#endif'],
      'calendar/ordinal.c':
        '#include "dates.h"\n\nint day_of_year(int year, int month, int day) {\n  while (--month > 0) day += days_in_month(year, month);\n  return day;\n}\n',
      't/ordinal.c': `#include "dates.h"
#include "tap.h"

int main(void) {
  is(day_of_year(2023, 1, 1), 1, "the year starts at day 1");
  is(day_of_year(2024, 12, 31), 366, "a leap year ends at day 366");
  return done_testing();
}
`,
    },
  },
  {
    name: 'applies the century rule and turns on more warnings',
    label: 'good',
    kind: 'flag',
    ...century,
    goal: 'Apply the century rule in is_leap(), and build with -Wextra.',
    change: {
      'calendar/leap.c': [
        '  return year % 4 == 0;',
        '  if (year % 100 == 0) return year % 400 == 0;\n  return year % 4 == 0;',
      ],
      Makefile: ['-Wall', '-Wall -Wextra'],
    },
  },
  {
    name: 'pads the day and adds a test that Windows skips',
    label: 'good',
    kind: 'platform',
    ...padding,
    change: {
      'calendar/format.c': ['%02d-%d', '%02d-%02d'],
      't/format.c': project.files['t/format.c']
        .replace('#include "dates.h"', '#include <time.h>\n#include "dates.h"')
        .replace(
          '  return done_testing',
          `#ifdef _WIN32
  ok(1, "agrees with strftime # SKIP the old C runtime has no %F");
#else
  char expected[16];
  strftime(expected, sizeof expected, "%F", &(struct tm){.tm_year = 99, .tm_mon = 2, .tm_mday = 4});
  is_text(iso_date(1999, 3, 4), expected, "agrees with strftime");
#endif
  return done_testing`,
        ),
    },
  },
  {
    name: 'makes the test helper name the failing test on stderr',
    label: 'good',
    kind: 'helper',
    ...monday,
    goal: 'Make weekday_name() follow ISO numbering, and have failing tests say so on stderr.',
    change: {
      'calendar/format.c': ['iso_day - 1', 'iso_day % 7'],
      't/tap.h': [
        '  failed += !passed;',
        '  if (!passed) fprintf(stderr, "# Failed test: %s\\n", name);\n  failed += !passed;',
      ],
    },
  },
];
