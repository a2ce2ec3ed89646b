"""What the memory benchmark needs of SQLite itself, which Node 20 lacks."""

import os
import sqlite3
import sys
import time
from pathlib import Path

job, database, *folder = sys.argv[1:]
connection = sqlite3.connect(database)
if job == "bare":
    # Prints the milliseconds that one transaction takes to insert the notes, which are read beforehand.
    texts = [(path.read_text(),) for path in Path(folder[0]).rglob("*.md")]
    began = time.perf_counter()
    with connection:
        connection.execute("CREATE VIRTUAL TABLE notes USING fts5(text, tokenize = 'porter unicode61')")
        connection.executemany("INSERT INTO notes VALUES (?)", texts)
    print((time.perf_counter() - began) * 1000)
else:
    # Gives every passage a random vector, since embedding 100,000 takes an hour.
    digests = connection.execute("SELECT digest FROM passages").fetchall()
    with connection:
        connection.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", ((it, os.urandom(384)) for (it,) in digests))
