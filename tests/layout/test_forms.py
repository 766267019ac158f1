"""Fields that are known only by the name under which they are wanted."""

import pytest

from alfred_extractor.files.page import Widget
from alfred_extractor.layout.reader import read_fields
from alfred_shared.contracts.fields import WantedField
from tests.layout.sketch import read, read_one, sketch, wanted

FORM = """
    ^KENNEL BOOKING

    Dog's name: Biscuit  Breed: Border collie          Chip No.: 9851 2100 44
    Vet: Dr. Amal Rahman Vaccinated until: 30 June 2026
    Weight        14.5 kg
    Größe des Zwingers:   XL

    Arrival             Departure           Kennel #
    2 May 2025          9 May 2025          B7

    Feeding notes:    Two meals a day, and no
                      grain of any kind
    Allergies:
    Emergency contact:   0113 555 0101

    Size:  ☐ Small ☒ Medium ☐ Large

    The owner agrees that the deposit is not refundable.
"""


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("dog_s_name", "Biscuit"),
        ("breed", "Border collie"),
        ("chipNumber", "9851 2100 44"),
        ("vet", "Dr. Amal Rahman"),
        ("vaccinated_until:date", "2026-06-30"),
        ("weight:number", "14.5"),
        ("groesse_des_zwingers", "XL"),
        ("departure:date", "2025-05-09"),
        ("kennel_no", "B7"),
        ("feeding_notes", "Two meals a day, and no grain of any kind"),
    ],
)
def test_a_value_is_found_after_beside_or_below_the_label_that_its_name_spells(name, value):
    field = read(FORM, name, *{"vaccinated_until:date"} - {name})[name.partition(":")[0]]
    assert (field.value, field.status) == (value, "confident")


@pytest.mark.parametrize("name", ["allergies", "deposit", "owner", "passport_number", "breed:date"])
def test_a_blank_absent_or_merely_mentioned_field_is_missing(name):
    field = read_one(FORM, name)
    assert (field.value, field.status, field.missing) == (None, "missing", True)


def test_the_description_and_other_languages_also_name_a_field():
    fields = [
        WantedField(name="f1", description="Breed"),
        WantedField(name="gewicht", type="number"),
    ]
    read_ = read_fields(sketch(FORM), fields)
    assert (read_["f1"].value, read_["gewicht"].value) == ("Border collie", "14.5")


@pytest.mark.parametrize(
    ("choices", "value"), [(("SMALL", "MEDIUM", "LARGE"), "MEDIUM"), (("tiny", "huge"), None)]
)
def test_a_field_with_choices_takes_the_ticked_one_or_none(choices, value):
    field = WantedField(name="size", choices=choices)
    assert read_fields(sketch(FORM), [field])["size"].value == value


def test_a_label_that_ocr_garbled_is_still_found():
    field = read_one("SHPPED VlA:   Railway Express", "shipped_via", ocr=True)
    assert (field.value, field.stage) == ("Railway Express", "ocr")


def test_an_answer_that_ocr_is_unsure_of_is_uncertain():
    field = read_one("Batch: 4471", "batch", ocr=True, confidence=0.93)
    assert (field.value, field.status) == ("4471", "uncertain")


def test_a_filled_in_form_is_read_by_the_widgets_names_and_by_the_labels_beside_them():
    pages = sketch("Terms and conditions\n=\nEmployer:\nStart date:")
    employer, start = (word.box for word in pages[1].words if word.text.endswith(":"))
    pages[1].widgets = (
        Widget("Text1", "Harbour Books", (150, employer[1], 400, employer[3])),
        Widget("Text2", "24.03.2025", (150, start[1], 400, start[3])),
        Widget("form[0].page[0].WeeklyHours[0]", "37,5", (150, 500, 400, 512)),
    )
    fields = read_fields(pages, wanted("employer", "start_date:date", "weekly_hours:number"))
    assert [(f.value, f.status, f.source.page) for f in fields.values()] == [
        ("Harbour Books", "confident", 2),
        ("2025-03-24", "confident", 2),
        ("37.5", "confident", 2),
    ]


def test_on_a_form_a_name_means_its_own_label_and_not_an_invoices_party():
    text = "FROM:  A. Jones\nCOMPANY:  Lorimer Mills\nTOTAL PAGES:  3\nTotal:  $4.00"
    assert read_one(text, "company").value == "Lorimer Mills"


@pytest.mark.parametrize(
    ("text", "name", "value"),
    [
        ("Treatment required? ☒ Yes ☐ No", "treatment_required", "Yes"),
        ("Treatment required? ☐ Yes ☐ No", "treatment_required", None),
        ("5. Witness(es)\nAmy Chu", "witness", "Amy Chu"),
        ("RE: Stability samples", "subject", "Stability samples"),
        ("Date: 14.10.2025", "required_date:date", None),
    ],
)
def test_boxes_plurals_and_vague_labels_are_not_taken_for_the_value(text, name, value):
    assert read_one(text, name).value == value


@pytest.mark.parametrize(
    ("text", "name", "description", "value"),
    [
        ("Full name of injured person: Luis Ortega", "injured_person", "", "Luis Ortega"),
        ("Sire: Old Major", "father", "The sire of the animal that is entered", "Old Major"),
        ("S/N: 0041-7781", "serial_number", "", "0041-7781"),
    ],
)
def test_a_label_that_only_resembles_the_field_gives_an_uncertain_value(
    text, name, description, value
):
    field = read_fields(sketch(text), [WantedField(name=name, description=description)])[name]
    assert (field.value, field.status) == (value, "uncertain")
