"""A MkDocs hook that gives each linked file outside docs/ a page under repository/.

So a link such as `../CHANGELOG.md` works both in the repository and on the site. A link to a file
that does not exist gets no page, and MkDocs reports it.
"""

import os
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel

ROOT = Path(__file__).resolve().parents[1]
DOCS = ROOT / "docs"
# The path in a relative link, without its anchor.
LINK = re.compile(r"(?<=\]\()[^\s:#)]+(?=[#)])")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    waiting = [DOCS / file.src_uri for file in files.documentation_pages()]
    while waiting:
        source = waiting.pop()
        text, outside = page_of(source)
        files.get_file_from_path(site_path(source)).content_string = text
        for target in outside:
            if not files.get_file_from_path(path := site_path(target)):
                page = File.generated(config, path, content="", inclusion=InclusionLevel.NOT_IN_NAV)
                files.append(page)
                waiting.append(target)
    return files


def site_path(file: Path) -> str:
    if file.is_relative_to(DOCS):
        return file.relative_to(DOCS).as_posix()
    return f"repository/{file.relative_to(ROOT).as_posix().removesuffix('.md')}.md"


def page_of(source: Path) -> tuple[str, list[Path]]:
    """The file as Markdown for the site, and the files outside docs/ that it links to."""
    text, outside = source.read_text(encoding="utf-8"), []
    if source.suffix != ".md":
        return f"# `{source.relative_to(ROOT)}`\n\n````{source.suffix[1:]}\n{text}````\n", outside

    def on_site(link: re.Match[str]) -> str:
        target = (source.parent / link[0]).resolve()
        if not (target.is_file() and target.is_relative_to(ROOT)):
            return link[0]
        if not target.is_relative_to(DOCS):
            outside.append(target)
        return os.path.relpath(site_path(target), Path(site_path(source)).parent)

    return LINK.sub(on_site, text), outside
