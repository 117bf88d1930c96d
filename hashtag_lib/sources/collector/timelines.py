"""Collect every listed user's posts over a range of days."""

import os
import re
import sqlite3
from contextlib import closing
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import NamedTuple

import httpx

from ..._parallel import progress
from ...errors import InputError
from .client import Client, Refused
from .ledger import Ledger
from .services import SERVICES, Service, Span

FORMAT = 1


class Collected(NamedTuple):
    posts: int
    users: int
    refused: dict[str, str]  # the reason, by user


def collect(
    service_name: str,
    users: list[str],
    start: date,
    end: date,
    out: Path,
    host: str | None = None,
    rate: float | None = None,
    skip_refused: bool = False,
) -> Collected:
    """Write the posts of `start` to `end` inclusive to `out`, which appears only when complete."""
    service, users = SERVICES[service_name], list(dict.fromkeys(users))
    if not users:
        raise InputError("The list of users is empty. Give one name or id a line.")
    if not start <= end < datetime.now(service.zone).date():
        raise InputError("--end must be a day that is over, and no earlier than --start.")
    if out.exists():
        raise InputError(f"{out} already exists. Move it, or choose another --out.")
    span = Span(
        *(datetime.combine(day, time(), service.zone) for day in (start, end + timedelta(1)))
    )
    token = _token(service)
    host = _address(host or service.host, token)
    job = {"format": FORMAT, "service": service_name, "start": str(start), "end": str(end)}
    partial = out.with_name(f"{out.name}.partial")
    client = Client(host, rate or service.rate, service.scheme, token, service.judge)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with client.http, closing(Ledger(partial, {**job, "host": host})) as ledger:
            refused = _read_timelines(service, client, ledger, users, span)
            read = [user for user in users if user not in refused]
            if refused and not (skip_refused and read):
                raise InputError(
                    "".join(f"{user}: {reason}\n" for user, reason in refused.items())
                    + f"{len(refused):,} of {len(users):,} users could not be read, so {out} is "
                    "not written. Run the command again to retry them"
                    + (", or add --skip-refused to go without them." if read else ".")
                )
            count = ledger.export(read, {**job, "users": len(read), "refused": len(refused)}, out)
    except (OSError, sqlite3.DatabaseError) as error:
        raise InputError(
            f"Cannot work in {partial}: {error}. Check that no other run is using it and that "
            "the folder can be written to, or choose another --out."
        ) from None
    partial.unlink()
    return Collected(count, len(read), refused)


def _read_timelines(
    service: Service, client: Client, ledger: Ledger, users: list[str], span: Span
) -> dict[str, str]:
    refused = {}
    with progress(None, "Collecting", total=len(users), unit=" users", miniters=0) as bar:
        for user in users:
            try:
                while (cursor := ledger.cursor(user)) is not None:
                    posts, onward = service.page(client, user, cursor, span)
                    if span.passed(posts):
                        onward = None
                    if onward == cursor:
                        raise Refused("The service keeps giving the same page.")
                    ledger.save(user, filter(span.holds, posts), onward)
                    bar.update(0)
            except Refused as refusal:
                refused[user] = str(refusal)
            except (InputError, AttributeError, KeyError, TypeError, ValueError) as error:
                cause = error if isinstance(error, InputError) else "The reply is not a timeline."
                raise InputError(
                    f"Stopped at {user}. {cause}\n"
                    "What was collected is saved: run the same command again to go on."
                ) from None
            bar.update()
    return refused


def _token(service: Service) -> str:
    token = os.environ.get(service.token_variable or "", "").strip()
    if (token or service.needs_token) and not re.fullmatch(r"[\w.~+/=-]{8,}", token, re.ASCII):
        raise InputError(
            f"Set the environment variable {service.token_variable} to your access token alone: "
            "eight or more letters, digits or -._~+/= signs."
        )
    return token


def _address(host: str | None, token: str) -> str:
    try:
        url = httpx.URL(host if host and "://" in host else f"https://{host or ''}")
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or url.query:
        raise InputError("Give the server's address alone, such as --host mastodon.example.")
    if token and url.scheme == "http" and url.host not in ("localhost", "127.0.0.1", "::1"):
        raise InputError("A token is not sent over plain http. Give --host an https address.")
    return str(url).rstrip("/")
