"""TOML as people type it, in Notepad or a word processor, with each fault's remedy named."""

import codecs
import re
import tomllib
from typing import Any

from overread_models.errors import ModelError

_STRING_OR_COMMENT = (
    r'"""(?:[^\\]|\\[\s\S])*?"{3,5}|' r"'''[\s\S]*?'{3,5}|" r'"(?:[^"\\\n]|\\.)*"|' r"'[^'\n]*'|#.*"
)
_TYPOGRAPHY = re.compile(
    rf"(?P<kept>{_STRING_OR_COMMENT})"
    r'|[“”„«](?P<double>[^“”"»\n]{0,9999})[“”"»]'
    r"|[\u2018’](?P<single>[^\u2018’'\n]{0,9999})[\u2018’']"
    r"|(?P<minus>[−–])(?=\d)"
    r"|(?P<space>[\u00a0\u2000-\u200f\u202f\u2060\u3000\ufeff])"
)
_SYNTAX_REMEDIES = (
    (r"=\s*$", "Give the key a value, or remove the line."),
    (r"=[^\"'#]*(?<![\d.])\d+,\d", "Write numbers with a decimal point."),
    (r"=\s*(True|TRUE|False|FALSE)\b", "Write true and false in small letters."),
    (r"=\s*\(", "Write a list in square brackets."),
    (r"\\", "Put text that holds a backslash in single quotes."),
    (r"^[\w-]+ +[\w -]*\w\s*=", "Put a name that holds a space in quotes."),
    (r"^[\w\"]+\s*:", "Write key = value; this looks like YAML or JSON."),
    (r"", "Text needs straight quotes, and numbers a decimal point."),
)


def parse_toml(raw: bytes, source: str) -> dict[str, Any]:
    """`source` is what a message calls the file."""
    text = _without_typography(_decode(raw, source))
    _refuse_decimal_commas(text, source)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ModelError(f"{source} {_syntax_fault(error, text)}") from error


def _decode(raw: bytes, source: str) -> str:
    """Notepad writes byte-order marks, UTF-16 and the Windows code page."""
    remedy = "Save it as plain text in UTF-8."
    try:
        if raw.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
            text = raw.decode("utf-32")
        elif raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            text = raw.decode("utf-16")
        elif b"\0" in raw[:2]:
            text = raw.decode("utf-16-be" if raw[0] == 0 else "utf-16-le")
        else:
            text = raw.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        text = raw.decode("cp1252", errors="replace")
        # Other code pages read as runs of accents, or as symbols inside words.
        if re.search(r"\ufffd|[À-ÿ]{4}|[¡-¿][À-ÿ]|[a-z][£¥¯³¹¿][a-z]", re.sub("#.*", "", text)):
            raise ModelError(f"{source} is in an unknown encoding. {remedy}") from error
    text = re.sub(r"\r+\n?", "\n", text.rstrip("\0\x1a"))
    if "\0" in text or text.startswith("{\\rtf"):
        raise ModelError(f"{source} is a word processor's or another program's file. {remedy}")
    return text


def _without_typography(text: str) -> str:
    """Undoes what word processors and web pages do. All of it is invalid TOML where it stands."""

    def plain(match: re.Match[str]) -> str:
        if match.lastgroup in ("double", "single"):
            return f'"{match[match.lastgroup]}"'
        return {"minus": "-", "space": " "}.get(match.lastgroup or "", match[0])

    if fenced := re.fullmatch(r"```\w*(\n.*)```", text.strip(), re.DOTALL):
        text = fenced[1]
    return _TYPOGRAPHY.sub(plain, text)


def _refuse_decimal_commas(text: str, source: str) -> None:
    """TOML reads [0,5, 1] as three numbers. Only the uneven spacing shows that two were meant."""
    code = re.sub(_STRING_OR_COMMENT, lambda match: "\n" * match[0].count("\n"), text)
    for array in re.finditer(r"\[[-+\d\s.,;]*\]", code):
        inside = array[0][1:-1].strip().rstrip(",")
        split = re.search(r"(?<![\d.])\d+,\d+(?![\d.])", inside)
        if split and re.search(r",\s|;|\.", inside):
            line = code.count("\n", 0, array.start()) + 1
            raise ModelError(
                f"{source} has '{split[0]}' on line {line}, which could be one number or two. "
                "Write numbers with a decimal point, and a space after each comma."
            )


def _syntax_fault(error: tomllib.TOMLDecodeError, text: str) -> str:
    cause, _, place = str(error).rpartition(" (at ")
    lines = text.split("\n")
    numbered = re.match(r"line (\d+)", place)
    number = int(numbered[1]) if numbered else text.rstrip().count("\n") + 1
    line = lines[number - 1].strip()[:80]
    if cause.startswith(("Cannot overwrite", "Cannot declare", "Duplicate")):
        return f"gives a key twice, the second time on line {number} ({line}). Keep one."
    remedy = next(remedy for sign, remedy in _SYNTAX_REMEDIES if re.search(sign, line))
    return f"is not valid TOML on line {number} ({line}): {cause}. {remedy}"
