#!/usr/bin/python3
"""The manual's links, paths and names lead somewhere, and it lists every setting and pass."""

import re
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FILES = [name for name in subprocess.check_output(
    ["git", "ls-files", "--cached", "--others", "--exclude-standard"], cwd=ROOT, text=True
).splitlines() if (ROOT / name).is_file()]
TEXTS = {name: (ROOT / name).read_text(errors="replace") for name in FILES}

# These are installed together, so a link may lead nowhere else.
PAGES = {name: text for name, text in TEXTS.items()
         if re.fullmatch(r"docs/.*\.md|README\.md|CHANGELOG\.md", name)}
CODE = {name: text for name, text in TEXTS.items() if name not in PAGES}

# The changelog names what is gone, and the other page names Khronos' suites.
NAME_OTHER_THINGS = {"CHANGELOG.md", "docs/khronos-tests.md"}
# Paths of the build, of an installation and of the system.
OUTSIDE_THE_TREE = re.compile(r"/|(build|lib|bin|share)/|report\.txt")


def prose(text):
    return re.sub(r"^```.*?^```", "", text, flags=re.S | re.M)


def anchors(text):
    headings = re.findall(r"^#+ (.*)", prose(text), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    for link in re.findall(r"\]\((?!https?:)([^)]*)\)", prose(PAGES[page])):
        path, _, anchor = link.partition("#")
        target = (ROOT / page).parent / path if path else ROOT / page
        yield str(target.resolve().relative_to(ROOT)), anchor


def quoted(pattern):
    """Each page with the words in its backquotes, or at the start of a command, that match."""
    for page, text in PAGES.items():
        if page in NAME_OTHER_THINGS:
            continue
        words = re.findall(r"`([^`\s]+)[^`]*`", prose(text))
        words += re.findall(r"^(?:scripts|tests)/\S+", text, re.M)
        yield from ((page, word) for word in words if re.fullmatch(pattern, word))


class References(unittest.TestCase):
    maxDiff = None

    def test_links_lead_to_pages_and_headings(self):
        broken = [f"{page}: {target}#{anchor}" for page in PAGES for target, anchor in links(page)
                  if target not in PAGES or anchor and anchor not in anchors(PAGES[target])]
        self.assertEqual(broken, [])

    def test_every_page_is_in_a_table_of_contents(self):
        listed = {target for page in ("README.md", "docs/internals/README.md")
                  for target, _ in links(page)}
        self.assertEqual(set(PAGES) - listed, {"README.md"})

    def test_paths_exist(self):
        """A path may leave out the folders that it starts with."""
        tree = "".join(f"/{name}/\n" for name in FILES)

        def exists(path):
            return re.search("/" + re.escape(path.rstrip("/")).replace(r"\*", "[^/]*") + "/", tree)

        missing = [f"{page}: {path}"
                   for page, path in quoted(r"[\w.*-]+(/[\w.*/-]*|\.(cpp|h|cl|def|py|txt|fbs|\*))")
                   if not OUTSIDE_THE_TREE.match(path) and not exists(path)]
        self.assertEqual(missing, [])

    def test_names_occur_in_the_code(self):
        words = set(re.findall(r"\w+", "\n".join([*CODE, *CODE.values()])))
        names = quoted(r"[a-z]+(_[a-z0-9]+)+|R600CL_\w+|(?:[A-Z][a-z]+)+(::\w+)?")
        self.assertEqual([f"{page}: {name}" for page, name in names
                          if not words.issuperset(name.split("::"))], [])

    def test_pages_that_the_code_names_exist(self):
        self.assertEqual([f"{name}: {page}" for name, text in CODE.items()
                          for page in re.findall(r"docs/[\w/-]+\.md", text)
                          if page not in PAGES], [])

    def assert_lists(self, page, file, pattern):
        names = re.findall(pattern, CODE[file], re.M)
        self.assertTrue(names, f"{file} has nothing like {pattern}")
        self.assertEqual([name for name in names if f"`{name}`" not in PAGES[page]], [])

    def test_every_setting_is_described(self):
        self.assert_lists("docs/settings.md", "support/settings.cpp", r'"(R600CL_\w+)"')

    def test_every_pass_is_described(self):
        self.assert_lists("docs/internals/back-end.md", "compiler/backend/pipeline/pipeline.cpp",
                          r'^ +\{"(\w+)",')


if __name__ == "__main__":
    unittest.main()
