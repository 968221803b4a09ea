"""Which LMS, course and assignment the addresses from a browser mean."""

import ipaddress
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from pcagrade.errors import InputError

TOKEN_VARIABLE = "PCAGRADE_LMS_TOKEN"
_SITE = r"(?P<site>https?://[^/?#@\s]+"
_COURSES = {
    "Moodle": rf"{_SITE}[^?#\s]*?)/course/view\.php\?(?:\S*&)?id=(?P<course>\d+)(?:[&#]\S*)?",
    "Canvas": rf"{_SITE})/courses/(?P<course>\d+)(?:[/?#]\S*)?",
}
_ASSIGNMENTS = {
    "Moodle": r"/mod/assign/view\.php\?(?:\S*&)?id=(\d+)(?:[&#]\S*)?",
    "Canvas": r"/courses/COURSE/(?:assignments/|gradebook/speed_grader\?assignment_id=)(\d+)(?:[/?&#]\S*)?",
}
_EXAMPLES = {"Moodle": "/mod/assign/view.php?id=345", "Canvas": "/courses/COURSE/assignments/345"}


@dataclass(frozen=True)
class Address:
    """Moodle's `assignment` is the number of the course module, as its pages show it."""

    lms: str
    site: str
    course: int
    assignment: int


def address_of(course: str | None, assignment: str | int | None, file: str) -> Address:
    """From the settings `lms_course` and `lms_assignment`. `file` has the second."""
    matches = ((lms, re.fullmatch(form, (course or "").strip())) for lms, form in _COURSES.items())
    lms, found = next((pair for pair in matches if pair[1]), ("", None))
    if found is None:
        raise InputError(
            "course.toml: set lms_course to the address of the course's page in Canvas or Moodle, such as "
            '"https://canvas.example.edu/courses/12" or "https://moodle.example.edu/course/view.php?id=12".'
        )
    site = found["site"]
    if not is_private(site):
        raise InputError("course.toml: lms_course must be a valid https address, or the token could be read.")
    form = re.escape(site) + _ASSIGNMENTS[lms].replace("COURSE", found["course"])
    if not (number := re.fullmatch(rf"(\d+)|{form}", str(assignment).strip())):
        example = site + _EXAMPLES[lms].replace("COURSE", found["course"])
        raise InputError(
            f"{file}: set lms_assignment, above the first [table], to the address of the assignment's page "
            f'in this course, such as "{example}".'
        )
    return Address(lms, site, int(found["course"]), int(number[1] or number[2]))


def origin_of(url: str) -> tuple[str, str, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)


def is_loopback(url: str) -> bool:
    try:
        host = origin_of(url)[1]
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def is_private(url: str) -> bool:
    """Whether nobody on the way can read what is sent there."""
    try:
        return origin_of(url)[0] == "https" or is_loopback(url)
    except ValueError:
        return False
