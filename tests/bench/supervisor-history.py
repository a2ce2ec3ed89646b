"""supervisor-history.py DATA_FOLDER RUN EVENTS: repeats a run, under new ids, until the journal has that many events."""

import hashlib
import json
import sqlite3
import sys
from pathlib import Path

home, run, wanted = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
database = sqlite3.connect(home / "reeve.db")
events = database.execute("SELECT at, privacy, event FROM journal WHERE operation = ? ORDER BY seq", [run]).fetchall()
record = database.execute("SELECT * FROM operations WHERE id = ?", [run]).fetchone()
seq, head = database.execute("SELECT seq, hash FROM journal ORDER BY seq DESC LIMIT 1").fetchone()


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


while seq < wanted:
    copy = sha256(str(seq))[: len(run)]
    row = [None] + [cell.replace(run, copy) if isinstance(cell, str) else cell for cell in record[1:]]
    database.execute(f"INSERT INTO operations VALUES ({', '.join('?' * len(row))})", row)
    for at, privacy, event in events:
        seq, event = seq + 1, event.replace(run, copy)
        digest = sha256(event)
        head = sha256(json.dumps([head, seq, at, copy, privacy, digest], separators=(",", ":")))
        database.execute("INSERT INTO journal VALUES (?, ?, ?, ?, ?, ?, ?)", [seq, at, copy, privacy, digest, head, event])

database.commit()
database.close()
(home / "journal.head").write_text(f"{seq:020} {head}\n")
