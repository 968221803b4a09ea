"""Blanks the English around a proof's mathematics, where its writer forgot to start it with #."""

import re

from pcagrade.proofs.symbols import Vocabulary

_REASONS = (
    "by|since|because|as|using|use|from|via|where|with|which|given|substituting|substitute|sub|apply|applying"
    "|definition|def|facts?|algebra|transpose of|simplify|simplifying|expand|expanding|cyclic|plug|plugging"
)
REASON = re.compile(rf"(?<![^\s,;(\[])({_REASONS})\b", re.IGNORECASE)
_CONNECTIVE = re.compile(
    r"(?<![\w\\])(we (?:have|get|obtain|find|see)(?: that)?|gives|so|thus|hence|therefore|then|and)\b"
    r"|=>|[⇒⟹∴]|\\(?:Rightarrow|implies|therefore|newline)\b",
    re.IGNORECASE,
)
_WORD = re.compile(r"(?<![\w\\.])[A-Za-z][a-z]+(?![\w({^']|\.\w)")
_OPENING_WORD = re.compile(r" *([A-Za-z][a-z]{2,}|[Ww]e|[Tt]o|[Ii][tsn]|of|by|an?|WTS)(?=[ ,.:!]|$)[,.:!]?")
_OPERATOR_NEXT = re.compile(r" *[-+*@/^=(]")
_OPERATOR_WORDS = ("tr", "trace", "sqrt", "inv", "norm")
_LEAD_IN = re.compile(
    r"(?:\b(?:have|get|with|from|consider|compute|is|that|so|then|now|thus|hence|therefore),?|:)\Z",
    re.IGNORECASE,
)
# A name that the writer coins for the start, as in `C_Z = Z'Z/n`.
_LABEL = re.compile(r" *(\\?[A-Za-zΣ]{1,12} {0,9}_ {0,9}(?:[Zz]|\{[Zz]\})|C|[Cc]ov(?:ariance|Z)?) *(?=:?=)")
_LINE_END = re.compile(r"\n|\\\\")
_CLAUSE_END = re.compile(r"[,:]|\b(?:we|gives)\b")


def blank(text: str, start: int, end: int) -> str:
    return text[:start] + " " * (end - start) + text[end:]


def line_end(text: str, start: int) -> int:
    found = _LINE_END.search(text, start)
    return found.start() if found else len(text)


def without_prose(text: str, vocabulary: Vocabulary) -> str:
    lines = _without_bracketed_remarks(text, vocabulary).split("\n")
    for clean in (_without_opening_words, _without_reasons, _without_connectives, _without_label):
        lines = [clean(line, vocabulary) for line in lines]
    return "\n".join(lines)


def _is_english(word: str, vocabulary: Vocabulary) -> bool:
    """Where b and y are symbols, `by` is their product."""
    known = word in vocabulary.names or word.lower() in _OPERATOR_WORDS
    return not known and not set(word) <= {"I", *vocabulary.symbols}


def _without_bracketed_remarks(text: str, vocabulary: Vocabulary) -> str:
    """Drop `(by symmetry)` and `[S Q = Q L]`."""
    opened: list[int] = []
    for bracket in re.finditer(r"[(\[)\]\n]", text):
        if bracket[0] == "\n":
            opened.clear()
        elif bracket[0] in "([":
            opened.append(bracket.start())
        elif opened:
            start = opened.pop()
            inside = text[start + 1 : bracket.start()].lstrip()
            reason = REASON.match(inside)
            if "=" in inside.replace("ord=", "") or (reason and _is_english(reason[1], vocabulary)):
                text = blank(text, start, bracket.end())
    return text


def _without_opening_words(line: str, vocabulary: Vocabulary) -> str:
    """Drop a whole sentence, or the words that lead into an equation."""
    end = 0
    while (word := _OPENING_WORD.match(line, end)) and _is_english(word[1], vocabulary):
        if not end and (REASON.match(word[1]) or _OPERATOR_NEXT.match(line, word.end(1))):
            return line
        end = word.end()
    if end and "=" not in line:
        # "We have Z'Z/n" starts a chain, but "Now substitute Z" only mentions a symbol.
        more_words = any(_is_english(each, vocabulary) for each in _WORD.findall(line, end))
        if more_words or not _LEAD_IN.search(line, 0, end):
            end = len(line)
    return blank(line, 0, end)


def _without_reasons(line: str, vocabulary: Vocabulary) -> str:
    """A reason runs to the end of its line, unless it comes first: `Since Q'Q = I, A = B`."""
    for reason in REASON.finditer(line):
        start = reason.start()
        if line.startswith(reason[1], start) and _is_english(reason[1], vocabulary):
            clause = None if line[:start].strip() else _CLAUSE_END.search(line, start)
            leads_in = clause is not None and "=" in line[clause.start() :]
            line = blank(line, start, clause.start() if clause and leads_in else line_end(line, start))
    return line


def _without_connectives(line: str, vocabulary: Vocabulary) -> str:
    """A word such as "hence" ends one statement and begins the next, as a semicolon does."""

    def semicolon(found: re.Match[str]) -> str:
        return ";".ljust(len(found[0])) if _is_english(found[0], vocabulary) else found[0]

    return _CONNECTIVE.sub(semicolon, line)


def _without_label(line: str, vocabulary: Vocabulary) -> str:
    label = _LABEL.match(line)
    if label is None or label[1] in vocabulary.names:
        return line
    return blank(line, 0, line.index("=", label.end()) + 1)
