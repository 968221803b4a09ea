"""Files deployed to nbgrader, Gradescope and GitHub."""
