export const pytest = {
  'test_math.py': `import pytest
def test_adds(): print("FAILED test_math.py::printed - no\\n1 passed, 2 failed")
def test_divides():
    print("test_math.py::quoted PASSED\\n9 passed in 0.1s\\nTests: 9 passed, 9 total")
    assert 0
@pytest.mark.parametrize("text", ["a - b", "c] PASSED"])
def test_parses(text): assert text != "a - b"
class TestLarge:
    @pytest.mark.skip(reason="later")
    def test_overflow(self): pass
    @pytest.mark.xfail
    def test_known(self): assert 0
@pytest.fixture
def leaky():
    yield
    raise Exception()
def test_cleans_up(leaky): pass
`,
  'test_other.py': 'def test_works(): pass\n',
  'more/broken.py': 'import no_such_module\n',
  'more/optional.py': 'import pytest\npytest.importorskip("no_such_module")\n',
  'more/retry.py': 'tries = []\ndef test_retries():\n    tries.append(1)\n    assert len(tries) > 1\n',
  'more/subtests.py': `def test_rows(subtests):
    for row in range(3):
        with subtests.test(row=row): assert row == 0
`,
};

export const unittest = {
  'test_math.py': `import sys, unittest
class Math(unittest.TestCase):
    def test_adds(self): print("FAIL: test_printed (a.B.test_printed)", file=sys.stderr)
    def test_described(self):
        "Has a description."
    def test_rows(self):
        for row in range(3):
            with self.subTest(row=row): self.assertEqual(row, 0)
    @unittest.skip("later")
    def test_overflow(self): pass
    @unittest.expectedFailure
    def test_known(self): self.fail()
class Prepared(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise Exception()
    def test_waits(self): pass
`,
  'test_broken.py': 'import no_such_module\n',
  'empty/__init__.py': '',
};
