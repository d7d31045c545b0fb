from overread.store.log import Log


def test_the_log_keeps_its_newest_entries_in_order_within_a_bound(tmp_path):
    log = Log(tmp_path, file_bytes=500)
    for number in range(100):
        log.write("finished", "audit", seconds=number)
    kept = [entry.seconds for entry in log.entries()]
    assert kept == list(range(100 - len(kept), 100))
    assert len(kept) > 12
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 4 * 650


def test_a_fault_is_logged_by_its_kind_and_place_alone(tmp_path):
    log = Log(tmp_path)
    try:
        try:
            (tmp_path / "ZZNAME").read_text()
        except OSError as error:
            raise KeyError("ZZNAME") from error
    except KeyError as error:
        error.add_note("ZZNAME")
        log.write("failed", "audit", error=error)
    text = (tmp_path / "overread.log").read_text()
    assert all(word in text for word in ("KeyError", "FileNotFoundError", "ENOENT", "read_text"))
    assert "ZZNAME" not in text
    assert "/" not in text


def test_free_text_gets_neither_in_nor_out(tmp_path):
    log = Log(tmp_path)
    log.write("started", "audit")
    log.write("started", "ZZNAME^ZZGIVEN")
    assert "ZZNAME" not in (tmp_path / "overread.log").read_text()
    with (tmp_path / "overread.log").open("ab") as stream:
        stream.write(b"\xff ZZNAME from another file\n")
    assert [entry.operation for entry in log.entries()] == ["audit"]
