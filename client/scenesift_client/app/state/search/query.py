"""Edits to the text of a query."""

import re


def with_concept(q: str, concept: str) -> str:
    return _tidy(f"{q}, {concept}")


def without_exclusion(q: str, text: str) -> str:
    """Remove "-text" from the query and leave the rest as typed."""
    words = r"\s+".join(map(re.escape, text.split()))
    # "-boat" must not take the start of "-boat ramp", so a whole term is tried first.
    for ending in (r"\s*(?:,|$)|\s+-", r"\s"):
        # An "or" that joined it to another exclusion goes with it.
        pattern = rf"(?<![^\s,])(?:-{words}\s+or(?=\s+-)|(?:or\s+)?-{words}(?={ending}))"
        shorter, found = re.subn(pattern, "", q, count=1, flags=re.IGNORECASE)
        if found:
            return _tidy(shorter)
    return q


def _tidy(q: str) -> str:
    terms = (" ".join(term.split()) for term in q.split(","))
    return ", ".join(term for term in terms if term)
