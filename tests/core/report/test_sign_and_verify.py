import random
import re
import shutil
import socket
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from io import BytesIO
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric import ed25519, rsa
from cryptography.hazmat.primitives.serialization import (
    Encoding,
)
from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import fields, signers
from reportlab.pdfgen.canvas import Canvas

from overread.domain.errors import InputError
from overread.report import keys
from overread.report.keys import SigningKey, load_pkcs12, workstation_key, workstation_roots
from overread.report.signing import sign_pdf
from overread.report.verification import verify_pdf
from support.certificates import export, issue


def repaint(pdf):
    """Replace the page by a well-formed incremental update."""
    writer = IncrementalPdfFileWriter(BytesIO(pdf))
    page, _ = writer.find_page_for_modification(0)
    square = generic.StreamObject(stream_data=b"0 0 500 500 re f")
    page.get_object()["/Contents"] = writer.add_object(square)
    writer.mark_update(page)
    output = BytesIO()
    writer.write(output)
    return output.getvalue()


@pytest.fixture(scope="module")
def pdf():
    output = BytesIO()
    canvas = Canvas(output)
    canvas.drawString(72, 720, "Sensitivity 0.91")
    canvas.save()
    return output.getvalue()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace") / "keys"
    workstation_key(folder)
    return folder


@pytest.fixture(scope="module")
def signed(pdf, folder):
    return sign_pdf(pdf, workstation_key(folder), "Audit report")


@pytest.fixture(scope="module")
def hospital():
    return issue("Test hospital root", usage="key_cert_sign")


@pytest.fixture
def hospital_root(hospital, tmp_path):
    path = tmp_path / "hospital.der"
    path.write_bytes(hospital.certificate.public_bytes(Encoding.DER))
    return path


@pytest.fixture
def verify(tmp_path):
    def verify(content, roots=()):
        path = tmp_path / "report.pdf"
        path.write_bytes(content)
        return verify_pdf(path, roots)

    return verify


def test_a_workstation_signature_is_trusted_only_with_its_root(signed, folder, verify):
    result = verify(signed, workstation_roots(folder))
    (signer,) = result.signers
    assert (result.intact, result.trusted, signer.workstation_key) == (True, True, True)
    assert "not a person" in signer.name
    assert signer.fingerprint == workstation_key(folder).identity.fingerprint
    assert abs(datetime.fromisoformat(signer.signed_at) - datetime.now(UTC)) < timedelta(hours=1)
    assert "signing PC's clock" in result.message

    elsewhere = verify(signed)
    assert (elsewhere.intact, elsewhere.trusted) == (True, False)


def test_a_root_that_only_shares_the_name_gives_no_trust(pdf, hospital_root, verify):
    impostor = issue("Test signer", issue("Test hospital root", usage="key_cert_sign"))
    result = verify(sign_pdf(pdf, impostor, "Audit"), [hospital_root])
    assert (result.intact, result.trusted) == (True, False)


@pytest.mark.parametrize(
    ("kind", "usage", "password"),
    [
        ("rsa", "content_commitment", "pässword"),
        ("ec", "digital_signature", None),
        ("ec", None, "x"),
    ],
)
def test_a_personal_key_signs(
    kind, usage, password, pdf, hospital, hospital_root, verify, tmp_path
):
    private_key = rsa.generate_private_key(65537, 2048) if kind == "rsa" else None
    department = issue("Test department", hospital, usage="key_cert_sign")
    issued = issue("Test signer 放射科", department, usage=usage, key=private_key)
    key = load_pkcs12(export(issued, tmp_path / "key.p12", password), password)
    result = verify(sign_pdf(pdf, key, "Geprüft 已审核"), [hospital_root])
    assert (result.intact, result.trusted) == (True, True)
    assert [(s.name, s.issuer, s.workstation_key) for s in result.signers] == [
        ("Test signer 放射科", "Test department", False)
    ]


def test_an_expired_certificate_is_intact_but_not_trusted(pdf, hospital, hospital_root, verify):
    result = verify(
        sign_pdf(pdf, issue("Test signer", hospital, days=(-9, -1)), "Audit"), [hospital_root]
    )
    assert (result.intact, result.trusted) == (True, False)
    assert "expired on" in result.message


@pytest.mark.parametrize(
    ("made", "password", "cause"),
    [
        ({}, "other", "password .* is wrong"),
        ({}, None, "needs a password"),
        ({"days": (-9, -1)}, "secret", "expired on"),
        ({"days": (2, 9)}, "secret", "not valid until"),
        ({"usage": "key_encipherment"}, "secret", "forbids signing"),
        ({"key": ed25519.Ed25519PrivateKey.generate()}, "secret", "RSA or EC"),
    ],
)
def test_an_unusable_key_is_refused_with_its_cause(made, password, cause, hospital, tmp_path):
    path = export(issue("Test signer", hospital, **made), tmp_path / "key.p12")
    with pytest.raises(InputError, match=cause):
        load_pkcs12(path, password)


def test_a_file_that_is_no_key_is_refused(hospital, hospital_root, tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "text").write_text("a note")
    export(SigningKey(None, hospital.certificate, ()), tmp_path / "public.p12")
    causes = {
        "absent": "cannot be read",
        "empty": "not a PKCS#12",
        "text": "not a PKCS#12",
        hospital_root.name: "not a PKCS#12",
        "public.p12": "no private key",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            load_pkcs12(tmp_path / name, "secret")


def test_asking_for_roots_creates_nothing(tmp_path):
    assert workstation_roots(tmp_path / "keys") == []
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no POSIX modes")
def test_the_workstation_key_is_private(folder):
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in [folder, *folder.rglob("*")]}
    assert modes == {"keys": 0o700, "workstation": 0o700, "signer.p12": 0o600, "root.pem": 0o600}


def test_racing_first_uses_agree_on_one_key(tmp_path):
    with ThreadPoolExecutor(3) as pool:
        made = list(pool.map(workstation_key, [tmp_path] * 3))
    assert len({key.identity.fingerprint for key in made}) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["workstation"]


def test_a_kill_half_way_leaves_no_half_key(tmp_path):
    script = (
        "import os, pathlib, sys; from overread.report.keys import workstation_key;"
        "os.fsync = lambda _: os._exit(9); workstation_key(pathlib.Path(sys.argv[1]))"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == 9
    assert workstation_roots(tmp_path) == []
    assert workstation_key(tmp_path).identity.workstation_key


@pytest.mark.parametrize("name", ["signer.p12", "root.pem"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(b"0\x82")])
def test_a_damaged_workstation_key_is_never_replaced(name, damage, folder, tmp_path, monkeypatch):
    copy = shutil.copytree(folder, tmp_path / "keys")
    damage(copy / "workstation" / name)
    monkeypatch.setattr(keys, "_generate", lambda: pytest.fail("a new key was made"))
    with pytest.raises(InputError, match="damaged"):
        workstation_key(copy)


def test_one_changed_byte_is_noticed_anywhere(pdf, hospital, hospital_root, verify):
    # No root is embedded, so no signature in the file protects the department's certificate.
    department = issue("Test department", hospital, usage="key_cert_sign")
    signed = sign_pdf(pdf, issue("Test signer", department), "Audit")
    assert verify(signed, [hospital_root]).trusted
    start, end = re.search(rb"/Contents (<[0-9A-F]+>)", signed).span(1)
    draw = random.Random(0)
    changes = [(at, signed[at] ^ 1) for at in draw.sample(range(len(signed)), 150)]
    changes += [(at, signed[at] ^ 1) for at in (0, start, end - 2, end - 1, len(signed) - 1)]
    for at in [*range(start + 1, start + 120), *draw.sample(range(start + 1, end - 1), 250)]:
        changes.append((at, ord("1" if signed[at] == ord("0") else "0")))
    letters = [at for at in range(start, end) if signed[at] in b"ABCDEF"]
    changes += [(at, signed[at] | 0x20) for at in draw.sample(letters, 10)]
    changes.append((end - 2, ord(" ")))

    def survives(at, byte):
        result = verify(signed[:at] + bytes([byte]) + signed[at + 1 :], [hospital_root])
        return result.intact or result.trusted or any(s.trusted for s in result.signers)

    assert [change for change in changes if survives(*change)] == []


@pytest.mark.parametrize(
    "alter",
    [
        lambda pdf: pdf + b"\n",
        lambda pdf: pdf + b"\0",
        lambda pdf: pdf + b"% a note\n",
        lambda pdf: b"\n" + pdf,
        lambda pdf: pdf[:-1],
        repaint,
    ],
)
def test_added_or_removed_bytes_are_noticed(alter, signed, folder, verify):
    result = verify(alter(signed), workstation_roots(folder))
    assert (result.intact, result.trusted) == (False, False)


def test_a_second_person_can_sign(signed, folder, hospital, hospital_root, verify):
    twice = sign_pdf(signed, issue("Test reviewer", hospital), "Reviewed")
    result = verify(twice, workstation_roots(folder))
    assert (result.intact, result.trusted) == (True, False)
    assert [(s.workstation_key, s.trusted) for s in result.signers] == [
        (True, True),
        (False, False),
    ]
    assert verify(twice, [hospital_root, *workstation_roots(folder)]).trusted


def test_a_second_signature_does_not_excuse_a_change(signed, hospital, hospital_root, verify):
    twice = sign_pdf(repaint(signed), issue("Test reviewer", hospital), "Reviewed")
    result = verify(twice, [hospital_root])
    assert not result.intact
    assert [(s.intact, s.trusted) for s in result.signers] == [(False, False), (True, False)]


@pytest.mark.parametrize(
    ("box", "intact", "words"),
    [(None, True, "another program"), ((60, 700, 300, 740), False, "visible stamp")],
)
def test_another_program_may_sign_but_not_draw(
    box, intact, words, signed, hospital, verify, tmp_path
):
    path = export(issue("Test reviewer", hospital), tmp_path / "key.p12", None)
    twice = signers.sign_pdf(
        IncrementalPdfFileWriter(BytesIO(signed)),
        signers.PdfSignatureMetadata(field_name="Review"),
        signers.SimpleSigner.load_pkcs12(path),
        new_field_spec=fields.SigFieldSpec("Review", box=box),
    )
    result = verify(twice.getvalue())
    assert result.intact == intact
    assert words in result.message


def test_a_file_without_a_readable_signature_gets_a_plain_answer(pdf, signed, verify):
    cases = [(pdf, "no signature"), (b"", "not a PDF"), (signed[:900], "damaged")]
    for content, words in cases:
        result = verify(content)
        assert (result.intact, result.trusted, result.signers) == (False, False, ())
        assert words in result.message


def test_bad_paths_and_roots_are_input_errors(signed, verify, tmp_path):
    for path in (tmp_path / "absent.pdf", tmp_path):
        with pytest.raises(InputError, match="cannot be read"):
            verify_pdf(path, [])
    with pytest.raises(InputError, match=r"root certificate .* cannot be read"):
        verify(signed, [tmp_path / "absent.pem"])
    for content in (b"", b"a note", b"-----BEGIN CERTIFICATE-----\nAA\n"):
        (tmp_path / "root.pem").write_bytes(content)
        with pytest.raises(InputError, match="not a certificate"):
            verify(signed, [tmp_path / "root.pem"])


def test_neither_network_nor_system_roots_are_consulted(pdf, folder, verify, monkeypatch):
    attempts = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args, **_: attempts.append(args))
    monkeypatch.setattr("oscrypto.trust_list.get_list", lambda *_: attempts.append("store") or [])
    assert verify(sign_pdf(pdf, workstation_key(folder), "Audit")).intact
    assert attempts == []


def test_verification_is_silent(signed, hospital, tmp_path):
    (tmp_path / "untrusted.pdf").write_bytes(signed)
    (tmp_path / "repainted.pdf").write_bytes(
        sign_pdf(repaint(signed), issue("Test reviewer", hospital), "Reviewed")
    )
    script = (
        "import logging, pathlib, sys; from overread.report.verification import verify_pdf;"
        "logging.basicConfig();"
        "print([verify_pdf(p, []).intact for p in sorted(pathlib.Path(sys.argv[1]).iterdir())])"
    )
    done = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == ("[False, True]", "")


@pytest.mark.skipif(not shutil.which("pdfsig"), reason="poppler's pdfsig is not installed")
def test_poppler_agrees(signed, hospital, tmp_path):
    def pdfsig(content):
        (tmp_path / "report.pdf").write_bytes(content)
        command = ["pdfsig", "-nocert", tmp_path / "report.pdf"]
        return subprocess.run(command, capture_output=True, text=True).stdout

    for words in ("Signature is Valid", "ETSI.CAdES.detached", "SHA-256", "Total document signed"):
        assert words in pdfsig(signed)
    twice = sign_pdf(signed, issue("Test reviewer", hospital), "Reviewed")
    assert pdfsig(twice).count("Signature is Valid") == 2
    assert "Digest Mismatch" in pdfsig(signed.replace(b"Helvetica", b"Helvetico", 1))
