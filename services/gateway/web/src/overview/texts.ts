import { translator } from "../ui/language";

export const t = translator({
  Overview: "Übersicht",
  "Of your own runs": "Ihrer eigenen Vorgänge",
  "Time shown": "Zeitraum",
  "30 days": "30 Tage",
  "13 weeks": "13 Wochen",
  "12 months": "12 Monate",
  "Week of {day}": "Woche ab {day}",
  "As a table": "Als Tabelle",
  "Booked untouched": "Ohne Eingriff gebucht",
  "Share of documents booked untouched": "Anteil der ohne Eingriff gebuchten Belege",
  "Needed a person": "Mit Eingriff",
  "No documents": "Keine Belege",
  "{share} ({untouched} of {documents})": "{share} ({untouched} von {documents})",
  "{untouched} of {documents} documents needed nobody":
    "{untouched} von {documents} Belegen ohne Eingriff",
  "Model cost": "Kosten des Sprachmodells",
  "for documents and chats, where the model's list price is known":
    "für Belege und Chats, soweit der Listenpreis des Sprachmodells bekannt ist",
  "Why runs stopped": "Warum Vorgänge anhielten",
  "No document stopped in this time.": "In diesem Zeitraum hielt kein Beleg an.",
  "Due within 14 days": "Fällig innerhalb von 14 Tagen",
  "Waiting for a person": "Wartet auf Bearbeitung",
  "Booked, whether paid or not": "Gebucht, ob bezahlt oder nicht",
  None: "Keine",
  "and {count} more": "und {count} weitere",
});
