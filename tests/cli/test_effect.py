import json
from pathlib import Path

import pytest

from confoundry.cli.effect import run
from confoundry.cli.main import main
from confoundry.errors import InputError
from tests.learning.samples import chain_frame

QUESTION = ["survey.csv", "--cause", "A", "--outcome", "C"]
LEARNING = ["--method", "dag", "--knowledge", "known.yaml"]


@pytest.fixture(autouse=True)
def survey(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    chain_frame("ABC").to_csv("survey.csv", index=False)
    Path("known.yaml").write_text("tiers: [[A], [B, C]]")


def test_a_learnt_folder_and_learning_anew_give_the_same_reply(capsys):
    main(["effect", *QUESTION, *LEARNING])
    assert capsys.readouterr().out.startswith("Setting A to 1 instead of 0 changes the chance")
    written = json.loads(Path("survey-effect/effect.json").read_text())
    assert written["estimate"] == pytest.approx(
        chain_frame("ABC").groupby("A")["C"].mean().diff()[1]
    )
    assert "A [exposure]" in Path("survey-effect/dagitty.txt").read_text()
    assert "<svg" in Path("survey-effect/effect.html").read_text()
    main(["learn", "survey.csv", *LEARNING])
    capsys.readouterr()
    run([*QUESTION, "--graph", "survey-learnt", "--values", "0", "1", "--state", "1", "--json"])
    assert json.loads(capsys.readouterr().out) == written


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--outcome", "A"], "both the cause and the outcome"),
        (["--cause", "D", *LEARNING], "'D' is not a column"),
        (["--graph", "nowhere"], "cannot be read"),
        (
            ["--graph", "nowhere", "--knowledge", "known.yaml"],
            "--knowledge is an option of learning",
        ),
    ],
)
def test_a_mistake_writes_nothing(more, message):
    with pytest.raises(InputError, match=message):
        run([*QUESTION, *more])
    assert not Path("survey-effect").exists()


def test_a_file_of_the_user_is_not_replaced():
    Path("effect.html").write_text("mine")
    with pytest.raises(InputError, match="would be replaced"):
        run([*QUESTION, "--out", "."])
    assert Path("effect.html").read_text() == "mine"
