"""What the look at a table of posts or sightings has found."""

from dataclasses import dataclass

from ...reading import UNUSED, TableReading
from .._files.column_names import TAG_LISTS, plain
from .._files.table import Table
from .._periods.time_columns import TimeColumns
from .._periods.times import known_zone
from ..hashtags import GRAMMARS
from .formats import Format, fields_in
from .tag_cells import TagCells

BEIJING = "Asia/Shanghai"
_ROLES = {
    **{"id": "id", "user": "author", "time": "time", "text": "text", "tags": "tags"},
    **{"topics": "tags", "repost": "marks reposts", "original": "what a repost passes on"},
}


@dataclass(frozen=True)
class PostLayout:
    table: Table
    form: Format
    roles: dict[str, str]  # the field that each of {@text} and the like stands for
    tags: TagCells | None = None  # where a column holds them
    time_parts: TimeColumns | None = None  # where rows are dated by period, as sightings may be
    comments: bool = False  # whether its rows are comments, beside the posts that count

    @property
    def zone(self) -> str:
        """The clock that divides the periods."""
        usual = BEIJING if self.form.platform == "weibo" else "UTC"
        return known_zone(self.table.workspace.options.timezone or usual)

    @property
    def hashtags(self) -> bool:
        """Whether the series are hashtags, whose case is folded, and not names such as species."""
        named = plain(self.roles.get("tag", "tag").partition("[")[0])
        return named.endswith((*TAG_LISTS, "hashtag", "tag"))

    @property
    def sightings(self) -> bool:
        """Whether each row is one use of one series, with no text."""
        several = self.tags is not None and self.tags.several
        return not self.form.name and self.form.text == "NULL" and not several

    def fields(self, template: str) -> list[str]:
        """The fields that a part of the format names."""
        return [
            self.roles.get(name.removeprefix("@"), name) if name[0] == "@" else name
            for name in fields_in(template)
        ]

    def first_cells(self, template: str) -> list[str]:
        named = (self.table.usual(name) or name for name in self.fields(template))
        return next(filter(None, map(self.table.fields.get, named)), [])

    @property
    def reading(self) -> TableReading:
        table, options = self.table, self.table.workspace.options
        unwanted = {"user": options.count != "users", "original": not options.reposts}
        roles: dict[str, str] = {}
        for part, role in _ROLES.items():
            for name in [] if unwanted.get(part) else self.fields(getattr(self.form, part)):
                if (at := table.locate(name)) and table.columns[at[0]] not in table.ignored:
                    roles.setdefault(table.columns[at[0]] + at[1], role)
        roles |= dict.fromkeys(self.time_parts or (), "period")
        if self.tags:
            holds = "tags" if self.tags.several else "series"
            roles |= dict.fromkeys([self.tags.field, *options.tag_column[1:]], holds)
        roles = dict.fromkeys(table.where, "chooses rows") | roles
        used = {at[0] for at in map(table.locate, roles) if at}
        roles |= {name: UNUSED for at, name in enumerate(table.columns) if name and at not in used}
        row = "a sighting, which counts once" if self.sightings else "a post"
        if self.form.comments:
            row = "a comment, which is not counted" if self.comments else "a comment"
        grammar = GRAMMARS[self.form.platform].looks if self.form.platform else ""
        zone = "" if self.time_parts else self.zone
        return TableReading(tuple(map(str, table.files)), row, roles, self.form.name, grammar, zone)
