"""The engine's advice names commands and options. On this page it names controls."""

import re

_CONTROLS = {
    "since": "New studies from",
    "tool-version": "Version",
    "modality": "Images",
    "label-column": "Labels",
    "weights": "Start from",
    "architecture": "Network",
    "size": "Image side",
    "epochs": "Most steps",
    "unfreeze": "Layers",
}
_REWRITES = (
    (r'add --scanner "(.*?)"\.', r"choose \1 under “Scanner”."),
    (r"with --lasting-change", "with “The change is lasting” ticked"),
    (r"--full-audit runs", "“Audit again in full” runs"),
    (r"leave --from-audit out", "choose “Audit it first”"),
    (r"Leave out --remedy", "Tick “New threshold”"),
    (r" \(--chosen-by flag\)", ""),
    (r" \(--chosen-by truth\)", ", under “Labels chosen”"),
    (
        r"\(`overread review draw`\), or give a table \(--labels\)",
        "under Monitor, Performance, or add a table of labels there",
    ),
    (r" \(--(?:labels|despite REASON)\)", ""),
    (r"with `overread repair`", "under Start"),
    (r"Give --weights (?=a )", "Under “Start from”, give "),
    (r"Without --weights", "From scratch"),
    (r"Give --architecture", "Under “Network”, choose"),
    (r"(?:with|as) --(label-column|weights)\b", r"under --\1"),
    *((rf"--{option}\b", f"“{control}”") for option, control in _CONTROLS.items()),
    (r"`", ""),
)
_NO_CONTROL = " Options that begin with two dashes are set on the command line."


def for_window(text: str) -> str:
    for pattern, words in _REWRITES:
        text = re.sub(pattern, words, text)
    return text + _NO_CONTROL * bool(re.search(r" --[a-z]", text))
