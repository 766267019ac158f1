import { translator } from "../ui/language";

export const t = translator({
  "Chat · AgentDesk": "Chat · AgentDesk",
  Chats: "Chats",
  "Show chats": "Chats anzeigen",
  "Close the list": "Liste schließen",
  New: "Neu",
  "New chat": "Neuer Chat",
  "Your chats will be kept here.": "Hier werden Ihre Chats aufbewahrt.",
  "Older chats": "Ältere Chats",
  "Earlier messages": "Frühere Nachrichten",
  "Delete chat": "Chat löschen",
  "Delete this chat?": "Diesen Chat löschen?",
  "“{title}” leaves your history. Its runs stay under Runs.":
    "„{title}“ verschwindet aus Ihrem Verlauf. Die Vorgänge dazu bleiben erhalten.",
  Delete: "Löschen",

  "What shall I do for you?": "Was kann ich für Sie tun?",
  "Ask a question, give an order or attach a document. You see every call, and writes wait for approval.":
    "Stellen Sie eine Frage, geben Sie einen Auftrag oder hängen Sie einen Beleg an. Sie sehen jeden Aufruf, und Änderungen warten auf Ihre Freigabe.",
  "What you may use": "Was Sie nutzen dürfen",
  "{count} more": "{count} weitere",
  "No API offers an operation to your roles yet.":
    "Für Ihre Rollen bietet noch kein Zielsystem eine Aktion an.",
  "No model is configured, so Alfred takes one step for each message. With a model it also chains calls and answers in its own words.":
    "Es ist kein Sprachmodell eingerichtet, daher führt Alfred je Nachricht einen Schritt aus. Mit einem Sprachmodell verkettet er Aufrufe und antwortet in eigenen Worten.",

  Message: "Nachricht",
  "Message Alfred": "Nachricht an Alfred",
  Attach: "Anhängen",
  "Drop to attach": "Zum Anhängen loslassen",
  "Remove {name}": "{name} entfernen",
  "The page was reloaded. Attach again: {names}":
    "Die Seite wurde neu geladen. Bitte erneut anhängen: {names}",
  "Leave out": "Weglassen",
  Send: "Senden",
  "{name} is larger than {limit}.": "{name} ist größer als {limit}.",
  "A message takes up to {limit} documents, and this one has {count}.":
    "Eine Nachricht fasst bis zu {limit} Belege, diese hat {count}.",
  "Your answer": "Ihre Antwort",
  "Answering: {question}": "Antwort auf: {question}",
  "Send as a new request": "Als neuen Auftrag senden",
  "That does not answer the question. Use its form above, or send this as a new request.":
    "Das beantwortet die Frage nicht. Nutzen Sie das Formular oben, oder senden Sie es als neuen Auftrag.",

  Working: "In Arbeit",
  Stop: "Stopp",
  "This is taking longer than usual. You can wait, or stop and try again.":
    "Das dauert länger als üblich. Sie können warten, oder stoppen und es erneut versuchen.",
  "Your message is stored, but Alfred has not begun with it yet. Do not send it again.":
    "Ihre Nachricht ist gespeichert, aber Alfred hat noch nicht damit begonnen. Senden Sie sie nicht noch einmal.",
  "{api} has not answered yet, and may still carry this out. Do not ask for it again.":
    "{api} hat noch nicht geantwortet und führt dies womöglich noch aus. Beauftragen Sie es nicht noch einmal.",
  "The connection was lost. Reconnecting…": "Die Verbindung ist abgerissen. Neuer Versuch …",
  "{number} of {count}": "{number} von {count}",
  "Alfred refused a call that the model asked for. Nothing was changed.":
    "Alfred hat einen Aufruf des Sprachmodells abgelehnt. Es wurde nichts geändert.",
  Timeline: "Verlauf",
  "{tokens} tokens": "{tokens} Token",
  Correct: "Korrigieren",
  Review: "Prüfen",
  "{name} is not given.": "{name} ist nicht angegeben.",
  "The API says: “{meaning}”": "Laut Zielsystem gilt dann: „{meaning}“",
  Set: "Angeben",
  "Set {name}": "{name} angeben",

  Result: "Ergebnis",
  Value: "Wert",
  Yes: "Ja",
  No: "Nein",
  "Nothing was found.": "Es wurde nichts gefunden.",
  "1 record.": "1 Eintrag.",
  "{count} records.": "{count} Einträge.",
  "This is only a part of the reply. Ask more narrowly to see the rest.":
    "Das ist nur ein Teil der Antwort. Grenzen Sie die Frage ein, um den Rest zu sehen.",
});
