"""Scores `layover suggest` on pairs of schemas against their answer keys.

Usage: score_suggestions.py LAYOVER FOLDER [--each]

FOLDER has a folder for each pair, with old.sql, new.sql and expected.txt. With --each, every
wrong or missed proposal is listed too.
"""

import json
import re
import sqlite3
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

KINDS = ("table", "field", "reference", "value")
LEVELS = ("sure", "likely", "possible")

# A kind, and then the columns of its line in expected.txt.
Line = tuple[str, ...]


def line(kind: str, *parts: str) -> Line:
    """Makes the source's names and their staged forms equal. A value is kept as it is."""
    names = 2 if kind == "value" else len(parts)
    plain = (re.sub("[^a-z0-9]", "", name.lower()) for name in parts[:names])
    return (kind, *plain, *parts[names:])


def proposals(output: str) -> Iterator[tuple[Line, str]]:
    for each in json.loads(output)["tables"]:
        table = each["table"]
        if each["to"]:
            yield line("table", table, each["to"]), each["confidence"]
        for found in each["references"]:
            column = "".join(found["columns"])
            yield line("reference", table, column, found["table"]), found["confidence"]
        for field in each["fields"]:
            for column in field["from"]:
                yield line("field", table, column, field["field"]), field["confidence"]
            for value in field["values"]:
                if value["to"] is not None:
                    pair = value["value"], value["to"]
                    yield line("value", table, field["from"][0], *pair), value["confidence"]


def written_references(project: str) -> Iterator[tuple[Line, bool]]:
    """Yields the references that init wrote, each with whether it is a guess."""
    table = ""
    for text in project.splitlines():
        if found := re.fullmatch(r"  (\w+):", text):
            table = found[1]
        elif found := re.fullmatch(r"      (\w+): (\w+)( +# no foreign key.*)?", text):
            yield line("reference", table, found[1], found[2]), bool(found[3])


def propose(layover: str, pair: Path) -> tuple[dict[Line, str], set[Line]]:
    """Returns what is proposed, with how sure it is, and the references that are declared."""
    with tempfile.TemporaryDirectory() as work:

        def run(*arguments: str) -> str:
            done = subprocess.run([layover, *arguments], cwd=work, capture_output=True, text=True)
            if done.returncode != 0:
                sys.exit(f"{pair.name}: {done.stderr}")
            return done.stdout

        for name in ("old", "new"):
            with closing(sqlite3.connect(f"{work}/{name}.db")) as database:
                database.executescript((pair / f"{name}.sql").read_text(encoding="utf-8"))
        run("init", ".", "--source", "sqlite:old.db", "--destination", "sqlite:new.db")
        written = dict(written_references(Path(work, "layover.yml").read_text(encoding="utf-8")))
        try:
            run("backup")
            proposed = dict(proposals(run("suggest", "--json")))
        finally:
            run("db", "stop")
    # A guess of init's is in force unless suggest speaks of its column, so it counts as sure.
    reviewed = {key[:3] for key in proposed if key[0] == "reference"}
    proposed |= {key: "sure" for key, guess in written.items() if guess and key[:3] not in reviewed}
    return proposed, {key for key, guess in written.items() if not guess}


def main(layover: str, folder: str, *options: str) -> None:
    counts: Counter[tuple[str, str]] = Counter()
    for pair in sorted(path for path in Path(folder).iterdir() if path.is_dir()):
        proposed, declared = propose(layover, pair)
        key = (pair / "expected.txt").read_text(encoding="utf-8").splitlines()
        expected = {line(*text.split("\t")) for text in key if "\t" in text} - declared
        counts.update((each[0], "expected") for each in expected)
        for each, level in proposed.items():
            # A value that can go as it is needs no entry in the key.
            if each in expected or each[0] != "value" or each[3] != each[4]:
                counts[each[0], level + (" right" if each in expected else " wrong")] += 1
        if "--each" in options:
            for each in sorted(expected | proposed.keys()):
                verdict = "right" if each in expected else "wrong"
                print(pair.name, proposed.get(each, "missed"), verdict, *each)
    columns = ["expected"] + [f"{level} {verdict}" for level in LEVELS for verdict in ("right", "wrong")]
    print(f"{'':10}" + "".join(f"{column:>16}" for column in columns))
    for kind in KINDS:
        print(f"{kind + 's':10}" + "".join(f"{counts[kind, column]:16}" for column in columns))


if __name__ == "__main__":
    main(*sys.argv[1:])
