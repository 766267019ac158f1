import { sentence } from "../ui/format";
import { language } from "../ui/language";

const REASONS: Record<string, { en: string; de: string }> = {
  approval: { en: "No rule approves it", de: "Keine Regel gibt ihn frei" },
  second_approver: { en: "Two approvers are needed", de: "Zwei Freigaben sind nötig" },
  operation: { en: "It is unclear what to do", de: "Unklar, was zu tun ist" },
  duplicate: { en: "It may be a duplicate", de: "Mögliche Dublette" },
  lookup: { en: "No clear record in the books", de: "Kein eindeutiger Stammsatz" },
  tax_code: { en: "The tax code is unknown", de: "Der Steuerschlüssel ist unbekannt" },
  files: { en: "Several or unreadable files", de: "Mehrere oder unlesbare Dateien" },
  unused: { en: "A value has no place", de: "Ein Wert hat keinen Platz" },
  missing: { en: "A value is missing", de: "Ein Wert fehlt" },
  invalid: { en: "A value is invalid", de: "Ein Wert ist ungültig" },
  ambiguous: { en: "A value is ambiguous", de: "Ein Wert ist mehrdeutig" },
  uncertain: { en: "A value was read with doubt", de: "Ein Wert wurde unsicher gelesen" },
  choice: { en: "An account or type must be chosen", de: "Konto oder Art ist zu wählen" },
  question: { en: "A question was asked", de: "Es gab eine Rückfrage" },
  failed: { en: "It failed", de: "Fehlgeschlagen" },
  outcome_unknown: {
    en: "The API's answer was lost",
    de: "Die Antwort des Zielsystems ging verloren",
  },
  reopened: { en: "A person took it up again", de: "Von Hand wieder aufgenommen" },
  "check:document_type": {
    en: "The type of document is in doubt",
    de: "Die Belegart ist fraglich",
  },
  "check:preceding_invoice": {
    en: "It refers to an earlier invoice",
    de: "Bezug auf eine frühere Rechnung",
  },
  "check:addressee": { en: "The addressee is in doubt", de: "Der Empfänger ist fraglich" },
  "check:totals": {
    en: "Net and tax miss the total",
    de: "Netto und Steuer ergeben nicht die Summe",
  },
  "check:total": { en: "The total is not confirmed", de: "Die Summe ist nicht bestätigt" },
  "check:amounts": {
    en: "The sums differ from the document's",
    de: "Die Beträge weichen vom Beleg ab",
  },
  "check:currency": { en: "The currency differs", de: "Die Währung weicht ab" },
  "check:lines": { en: "The lines do not add up", de: "Die Positionen gehen nicht auf" },
  "check:line_taxes": { en: "The lines' tax differs", de: "Die Steuer der Positionen weicht ab" },
  "check:prepaid": { en: "It is partly paid", de: "Teilweise bezahlt" },
  "check:amount_due": { en: "The amount due is unusual", de: "Der Zahlbetrag ist ungewöhnlich" },
  "check:paid": { en: "It is already paid", de: "Bereits bezahlt" },
  "check:reverse_charge": { en: "Reverse charge", de: "Umkehr der Steuerschuld" },
  "check:abroad": { en: "The supplier is abroad", de: "Lieferant im Ausland" },
  "check:payee": { en: "Someone else is to be paid", de: "Abweichender Zahlungsempfänger" },
  "check:iban": { en: "A new bank account", de: "Neue Bankverbindung" },
  "check:iban_on_record": {
    en: "The bank account is not in the books",
    de: "Bankverbindung nicht in den Stammdaten",
  },
  "check:booked": { en: "It may be in the books already", de: "Möglicherweise schon gebucht" },
  "check:order": { en: "It does not match the order", de: "Passt nicht zur Bestellung" },
  "check:dates": { en: "The dates are implausible", de: "Die Daten sind unplausibel" },
};

/** Return why a run stopped, in words. A check that has none here goes by its name. */
export const reasonLabel = (reason: string) =>
  REASONS[reason]?.[language] ?? sentence(reason.replace("check:", ""));
