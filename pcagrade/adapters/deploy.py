"""The files under `autograder/`, filled in for one assignment."""

import jinja2

from pcagrade.course.library import bundled_files


def deployed(target: str, **values: str) -> dict[str, str]:
    """The files of `autograder/<target>/`. Their placeholders are `<< name >>`, as `{{ }}` is GitHub's."""
    templates = jinja2.Environment(
        variable_start_string="<<",
        variable_end_string=">>",
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
    )
    return {
        name.removeprefix(f"{target}/"): templates.from_string(path.read_text("utf-8")).render(values)
        for name, path in bundled_files("autograder").items()
        if name.startswith(f"{target}/")
    }
