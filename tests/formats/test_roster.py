def test_a_last_row_of_totals_is_not_a_student(tmp_path):
    (tmp_path / "roster.csv").write_text("Identifier,Email address\nParticipant 1,ada@example.edu\nTotal,\n")
    assert [student.id for student in read_roster(tmp_path / "roster.csv").students] == ["ada@example.edu"]
