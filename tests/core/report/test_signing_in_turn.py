"""Visible blocks, and keys on a token."""

import shutil
import subprocess
from io import BytesIO
from pathlib import Path

import pkcs11
import pytest
from asn1crypto import x509 as asn1
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from pkcs11.util.x509 import decode_x509_certificate
from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import fields
from reportlab.pdfgen.canvas import Canvas

from overread import InputError
from overread.report.keys import load_pkcs12, personal_key
from overread.report.signature_blocks import boxes, check_approvable, sign_block
from overread.report.signing import sign_pdf, with_blocks
from overread.report.token import load_token_key
from overread.report.verification import verify_content
from support.certificates import issue

PIN = "246810"


@pytest.fixture(scope="module")
def hospital():
    return issue("Test hospital root", usage="key_cert_sign")


@pytest.fixture(scope="module")
def roots(hospital, tmp_path_factory):
    path = tmp_path_factory.mktemp("roots") / "hospital.pem"
    path.write_bytes(hospital.certificate.public_bytes(Encoding.PEM))
    return [path]


@pytest.fixture(scope="module")
def plain():
    canvas = Canvas(output := BytesIO())
    canvas.drawString(72, 720, "Sensitivity 0.91")
    canvas.save()
    return output.getvalue()


@pytest.fixture(scope="module")
def submitted(plain, hospital):
    return sign_block(with_blocks(plain, boxes(595)), issue("Author", hospital), "author")


def with_field_changed(pdf, name, key, value):
    writer = IncrementalPdfFileWriter(BytesIO(pdf))
    _, _, reference = next(fields.enumerate_sig_fields(writer, with_name=name))
    reference.get_object()[key] = value(writer)
    writer.mark_update(reference)
    writer.write(output := BytesIO())
    return output.getvalue()


def over_the_verdict(_):
    return generic.ArrayObject(map(generic.NumberObject, (60, 700, 300, 740)))


def forged_look(writer):
    box = {"/BBox": generic.ArrayObject(map(generic.NumberObject, (0, 0, 200, 70)))}
    stream = generic.StreamObject(box, stream_data=b"0 0 200 70 re f")
    return generic.DictionaryObject({"/N": writer.add_object(stream)})


def test_the_approvers_block_leaves_the_report_unchanged(submitted, hospital, roots):
    found = verify_content(sign_block(submitted, issue("Chair", hospital), "approver"), roots)
    assert (found.intact, found.trusted, found.awaiting) == (True, True, ())
    assert "signing PC's clock" in found.message


@pytest.mark.parametrize(
    ("field", "key", "value"),
    [("Approver", "/Rect", over_the_verdict), ("Author", "/AP", forged_look)],
)
def test_the_approver_can_neither_move_a_block_nor_redraw_the_authors(
    field, key, value, submitted, hospital, roots
):
    changed = with_field_changed(submitted, field, key, value)
    assert not verify_content(
        sign_block(changed, issue("Chair", hospital), "approver"), roots
    ).intact


def test_an_empty_block_cannot_be_made_to_look_signed(submitted, hospital, roots):
    changed = with_field_changed(submitted, "Approver", "/AP", forged_look)
    assert not verify_content(sign_pdf(changed, issue("Other", hospital), "Seen"), roots).intact


def test_only_an_unchanged_report_with_a_block_can_be_approved(plain, submitted, hospital):
    chair = issue("Chair", hospital).identity
    for pdf, words in (
        (submitted + b"\n%more", "cannot be approved"),
        (sign_pdf(plain, issue("Author", hospital), "Audit"), "no block"),
        (with_blocks(plain, boxes(595)), "no signature"),
    ):
        with pytest.raises(InputError, match=words):
            check_approvable(verify_content(pdf, []), chair)


def test_a_self_made_key_is_locked_and_trusted_only_with_its_root(submitted, roots, tmp_path):
    bundle, root, _ = personal_key("Chair", "a long password")
    (tmp_path / "own.p12").write_bytes(bundle)
    (tmp_path / "own.pem").write_bytes(root)
    with pytest.raises(InputError, match="needs a password"):
        load_pkcs12(tmp_path / "own.p12", None)
    signed = sign_block(submitted, load_pkcs12(tmp_path / "own.p12", "a long password"), "approver")
    assert [at.trusted for at in verify_content(signed, roots).signers] == [True, False]
    assert verify_content(signed, [*roots, tmp_path / "own.pem"]).trusted


@pytest.fixture(scope="module")
def token(hospital, tmp_path_factory):
    """SoftHSM's library, with one token that holds an RSA key, an EC key and their root."""
    library = next(Path("/usr/lib").glob("softhsm/libsofthsm2.so"), None)
    if not (library and shutil.which("softhsm2-util")):
        pytest.skip("SoftHSM is not installed")
    folder = tmp_path_factory.mktemp("token")
    (folder / "softhsm.conf").write_text(f"directories.tokendir = {folder}\n")
    keys = {
        "01": issue("Chair RSA", hospital, key=rsa.generate_private_key(65537, 2048)),
        "02": issue("Chair EC", hospital),
    }

    def util(*arguments):
        subprocess.run(["softhsm2-util", "--pin", PIN, *arguments], check=True, capture_output=True)

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SOFTHSM2_CONF", str(folder / "softhsm.conf"))
        util("--init-token", "--free", "--label", "Card", "--so-pin", "13579246")
        for number, key in keys.items():
            secret = key.private_key.private_bytes(
                Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()
            )
            (file := folder / "key.pem").write_bytes(secret)
            util("--import", file, "--token", "Card", "--label", number, "--id", number)
        with pkcs11.lib(str(library)).get_token(token_label="Card").open(True, PIN) as session:
            for number, key in (keys | {"03": hospital}).items():
                der = asn1.Certificate.load(key.certificate.public_bytes(Encoding.DER)).dump()
                naming = {
                    pkcs11.Attribute.TOKEN: True,
                    pkcs11.Attribute.ID: bytes.fromhex(number),
                    pkcs11.Attribute.LABEL: f"key {number}",
                }
                session.create_object(decode_x509_certificate(der) | naming)
        yield library


@pytest.mark.parametrize(("label", "name"), [("key 01", "Chair RSA"), ("Chair EC", "Chair EC")])
def test_a_token_signs(label, name, token, submitted, roots, tmp_path):
    signed = sign_block(submitted, load_token_key(token, label, PIN), "approver")
    found = verify_content(signed, roots)
    assert (found.intact, found.trusted, found.signers[-1].name) == (True, True, name)
    if shutil.which("pdfsig"):
        (tmp_path / "signed.pdf").write_bytes(signed)
        said = subprocess.run(["pdfsig", tmp_path / "signed.pdf"], capture_output=True, text=True)
        assert said.stdout.count("Signature is Valid") == 2


@pytest.mark.parametrize(
    ("label", "pin", "words"),
    [
        (None, PIN, "Name one key.*Chair RSA"),
        ("key 03", PIN, "Name one key"),
        ("key 01", "000000", "PIN is wrong"),
        ("key 01", None, "needs its PIN"),
    ],
)
def test_a_token_that_cannot_sign_says_why(label, pin, words, token):
    with pytest.raises(InputError, match=words):
        load_token_key(token, label, pin)


def test_a_file_that_is_no_library_is_refused(tmp_path):
    (tmp_path / "card.so").write_text("not a library")
    with pytest.raises(InputError, match="cannot be loaded as a PKCS#11 library"):
        load_token_key(tmp_path / "card.so", None, PIN)
