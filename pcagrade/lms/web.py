"""Requests to an LMS: with time limits, patient with a busy server, and with the token for it alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import sleep
from typing import Any

import requests
from requests.adapters import HTTPAdapter

from pcagrade.errors import GraderError, InputError
from pcagrade.lms.addresses import TOKEN_VARIABLE, Address, is_loopback, is_private, origin_of

# Seconds to connect, and to wait for the next byte. Moodle lists a whole class's work in one slow reply.
TIMEOUTS = (15.0, 180.0)
PAUSES = (1.0, 2.0, 4.0, 8.0, 16.0, 32.0)
_LONGEST_PAUSE = 300
_PASSING_FAULTS = (500, 502, 503, 504)
_MOST_QUOTED = 200


class Refused(InputError):
    """The LMS would not do one thing. Others may still work."""


class BadToken(InputError):
    pass


class Unreachable(GraderError):
    pass


class Connection(requests.Session):
    """With `as_bearer`, each request to the LMS carries the token. Otherwise the caller puts it in."""

    def __init__(self, address: Address, token: str, *, as_bearer: bool) -> None:
        super().__init__()
        self.address, self._token = address, token
        self._adapter = _Adapter(address, token, as_bearer)
        self.mount("https://", self._adapter)
        self.mount("http://", self._adapter)

    @contextmanager
    def once(self) -> Iterator[None]:
        """For a request that must not arrive twice."""
        self._adapter.may_repeat = False
        try:
            yield
        finally:
            self._adapter.may_repeat = True

    def download(self, url: str, size: int, form: dict[str, str] | None = None) -> bytes:
        """Reads no further than the size that the LMS gave, and refuses any other."""
        data = bytearray()
        with self.request("POST" if form else "GET", url, data=form, stream=True) as reply:
            try:
                for chunk in reply.iter_content(1 << 16):
                    data += chunk
                    if len(data) > size:
                        break
            except requests.RequestException:
                raise Refused("The connection was cut during the download.") from None
        if not reply.ok or len(data) != size:
            found = "something other than the file" if reply.ok else f"HTTP {reply.status_code}"
            raise Refused(f"{self.address.lms} answered the download with {found}.")
        return bytes(data)

    def quoted(self, text: object) -> str:
        """A server's words, which may repeat what it was sent."""
        return " ".join(str(text).replace(self._token, "[token]").split())[:_MOST_QUOTED].rstrip(".")

    def bad_token(self) -> BadToken:
        return BadToken(
            f"{self.address.lms} does not accept the token: it is wrong, has expired or is another site's. "
            f"Make a new one, and give it in {TOKEN_VARIABLE} or at the prompt."
        )

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Around code that takes a reply apart."""
        try:
            yield
        except (LookupError, TypeError, ValueError, AttributeError, requests.RequestException) as error:
            raise Refused(
                f"{self.address.site} did not answer as {self.address.lms}'s web service does "
                f"({type(error).__name__}). It may be showing a login or maintenance page: check lms_course."
            ) from None


class _Adapter(HTTPAdapter):
    """Sees each hop of a redirect."""

    def __init__(self, address: Address, token: str, as_bearer: bool) -> None:
        super().__init__()
        self._address, self._token, self._as_bearer, self.may_repeat = address, token, as_bearer, True

    def send(self, request: requests.PreparedRequest, *_: Any, **options: Any) -> requests.Response:
        url, lms = request.url or "", self._address.lms
        self._guard(request, url)
        options |= {"timeout": TIMEOUTS} | ({"proxies": {}} if is_loopback(url) else {})
        host = origin_of(url)[1]
        for pause in (*PAUSES, None):
            is_turned_away = False
            try:
                reply = super().send(request, **options)
                # A reply that is cut short shows only as it is read.
                body = b"" if options.get("stream") and reply.status_code != 403 else reply.content
            except requests.exceptions.SSLError:
                raise Unreachable(
                    f"No secure connection to {host} could be made. If your institution has certificates of "
                    "its own, name their file in REQUESTS_CA_BUNDLE."
                ) from None
            except requests.Timeout:
                fault, asked = f"{host} did not answer in time", ""
            except requests.RequestException:
                fault, asked = f"The connection to {host} failed or was cut", ""
            else:
                status = reply.status_code
                is_turned_away = status == 429 or (status == 403 and b"Rate Limit Exceeded" in body)
                if not (is_turned_away or status in _PASSING_FAULTS):
                    return reply
                reply.close()
                fault = f"{lms} is limiting requests" if is_turned_away else f"{host} answered HTTP {status}"
                asked = reply.headers.get("Retry-After", "")
            if pause is None or not (self.may_repeat or is_turned_away):
                break
            sleep(min(int(asked), _LONGEST_PAUSE) if asked.isdecimal() else pause)
        raise Unreachable(f"{fault}. Run the command again to carry on.")

    def _guard(self, request: requests.PreparedRequest, url: str) -> None:
        lms = self._address.lms
        if not is_private(url) or (is_loopback(url) and not is_loopback(self._address.site)):
            raise Refused(
                f"{lms} pointed to an address without https or on this machine, which was not followed."
            )
        request.headers.pop("Authorization", None)
        body = request.body if isinstance(request.body, bytes) else str(request.body).encode()
        if origin_of(url) == origin_of(self._address.site):
            if self._as_bearer:
                request.headers["Authorization"] = f"Bearer {self._token}"
        elif self._token in url or self._token.encode() in body:
            raise Refused(
                f"{lms} pointed to another site, {origin_of(url)[1]}, and the token was not sent there. If "
                "it has moved, correct lms_course."
            )
