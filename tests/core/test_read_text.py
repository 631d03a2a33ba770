import gzip

import pytest

from panmix.text import read_text


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_marks_line_ends_and_stray_bytes(tmp_path, pack):
    (path := tmp_path / "file").write_bytes(pack(b"\xef\xbb\xbfa\r\nb\rcaf\xe9"))
    assert read_text(path, 12) == "a\nb\ncaf\ufffd"
    with pytest.raises(ValueError, match="over the limit of 11 bytes"):
        read_text(path, 11)


PACKED = gzip.compress(b"1 2 3\n" * 99)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(b"1" * (1 << 20)) * 10_000, "over the limit of 1 MiB"),
        (PACKED[:-9], "damaged gzip"),
        (PACKED[:-8] + bytes(8), "damaged gzip"),
        (PACKED[:10] + b"\xff" * 20, "damaged gzip"),
        ("1 2".encode("utf-16"), "not UTF-8"),
    ],
    ids=["10 GB", "cut short", "checksum", "garbled", "UTF-16"],
)
def test_what_cannot_be_read_names_the_cause(tmp_path, content, cause):
    (path := tmp_path / "file").write_bytes(content)
    with pytest.raises(ValueError, match=cause):
        read_text(path, 1 << 20)
