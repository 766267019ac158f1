import { translator } from "./language";

export const t = translator({
  "Needs approval": "Freigabe nötig",
  "Needs input": "Angaben nötig",
  "Outcome unknown": "Ausgang unklar",
  Running: "Läuft",
  Succeeded: "Erledigt",
  "Not sent": "Nicht gesendet",
  Rejected: "Abgelehnt",
  Cancelled: "Abgebrochen",
  Duplicate: "Dublette",
  Failed: "Fehlgeschlagen",
  Skipped: "Übersprungen",
  "Broke off": "Unterbrochen",
  Search: "Suchen",
  Close: "Schließen",
  image: "Bild",
  "just now": "gerade eben",
  "Kafka topic": "Kafka-Topic",
  "This could not be loaded": "Das konnte nicht geladen werden",
  "Try again": "Erneut versuchen",
  "The connection is back. If this did not go through, try again.":
    "Die Verbindung steht wieder. Falls das nicht angekommen ist, versuchen Sie es erneut.",
  Loading: "Wird geladen",
});
