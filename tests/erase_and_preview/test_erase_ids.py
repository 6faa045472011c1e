"""The list of ids, as people save it."""

import pytest

from latehits.errors import BadInput
from latehits.run.erase import Ids


def read(tmp_path, content):
    file = tmp_path / "ids.csv"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Ids.given((), (), file)


@pytest.mark.parametrize(
    "content",
    [
        "user_id,device_id\n007,\n,12.50\n",
        '\ufeff"User ID","Device ID"\r\n"007","12.50"\r\n,\r\n',
        "sep=;\nRequests, March\n\nnote;USER_ID;user_pseudo_id\na, b; 007 ;12.50\n;NULL;\n",
        'user_id\tdevice_id\r="007"\t12.50\ruser_id\tdevice_id\r007',
        "pipeline,kind,id\nga4,user,007\nga4,device,12.50\n",
    ],
)
def test_ids_stay_text_however_the_file_was_saved(tmp_path, content):
    assert read(tmp_path, content) == Ids(frozenset({"007"}), frozenset({"12.50"}))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("secret\nsecret2\n", "users or of devices"),
        ("user_id\n", "has no id"),
        ("device_id\nsecret\n1.23457E+15\n", "Line 3 .* rounded"),
        ("user_id\nsecret,other\n", "Line 2 .* more cells"),
        ('user_id,note\na,"open\nsecret,b\n', "inside a quote"),
        ("user_id\nsec\u200bret\n", "invisible"),
        ("kind,id\nperson,secret\n", "user or device"),
        ("user_id\nsecret\n".encode("utf-16"), "CSV UTF-8"),
        pytest.param("user_id\n" + "\n".join(map(str, range(100_001))), "Split", id="too many"),
    ],
)
def test_a_doubtful_file_is_refused_without_quoting_an_id(tmp_path, content, cause):
    with pytest.raises(BadInput, match=cause) as refusal:
        read(tmp_path, content)
    assert "secret" not in str(refusal.value)
