"""A CSV among the user's models, as people save it."""

import pytest

from latehits.errors import BadInput
from latehits.project.custom_seeds import as_seed

CLEAN = 'path,team\n/,"Café, bar"\n/b,\n'


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffpath;team\r\n/;Café, bar\r\n/b;\r\n;\r\n",
        "sep=;\r\npath;team;;\r\n/;Café, bar;;\r\n/b;;;",
        "\npath\tteam\r/\tCafé, bar\r\r/b\r",
        'path , team\n/ , "Café, bar"\npath,team\n/b, \n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_each_way_of_saving_gives_the_same_seed(text, encoding):
    assert as_seed("teams.csv", text.encode(encoding, "ignore")) == CLEAN.encode()


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"PK\x03\x04\x00\x00", "not text"),
        (b"\n\n", "is empty"),
        (b"Our teams\npath,team\n/,web\n", "line 2: it has 2 cells"),
        (b"path,Path\n/,/\n", "two columns have one name"),
        (b"path;share\n/;1,5\n", "line 2: the comma in 1,5"),
        (b"path\n" + b"/\n" * 2**19, "over 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_could_be_misread_is_refused(content, said):
    with pytest.raises(BadInput, match=f"teams.csv.*{said}"):
        as_seed("teams.csv", content)
