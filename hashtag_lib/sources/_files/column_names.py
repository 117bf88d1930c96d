"""The usual names of columns, mostly in English and Chinese, and of cells that hold nothing."""

import re
import unicodedata

# Within a role, an earlier name wins.
_NAMES = {
    "tag": """hashtag hashtags hashtagnames tag tags tagname topic topics keyword keywords term word
        series species scientificname name company firm taxon otu otuid featureid asv item entity
        label 话题 话题名称 话题名 标签 关键词 热搜 词条 词语 词 名称 公司 公司名称 企业 企业名称
        物种 話題 標籤""",
    "time": """observedon observationdate createdat datetime timestamp date time day period week
        month quarter year hour created createdutc createtime createtimeiso creationtime
        creationdate videotimestamp publishtime publishedat published postedat
        postdate posttime postcreated eventdate timeperiod yearmonth datum woche monat jahr jour
        semaine mois année dt ds t 完整日期 发布时间 发布日期 创建时间 日期 时间 统计日期 年月 月份
        年份 年度 季度 周期 年 時間 yearweek yearquarter fyear fiscalyear""",
    "count": """count counts n frequency freq size uses usage mentions occurrences posts tweets
        postcount tweetcount cnt num number value obsvalue volume abundance reads population revenue
        revenues sales amount total anzahl nombre 次数 使用次数 出现次数 数量 计数 频次 频数 词频
        讨论量 讨论数 微博数 帖子数 热度 数值 营业收入 收入 次數 數量""",
    "text": """fulltext text content body message tweet tweettext post posttext rawcontent caption
        微博正文 正文 微博内容 内容 文本 博文 內容""",
    "id": "idstr id postid tweetid statusid noteid mid 微博id",
    "user": """userid uid authorid accountid postownerid user author username screenname account
        用户id 用户 用户名 用户昵称 昵称 作者""",
}
NAMES = {role: names.split() for role, names in _NAMES.items()}
KNOWN = {name for names in NAMES.values() for name in names}
HASHTAG_LISTS = ("hashtags", "hashtagnames", "hashtaglist")
TAG_LISTS = (*HASHTAG_LISTS, "tags", "taglist", "topics", "keywords", "话题", "标签")
YEARS = range(1800, 2100)
WEEKS = ("week", "yearweek", "woche", "semaine")
QUARTERS = ("quarter", "yearquarter", "qtr", "季度")

ERRORS = ["#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"]  # a spreadsheet's
# What R, pandas and databases write for an empty cell.
NOTHING = ["", "NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "None", "NULL", "null"]
# Statistical offices have their own signs.
NO_SIZE = [*NOTHING, "..", "...", "…", ":", "-", "–", "—", "(X)", "(NA)"]
BLANK = " \t\r\n\ufeff\u00a0\u3000\0"


def plain(name: str) -> str:
    """A column's name without case, spacing, punctuation or a unit in brackets."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"(?<=\S)\s*[(\[].*[)\]]|[\W_]", "", folded)


def is_id(name: str) -> bool:
    """Whether a column is named as ids or users are. "paid" and "COVID" are not."""
    ending = re.search(r"(^|[^A-Za-z])(?i:id)$|[a-z]I[Dd]$", name)
    return bool(ending) or plain(name) in (*NAMES["id"], *NAMES["user"])


def plural(name: str) -> str:
    """A column's name as a word for several series.

    >>> [plural(name) for name in ("Country Name", "taxon", "species", "话题", "")]
    ['countries', 'taxa', 'species', '话题', 'series']
    """
    word = re.sub(r"(?<=\w)[ _]?(names?|code)$|[ _]id$|\.value$", "", name.lower()).replace(
        "_", " "
    )
    if not re.fullmatch(r"[a-z ]+[a-rt-z]", word):
        return word if word.isalpha() else "series"
    return re.sub(r"(?<![aeo])y$", "ie", word) + "s" if word != "taxon" else "taxa"
