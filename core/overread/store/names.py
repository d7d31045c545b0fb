from overread.domain.errors import InputError


def unknown_name(kind: str, name: str, known: list[str], command: str) -> InputError:
    if known:
        remedy = f"This workspace has: {', '.join(known[:20])}."
    else:
        remedy = f"This workspace has none yet; see `overread {command}`."
    return InputError(f"There is no {kind} named '{name}'. {remedy}")
