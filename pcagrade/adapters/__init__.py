"""Other graders: nbgrader, Gradescope and GitHub Actions. Users' settings name these modules."""
