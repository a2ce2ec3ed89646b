"""Works out who owes what after a trip."""
