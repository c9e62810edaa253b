from bakeoff.study.derived import clear_damaged, write_derived


def test_an_outdated_file_goes_unless_somebody_changed_it(tmp_path):
    output, old, edited = (tmp_path / name for name in ("out/outline", "old", "edited"))
    write_derived(output, b"1", {old: b"old", edited: b"ours"})
    edited.write_bytes(b"theirs")
    output.unlink()  # as Snakemake does before a job
    write_derived(output, b"2", {})
    assert (old.exists(), edited.exists()) == (False, True)


def test_a_damaged_file_takes_the_output_with_it(tmp_path):
    output, table = tmp_path / "outline.json", tmp_path / "tables/table.csv"
    write_derived(output, b"1", {table: b"whole"})
    clear_damaged(tmp_path)
    assert output.exists()
    table.write_bytes(b"who")
    clear_damaged(tmp_path)
    assert not output.exists()
