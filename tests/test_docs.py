"""The examples in the README and the docs print what they show, and exit as they show.

A command must exit with 0, unless its output shows why not: an error line, or a line that
begins with a verdict. Any other status is shown by ending the command with ``; echo $?``.
Without CMGDB, a page is tested only as far as its first example that imports it.
"""

import doctest
import os
import re
import subprocess
import sysconfig
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^```(pycon|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(
    r"^\$ ([^\n]*<<'EOF'\n.*?^EOF\n|(?:[^\n]*\\\n)*[^\n]*\n)(.*?)(?=^\$ |\Z)",
    re.MULTILINE | re.DOTALL,
)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
PAGES = [
    page
    for page in (
        ROOT / "README.md",
        *sorted(ROOT.glob("docs/**/*.md")),
        *sorted(ROOT.glob("spec/*.md")),
    )
    if BLOCK.search(page.read_text(encoding="utf-8"))
]
SIGNS = {
    1: r'refuted\b|\{"verdict": "refuted"',
    2: r"exactconley( [\w-]+)?: (?!warning|note)",
    3: r'undecided\b|\{"verdict": "undecided"',
}


def faults(text, name):
    """What is wrong with a page's examples, which run in the current folder."""
    names = {}
    for kind, block in BLOCK.findall(text):
        if re.search(r"\b(import|from) CMGDB\b", block):
            pytest.importorskip("CMGDB")
        if kind == "pycon":
            yield from python_faults(block, names, name)
        else:
            for command, shown in COMMAND.findall(block):
                yield from command_faults(command, shown)


def python_faults(block, names, name):
    test = doctest.DocTestParser().get_doctest(block, names, name, name, 0)
    report = []
    doctest.DocTestRunner(optionflags=FLAGS).run(test, out=report.append, clear_globs=False)
    names.update(test.globs)
    yield from report


def command_faults(command, shown):
    # A command that `head` cuts short may or may not notice.
    shell = ["bash", "+o" if "| head" in command else "-o", "pipefail", "-c", command]
    done = subprocess.run(shell, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if set(shown.split()) == {"..."}:
        yield f"$ {command}shows only ..."
    if not doctest.OutputChecker().check_output(shown, done.stdout, FLAGS):
        yield f"$ {command}prints\n{done.stdout}"
    sign = SIGNS.get(done.returncode)
    if done.returncode and not (sign and re.search(f"^(?:{sign})", shown, re.MULTILINE)):
        yield f"$ {command}exits with {done.returncode}, which the page does not show"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_examples(page):
    for fault in faults(page.read_text(encoding="utf-8"), page.name):
        pytest.fail(fault, pytrace=False)


@pytest.mark.parametrize(
    ("kind", "example", "fault"),
    [
        ("console", "$ echo a b\na ...", None),
        ("console", "$ echo a\nb", "prints"),
        ("console", "$ echo a\n...", "only ..."),
        ("console", "$ echo a; exit 3\na", "exits with 3"),
        ("console", "$ false | cat", "exits with 1"),
        ("console", "$ false; echo $?\n1", None),
        ("console", "$ echo exactconley: no; exit 2\nexactconley: no", None),
        ("console", "$ echo refuted: no; exit 2\nrefuted: no", "exits with 2"),
        ("pycon", ">>> 1 + 1\n3", "Got"),
    ],
)
def test_a_wrong_example_is_caught(kind, example, fault):
    found = list(faults(f"```{kind}\n{example}\n```", "page"))
    assert [fault in each for each in found] == ([True] if fault else [])
