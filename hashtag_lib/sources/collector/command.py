"""`hashtag-study collect`, which imports the collector only when it runs."""

from datetime import datetime
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from ...errors import InputError
lazy from . import timelines

DAY = click.DateTime(["%Y-%m-%d"])


@click.command()
@click.argument("service", type=click.Choice(["weibo", "weibo-commercial", "mastodon", "bluesky"]))
@click.argument("users", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--start", type=DAY, required=True, help="The first day.")
@click.option("--end", type=DAY, required=True, help="The last day.")
@click.option("--out", type=Path, default="posts.jsonl", show_default=True, help="The output.")
@click.option("--host", help="The server. Mastodon needs one.")
@click.option("--rate", type=click.FloatRange(min=0.01), help="The most requests a second.")
@click.option("--skip-refused", is_flag=True, help="Finish without users who cannot be read.")
def collect(service: str, users: Path, start: datetime, end: datetime, **options: Any) -> None:
    """Save the posts of USERS, a file with one name or id a line, as JSON Lines.

    The token comes from WEIBO_TOKEN or MASTODON_TOKEN. An ordinary Weibo key reads only its owner.
    After a stop, the same command goes on where it left off.
    """
    if not (find_spec("httpx") and find_spec("tenacity")):
        raise InputError("Collecting needs the collect extra: pip install httpx tenacity")

    try:
        names = [name.removeprefix("@") for name in users.read_text("utf-8-sig").split()]
    except UnicodeError:
        raise InputError(f"Save {users} as UTF-8 text, with one name or id a line.") from None
    result = timelines.collect(service, names, start.date(), end.date(), **options)
    for user, reason in result.refused.items():
        click.echo(f"Left out {user}: {reason}", err=True)
    click.echo(f"Wrote {result.posts:,} posts by {result.users:,} users to {options['out']}.")
