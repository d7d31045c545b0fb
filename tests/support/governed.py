"""A vendor's tool whose figures can be worked out by hand, and whose identifiers can be sought."""

from datetime import date, timedelta

ACCESSION, PATIENT = "ACC4417", "MRN9052"
STUDIES, ILL, MISSED = 1400, 140, 28
OWNER, STOP_RULE = "Imaging lead", "Suspend it below 60% sensitivity."


def add_tool(session, folder, name="T", version="1.0", first=date(2025, 1, 6)):
    """One study in ten has the finding. It misses every fifth of those, and flags no other."""
    results = ["accession,patient_id,study_date,scanner,version,finding,score"]
    labels = ["accession,Nodule"]
    for number in range(STUDIES):
        day, ill = first + timedelta(number // 10), number % 10 == 0
        score, scanner = 0.9 if ill and number % 50 else 0.1, f"CT{number // 10 % 2}"
        study = f"{ACCESSION}{number},{PATIENT}{number // 2},{day},{scanner},{version}"
        results.append(f"{study},Nodule,{score}")
        labels.append(f"{ACCESSION}{number},{ill:d}")
    table = folder / f"{PATIENT} labels.csv"
    table.write_text("\n".join([*labels, f"{ACCESSION}unknown,maybe so"]))
    (folder / "results.csv").write_text("\n".join(results))
    session.run("results import", file=folder / "results.csv", tool=name, threshold=0.5)
    profile = {"go_live": "2025-01-06", "review_date": "2099-03-01", "stop_rule": STOP_RULE}
    session.run("tool set", name=name, owner=OWNER, **profile)
    return table
