import os
import subprocess
import sys

import pytest

from confoundry.cli.main import COMMANDS, main


def test_help_imports_nothing_heavy():
    script = "import sys; from confoundry.cli.main import main; main(['-h']); print(*sys.modules)"
    words = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert set(COMMANDS) <= set(words)
    assert not {"numpy", "pandas", "hydra", "numba"} & set(words)


def test_an_unknown_command_is_refused(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["bnech"])
    assert "bench" in capsys.readouterr().err


def test_the_help_of_bench_lists_keys_and_experiments(capsys):
    main(["bench", "--help"])
    text = capsys.readouterr().out
    assert "timeout:" in text and "null_model" in text


@pytest.mark.parametrize("buffering", [[], ["-u"]])
def test_a_reader_that_has_left_ends_the_command_quietly(buffering):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, *buffering, "-m", "confoundry", "--version"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")
