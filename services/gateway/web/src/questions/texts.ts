import { translator } from "../ui/language";

export const t = translator({
  Questions: "Rückfragen",
  "Please check": "Bitte prüfen",
  "Alfred needs to know": "Alfred braucht noch Angaben",
  "Send answer": "Antwort senden",
  "Send answers": "Antworten senden",
  "{count} of {all} answered": "{count} von {all} beantwortet",
  "Done: {call}.": "Erledigt: {call}.",
  "Done: {call}. It is record {id} in {api}.": "Erledigt: {call}. Datensatz {id} in {api}.",
  Yes: "Ja",
  No: "Nein",
  "Something else": "Andere Angabe",
  "Search or choose": "Suchen oder auswählen",
  "It has no place": "Wird nicht übernommen",
  "Choose another operation": "Andere Aktion wählen",
  Operation: "Aktion",
  "Alfred's checks found": "Ergebnis der Prüfung",

  "This document": "Dieser Beleg",
  "The first document": "Der frühere Beleg",
  "Both documents": "Beide Belege",
  "Enlarge both": "Beide vergrößern",
  "{document}, sheet {page}": "{document}, Blatt {page}",
  Booked: "Gebucht",
  "In the books": "In der Buchhaltung",
  "Being sent": "Wird gesendet",
  "Sent, not confirmed": "Gesendet, unbestätigt",
  "Partly booked": "Teilweise gebucht",
  "Perhaps booked": "Möglicherweise gebucht",
  Supplier: "Lieferant",
  Number: "Belegnummer",
  Date: "Belegdatum",
  Total: "Bruttobetrag",
  "Open the first run": "Früheren Vorgang öffnen",
  "The first run is a colleague's. Someone with the role approver can open it.":
    "Der frühere Vorgang gehört einer anderen Person. Wer die Rolle „approver“ hat, kann ihn öffnen.",
  "This looks like a copy of a document that is booked.":
    "Dieser Beleg ist offenbar schon gebucht.",
  "This document seems to be here twice.": "Dieser Beleg liegt offenbar doppelt vor.",
  "Another run has the same number, date and total.":
    "Ein anderer Vorgang stimmt in Nummer, Datum und Betrag überein.",
  "Open the other run": "Anderen Vorgang öffnen",
  "The other documents' runs": "Vorgänge der weiteren Belege",
  "Document {number}": "Beleg {number}",

  Approve: "Freigeben",
  Confirm: "Bestätigen",
  Reject: "Ablehnen",
  "Reject this plan?": "Diesen Vorgang ablehnen?",
  "The run ends, and what is still planned is not sent.":
    "Der Vorgang endet. Was noch geplant ist, wird nicht gesendet.",
  "Reason (optional)": "Begründung (optional)",
  "This amount needs the approval of two people.":
    "Diesen Betrag müssen zwei Personen freigeben (Vier-Augen-Prinzip).",
  "You have approved. A colleague must give the second approval.":
    "Sie haben freigegeben. Die zweite Freigabe muss eine andere Person erteilen.",
  "{name} has approved. Yours is the second approval.":
    "{name} hat freigegeben. Sie erteilen die zweite Freigabe.",

  "Waiting since {time}": "Wartet seit {time}",
  "The run goes on by itself once that is over.": "Danach läuft der Vorgang von selbst weiter.",
  "If a value was misread or mistyped, correct it, and the run goes on.":
    "Bei einem Lese- oder Tippfehler korrigieren Sie den Wert, dann läuft der Vorgang weiter.",
  "Correct a value, or retry. Your corrections are kept.":
    "Korrigieren Sie einen Wert oder versuchen Sie es erneut. Ihre Korrekturen bleiben erhalten.",
  "Send the request again once the cause is mended.":
    "Beheben Sie die Ursache und senden Sie den Auftrag erneut.",
  "Cancel this run?": "Diesen Vorgang abbrechen?",
  "Cancel the run": "Vorgang abbrechen",
  "Cancel the rest": "Rest abbrechen",
  "Skip this call": "Aufruf überspringen",
  Resume: "Fortsetzen",
  Retry: "Erneut versuchen",
  Reopen: "Wieder öffnen",
  "Check again": "Erneut prüfen",
  "Settle…": "Klären…",
  "Did the write take place?": "Wurde gebucht?",
  "Alfred sent it and got no clear answer. Look in {api} first: if you say that it was not written when it was, it can be booked twice.":
    "Alfred hat die Buchung gesendet und keine eindeutige Antwort erhalten. Sehen Sie zuerst in {api} nach: Ein irrtümliches „Nicht gebucht“ kann zu einer Doppelbuchung führen.",
  "Answer only for the call whose outcome is unknown.":
    "Antworten Sie nur für den Aufruf, dessen Ausgang unklar ist.",
  "What later calls need from the reply, as JSON":
    "Was spätere Aufrufe aus der Antwort brauchen, als JSON",
  "The reply is not valid JSON.": "Die Antwort ist kein gültiges JSON.",
  "It was written": "Gebucht",
  "It was not written": "Nicht gebucht",
});
