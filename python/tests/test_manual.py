"""The examples in the manual print what it shows.

A page's `pycon` and `console` blocks run in order, in one namespace and one empty folder. A command whose output is not
shown need only succeed. A number may be off by one in its last place, since processors differ in the last bits. With
UPDATE_MANUAL=1, the pages are rewritten with what their examples print now.
"""

import io
import os
import re
import shlex
import subprocess
import sys
from contextlib import redirect_stdout
from decimal import Decimal
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"(?:(?<=^```pycon\n)|(?<=^```console\n)).*?(?=^```$)", re.MULTILINE | re.DOTALL)
EXAMPLE = re.compile(r"^(>>> .*\n(?:\.\.\..*\n)*|\$ .*\n)((?:(?!>>> |\$ ).*\n)*)", re.MULTILINE)
NUMBER = re.compile(r"\d+(?:\.\d+)?")
PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))] if BLOCK.search(page.read_text("utf-8"))
]


def output_of_python(source, names):
    code = "".join(line[4:] + "\n" for line in source.splitlines())
    with redirect_stdout(io.StringIO()) as output:
        exec(compile(code, "<manual>", "single"), names)  # noqa: S102 (the code is the manual's own)
    return output.getvalue()


def output_of_command(source):
    _, program, *arguments = shlex.split(source)
    assert program == "nnfunc"
    command = [sys.executable, "-m", program, *arguments]
    done = subprocess.run(command, check=False, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def agree(shown, printed):
    def is_close(first, second):
        return abs(first - second) <= Decimal(1).scaleb(first.as_tuple().exponent)

    numbers = (map(Decimal, NUMBER.findall(text)) for text in (shown, printed))
    return NUMBER.split(shown) == NUMBER.split(printed) and all(map(is_close, *numbers, strict=True))


def test_only_the_last_place_may_differ():
    assert agree("0.209 in 480 rows", "0.210 in 480 rows")
    assert not agree("0.209 in 480 rows", "0.211 in 480 rows")
    assert not agree("0.209 in 480 rows", "0.209 in 480 columns")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}

    def rerun(example):
        source, shown = example.groups()
        if source.startswith(">>>"):
            return source + output_of_python(source, names)
        output = output_of_command(source)
        return source + (output if shown else "")

    text = page.read_text("utf-8")
    current = BLOCK.sub(lambda block: EXAMPLE.sub(rerun, block[0]), text)
    if os.environ.get("UPDATE_MANUAL"):
        page.write_text(current, "utf-8")
    elif not agree(text, current):
        assert current == text


def test_every_task_has_an_example():
    tasks = set(ROOT.glob("docs/tasks/*.md"))
    assert tasks
    assert tasks <= set(PAGES)
