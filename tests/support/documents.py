"""Small documents, and the wrappings in which they arrive."""

import io
import zipfile
from datetime import UTC, datetime
from email.message import EmailMessage
from functools import cache

import pymupdf
from PIL import Image


def page(text):
    document = pymupdf.open()
    document.new_page().insert_text((60, 80), text, fontsize=11)
    return bytes(document.tobytes(no_new_id=True))


def _message(subject, *attachments):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "a@example.com", "b@example.com", subject
    message.set_content("Please see the attachment.")
    for index, data in enumerate(attachments):
        kind = "pdf" if data.startswith(b"%PDF") else "xml"
        message.add_attachment(data, "application", kind, filename=f"{index}.{kind}")
    return message


def mailed(*attachments):
    return _message("Document", *attachments).as_bytes()


def forwarded(*attachments):
    message = _message("Fwd: Document")
    message.add_attachment(_message("Document", *attachments))
    return message.as_bytes()


def sheet(*lines):
    """Return a one-page PDF with one line under the other."""
    return page("\n".join(lines))


def receipt_lines(shop, day, total):
    return [shop, "Receipt", f"Date: {day}", f"Coffee    {total}", f"Total: {total} EUR"]


TERMS = sheet("Allgemeine Geschäftsbedingungen", "Je Mahnung berechnen wir 5,00 EUR.")


def joined(first, *others):
    """Return one PDF of all pages, which keeps the files that the first embeds."""
    document = pymupdf.open(stream=first)
    for other in others:
        document.insert_pdf(pymupdf.open(stream=other))
    return bytes(document.tobytes())


def locked(data):
    return pymupdf.open(stream=data).tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="x")


def logo():
    buffer = io.BytesIO()
    Image.new("RGB", (180, 60), "navy").save(buffer, "PNG")
    return buffer.getvalue()


def zipped(*files, **named):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("__MACOSX/post/._0", b"\0\5\26\7")
        for index, data in enumerate(files):
            archive.writestr(f"post/{index}", data)
        for name, data in named.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def outlook(*files):
    from msgforge import Message

    message = Message(subject="Document", text_body="Please see the attachment.")
    for index, data in enumerate(files):
        message.attach_bytes(f"file-{index}", data)
    return message.as_bytes()


@cache
def _signer():
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes
    from cryptography.hazmat.primitives.asymmetric import ec

    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=Sender")
    days = (datetime(2020, 1, 1, tzinfo=UTC), datetime(2040, 1, 1, tzinfo=UTC))
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *days)
    return builder.sign(key, hashes.SHA256()), key, hashes.SHA256()


def p7m(data):
    """Return a PKCS #7 file that holds the data."""
    from cryptography.hazmat.primitives.serialization import Encoding, pkcs7

    builder = pkcs7.PKCS7SignatureBuilder().set_data(data).add_signer(*_signer())
    return builder.sign(Encoding.DER, [pkcs7.PKCS7Options.Binary])


def signed(*files, detached=False):
    """Return an S/MIME mail. Unless `detached`, its whole content is inside `smime.p7m`."""
    from cryptography.hazmat.primitives.serialization import Encoding, pkcs7

    builder = pkcs7.PKCS7SignatureBuilder().set_data(mailed(*files)).add_signer(*_signer())
    if detached:
        return builder.sign(Encoding.SMIME, [pkcs7.PKCS7Options.DetachedSignature])
    message = _message("Signed")
    content = builder.sign(Encoding.DER, [])
    message.set_content(content, "application", "pkcs7-mime", filename="smime.p7m")
    return message.as_bytes()


def unwrapped(attached):
    """Return the XML inside the PDF that is attached for a bare e-invoice, or else the file."""
    if not attached.startswith(b"%PDF"):
        return attached
    document = pymupdf.open(stream=attached)
    return document.embfile_get(0) if document.embfile_names() == ["invoice.xml"] else attached
