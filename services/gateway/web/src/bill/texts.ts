import { translator } from "../ui/language";

export const t = translator({
  Values: "Belegdaten",
  "More fields": "Weitere Felder",
  "{label}, all lines": "{label}, alle Positionen",
  "{label}, line {number}": "{label}, Position {number}",
  "{label} in the books": "{label} in der Buchhaltung",
  "Differs by line": "Je Position verschieden",
  "Check this.": "Bitte prüfen.",
  "This is not in the list. It is sent as the id or code.":
    "Das steht nicht in der Liste. Es wird als Nummer oder Schlüssel gesendet.",
  "This is no date.": "Kein gültiges Datum.",
  "This is no number.": "Keine gültige Zahl.",
  "Which is meant?": "Was ist gemeint?",
  Line: "Position",
  Remove: "Entfernen",
  "Add a line": "Position hinzufügen",
  "Show all {count} lines": "Alle {count} Positionen anzeigen",
  "Take quantity times price": "Menge mal Einzelpreis übernehmen",
  "One line for each tax rate": "Eine Position je Steuersatz",
  "Use the lines as read": "Gelesene Positionen verwenden",
  "Net amount and tax make the total.": "Netto und Steuer ergeben den Bruttobetrag.",
  "Net amount and tax make {have}, which is {gap} off the total.":
    "Netto und Steuer ergeben {have}. Differenz zum Bruttobetrag: {gap}.",
  "The lines make the net amount.": "Die Positionen ergeben den Nettobetrag.",
  "The lines make the total.": "Die Positionen ergeben den Bruttobetrag.",
  "The lines make {have}, which is {gap} off the net amount.":
    "Die Positionen ergeben {have}. Differenz zum Nettobetrag: {gap}.",
  "The lines make {have}, which is {gap} off the total.":
    "Die Positionen ergeben {have}. Differenz zum Bruttobetrag: {gap}.",
  "Rounding: {gap}.": "Rundungsdifferenz: {gap}.",
});
