import matplotlib
import pytest
from matplotlib.figure import Figure

from confoundry.report.styles import finish, house_style


def png_of(text, weight, **settings):
    with house_style(), matplotlib.rc_context(settings):
        figure = Figure(figsize=(2, 0.3))
        figure.text(0.1, 0.3, text, weight=weight)
        return finish(figure, "name", "caption").png


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("weight", ["normal", "bold"])
@pytest.mark.parametrize("text", ["AVERAGE fit ± 0.5†", "βéЖ"])
def test_text_looks_as_it_does_in_the_whole_font(text, weight):
    assert png_of(text, weight) == png_of(text, weight, **{"font.family": "DejaVu Sans"})
