"""Small documents, and the wrappings in which they arrive."""

from email.message import EmailMessage

import pymupdf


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
