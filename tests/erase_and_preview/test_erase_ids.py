"""The list of ids, as people save it."""

import pytest

from latehits.errors import BadInput
from latehits.run.erase.ids import given_ids


def read(tmp_path, content):
    file = tmp_path / "ids.csv"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return {tuple(each) for each in given_ids((), (), file, None)}


@pytest.mark.parametrize(
    "content",
    [
        "user_id,device_id\n007,\n,12.50\n",
        '\ufeff"User ID","Device ID"\r\n"007","12.50"\r\n,\r\n',
        "sep=;\nRequests, March\n\nnote;USER_ID;user_pseudo_id\na, b; 007 ;12.50\n;NULL;\n",
        'user_id\tdevice_id\r="007"\t12.50\ruser_id\tdevice_id\r007',
        "pipeline,kind,id\nga4,user,007\nga4,device,12.50\n",
        "user_id,device_id\n007,12.50\n".encode("utf-16"),
        "Löschen\nuser_id;device_id\n007;12.50\n".encode("cp1252"),
    ],
)
def test_ids_stay_text_however_the_file_was_saved(tmp_path, content):
    assert read(tmp_path, content) == {("user", "007", None), ("device", "12.50", None)}


def test_a_row_may_name_its_property_and_in_an_export_of_the_list_none_means_all(tmp_path):
    assert read(tmp_path, "user_id,property_id\n1,shop\n2,\n") == {
        ("user", "1", "shop"), ("user", "2", None),
    }  # fmt: skip
    assert read(tmp_path, "kind,id,erased_at\ndevice,1,2024-01-01\n") == {("device", "1", "")}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("secret\nsecret2\n", "users or of devices"),
        ("user_id\n", "has no id"),
        ("device_id\nsecret\n1.23457E+15\n", "line 3: .* rounded"),
        ("user_id\nsecret,other\n", "line 2: it has 2 cells"),
        ('user_id,note\na,"open\nsecret,b\n', "line 2: .* quotes"),
        ("user_id\nsec\u200bret\n", "invisible"),
        ("device_id;note\n1234567890,17;\n", "line 2: .* decimal comma"),
        ("kind,id\nperson,secret\n", "neither user nor device"),
        (b"PK\x03\x04\x00\x00secret", "CSV UTF-8"),
        pytest.param("user_id\n" + "secret\n" * 10**6, "over 5 MB", id="too large"),
        pytest.param("user_id\n" + "\n".join(map(str, range(100_001))), "Split", id="too many"),
    ],
)
def test_a_doubtful_file_is_refused_without_quoting_an_id(tmp_path, content, cause):
    with pytest.raises(BadInput, match=cause) as refusal:
        read(tmp_path, content)
    assert "secret" not in str(refusal.value)
