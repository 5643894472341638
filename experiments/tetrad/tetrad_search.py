"""Tetrad's FCIT and BOSS-FCI as methods, from your own jar. docs/baselines.md has the details.

It needs Java 21 and `pip install jpype1`. At the top of the repository, run:

    TETRAD_JAR=tetrad-gui-7.6.8-launch.jar confoundry bench \\
        --config-dir experiments/tetrad/conf methods=[tetrad_fcit,tetrad_boss_fci]
"""

import tempfile
from pathlib import Path
from typing import Any

import jpype
import numpy as np
import pandas as pd
from fill_blanks import fill_blanks
from scipy.special import ndtri

JAVA_OPTIONS = (
    "-XX:ActiveProcessorCount=1",  # Tetrad sizes its pools of threads by this
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",  # the second compiler costs more than it saves in a short run
    "--add-opens=java.base/java.util=ALL-UNNAMED",
)


def learn(
    frame: pd.DataFrame,
    algorithm: str,
    jar: str,
    seed: int,
    alpha: float = 0.01,
    penalty: float = 2.0,
    prior_rows: float = 10.0,
    depth: int = -1,
    starts: int = 5,
    normal_scores: bool = True,
) -> dict[str, Any]:
    """Run the class `algorithm`, "Fcit" or "BossFci"."""
    # A constant column makes Tetrad's matrices singular, and can have no edge.
    frame = frame.loc[:, frame.nunique() > 1]
    if normal_scores:
        numbers = frame.select_dtypes("float")
        frame[numbers.columns] = ndtri(numbers.rank() / (numbers.count() + 1))
    # Tetrad reads blanks, but its scores then compare families on different rows.
    if frame.isna().any(axis=None):
        frame = fill_blanks(frame, seed)
    start_java(jar, seed)
    # Tetrad's `algcomparison` wrappers would first parse its manual, for most of a second. They
    # also run the G-squared test at level 0, whatever `alpha` is.
    data = to_data_set(frame)
    search = tetrad(f"search.{algorithm}")(*test_and_score(data, alpha, penalty, prior_rows))
    search.setDepth(depth)
    search.setNumStarts(starts)
    if algorithm == "Fcit":
        search.setCheckAdjacencySepsets(False)
    return {"pag": [to_row(edge) for edge in search.search().getEdges()]}


def start_java(jar: str, seed: int) -> None:
    """Each run is a fork, and a Java machine does not survive one. So it starts within the run."""
    preferences = f"-Djava.util.prefs.userRoot={tempfile.gettempdir()}"
    classpath = [Path(jar).expanduser()]
    jpype.startJVM(*JAVA_OPTIONS, preferences, classpath=classpath, convertStrings=True)
    tetrad("util.RandomUtil").getInstance().setSeed(seed)
    # BOSS-FCI shuffles its edges with Java's own generator, which has no public seed.
    generator = jpype.java.util.Collections.class_.getDeclaredField("r")
    generator.setAccessible(True)
    generator.set(None, jpype.java.util.Random(seed))


def tetrad(name: str) -> Any:
    return jpype.JClass(f"edu.cmu.tetrad.{name}")


def test_and_score(data: Any, alpha: float, penalty: float, prior_rows: float) -> tuple[Any, Any]:
    if data.isContinuous():
        test = tetrad("search.test.IndTestFisherZ")(data, alpha)
        score = tetrad("search.score.SemBicScore")(data, penalty, True)
    elif data.isDiscrete():
        test = tetrad("search.test.IndTestGSquare")(data, alpha)
        score = tetrad("search.score.BdeuScore")(data)
        score.setSamplePrior(prior_rows)
    else:
        test = tetrad("search.test.IndTestDegenerateGaussianLrt")(data)
        test.setAlpha(alpha)
        score = tetrad("search.score.DegenerateGaussianScore")(data, True, 0.0)
        score.setPenaltyDiscount(penalty)
    return test, score


def to_data_set(frame: pd.DataFrame) -> Any:
    variables, numbers, labels = jpype.java.util.ArrayList(), [], []
    for name, column in frame.items():
        if column.dtype.kind == "f":
            variables.add(tetrad("data.ContinuousVariable")(name))
            numbers.append(jpype.JArray.of(column.to_numpy()))
            labels.append(None)
        else:
            codes, states = pd.factorize(column, sort=True)
            variables.add(tetrad("data.DiscreteVariable")(name, len(states)))
            numbers.append(None)
            labels.append(jpype.JArray.of(codes.astype(np.int32)))
    cells = tetrad("data.MixedDataBox")(
        variables, len(frame), jpype.JDouble[:, :](numbers), jpype.JInt[:, :](labels)
    )
    return tetrad("data.BoxDataSet")(cells, variables)


def to_row(edge: Any) -> list[str]:
    marks = edge.getEndpoint1().name().lower(), edge.getEndpoint2().name().lower()
    return [edge.getNode1().getName(), edge.getNode2().getName(), *marks]
