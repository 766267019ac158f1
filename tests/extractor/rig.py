"""The worker's stages in the test's own process, and small documents to feed them."""

from dataclasses import replace
from email.message import EmailMessage

import pymupdf

from alfred_extractor import pipeline
from alfred_extractor.hints.index import PartyIndex
from alfred_extractor.meanings import same_value
from alfred_extractor.templates.template import Template
from alfred_extractor.workers.protocol import InputFile, Read, Teach
from alfred_shared.contracts.fields import stated
from alfred_shared.contracts.parties import Hints
from alfred_shared.doctypes.invoice import INVOICE_FIELDS


class Reader:
    """Remembers its lessons as the store does."""

    def __init__(self, *parties, company=()):
        self.lessons, self.index = {}, PartyIndex(parties)
        hints = Hints(company=company, parties="listing" if parties else None)
        self.hints = hints if parties or company else None

    def parties(self, listing, keys):
        return self.index.find(keys)

    def recall(self, marks):
        known = [lesson for lesson in self.lessons.values() if lesson.mark in marks]
        return [Template.model_validate_json(lesson.template) for lesson in known]

    def alive(self):
        pass

    def reading(self, *documents, wanted=INVOICE_FIELDS, locale=None, ocr=False):
        job = Read(files(*documents), tuple(wanted), locale, ocr, bool(self.lessons), True)
        return pipeline.read(replace(job, hints=self.hints), self)

    def teach(self, document, values, wanted=INVOICE_FIELDS, ocr=False):
        """As a person who types in each value that was not read right."""
        fields = self.reading(document, wanted=wanted, ocr=ocr).fields
        for name in wrong(fields, values, wanted):
            fields[name] = stated(values[name], "person")
        lesson = pipeline.teach(Teach(files(document), tuple(wanted), fields, ocr), self)
        self.lessons[lesson.id] = lesson


def files(*documents):
    return tuple(InputFile(f"file-{index}", data) for index, data in enumerate(documents))


def read(*documents, **options):
    return Reader().reading(*documents, **options).fields


def wrong(fields, truth, wanted=INVOICE_FIELDS):
    return {
        f.name: fields[f.name].value
        for f in wanted
        if f.name in truth and not same_value(f, fields[f.name].value, truth[f.name])
    }


def unsure(fields):
    return {name: field.note for name, field in fields.items() if field.status == "uncertain"}


def pdf(*lines, **options):
    """One line under the other; a tab starts a new column."""
    document = pymupdf.open()
    page = document.new_page()
    for row, line in enumerate(lines):
        for column, text in enumerate(line.split("\t")):
            page.insert_text((60 + 130 * column, 80 + 16 * row), text, fontsize=10, **options)
    return document.tobytes()


def edited(data, change, **saving):
    document = pymupdf.open(stream=data)
    change(document)
    return document.tobytes(**saving)


def mail(text, *attachments, subtype="plain"):
    message = EmailMessage()
    message["From"], message["To"] = "billing@sender.example", "ap@buyer.example"
    message["Subject"] = "Your documents"
    message.set_content(text, subtype=subtype)
    for index, data in enumerate(attachments):
        message.add_attachment(data, "application", "octet-stream", filename=f"part-{index}")
    return message.as_bytes()
