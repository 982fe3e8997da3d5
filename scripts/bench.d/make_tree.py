"""Writes a tree of documents: make_tree.py FOLDER FILES LARGEST. Each matter has 50 files of up to LARGEST random bytes."""

import random
import sys
from pathlib import Path


def main(root: Path, files: int, largest: int) -> None:
    chance = random.Random(1)
    for number in range(files):
        matter = number // 50
        folder = root / f"Client {matter // 4}" / f"{1000 + matter} - Matter" / ("Drafts" if number % 5 else "Signed")
        if number % 50 < 2:
            folder.mkdir(parents=True, exist_ok=True)
        (folder / f"Letter {number}.pdf").write_bytes(chance.randbytes(chance.randint(0, largest)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
