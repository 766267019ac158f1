import { translator } from "../ui/language";

export const t = translator({
  Learned: "Gelerntes",
  Show: "Anzeigen",
  "In use": "In Gebrauch",
  Forgotten: "Vergessenes",
  Kind: "Art",
  "Any kind": "Jede Art",
  "Show more": "Mehr anzeigen",
  "Nothing matches": "Nichts passt",
  "Nothing is learned yet": "Noch nichts gelernt",
  "Alfred learns from what people approve and answer.":
    "Alfred lernt aus dem, was freigegeben und beantwortet wird.",
  "Nothing has been forgotten": "Nichts wurde vergessen",
  "Confirmed by {name}": "Bestätigt von {name}",
  "From a booking": "Aus einer Buchung",
  "Forgotten by {name}": "Vergessen von {name}",
  "Open the run that taught it": "Zum Vorgang, aus dem es stammt",
  Forget: "Vergessen",
  "Forget {subject}": "{subject} vergessen",
  "Forget this?": "Soll Alfred das vergessen?",
  "Only an admin may forget this": "Nur für die Administration",
  "What is booked stays booked. Your name is recorded.":
    "Gebuchtes bleibt gebucht. Ihr Name wird vermerkt.",
  "Alfred will work it out again, or ask.": "Alfred ermittelt es neu oder fragt nach.",
  "The supplier's next document may name any bank account without a warning.":
    "Der nächste Beleg dieses Lieferanten darf ohne Warnung jede Bankverbindung nennen.",
  "Once no name is known, Alfred no longer notices a document for another firm.":
    "Ist kein Name mehr bekannt, bemerkt Alfred Belege für eine andere Firma nicht mehr.",

  Layout: "Layout",
  "Bank account": "Bankverbindung",
  Coding: "Kontierung",
  "Tax code": "Steuerschlüssel",
  "Record in the books": "Stammsatz",
  "Accepted exception": "Akzeptierte Ausnahme",
  "Your firm": "Ihre Firma",
  Wording: "Formulierung",
  "Value left out": "Ausgelassener Wert",
  "Paired value": "Zugeordneter Wert",

  "Alfred knows where this sender prints {count} of its values.":
    "Alfred weiß, wo dieser Absender {count} seiner Angaben druckt.",
  "Is paid to {value}.": "Wird auf {value} bezahlt.",
  "Its documents pass though their addressee is unclear.":
    "Seine Belege gehen auch bei unklarem Empfänger durch.",
  "May ask for payment to {value}.": "Darf Zahlung an {value} verlangen.",
  "May name {value}, which is not in the books.":
    "Darf {value} nennen, obwohl das nicht in den Stammdaten steht.",
  "Documents for this name are yours.": "Belege an diesen Namen sind Ihre.",
  "{name}: usually {value}.": "{name}: gewöhnlich {value}.",
  "{name}: {value} for lines like “{line}”.": "{name}: {value} für Positionen wie „{line}“.",
  "This rate, category and country get the tax code {value}.":
    "Dieser Satz mit dieser Kategorie und diesem Land erhält den Steuerschlüssel {value}.",
  "Is {record} ({value}) in the books.": "Ist in den Stammdaten {record} ({value}).",
  "A request in these words means {value}.": "Ein Auftrag mit diesen Worten meint {value}.",
  "May stay unused in {operation}.": "Darf in {operation} ungenutzt bleiben.",
  "Goes to {value} in {operation}.": "Gehört in {operation} nach {value}.",
  "Means {value} for {name} in {operation}.": "Bedeutet in {operation} bei {name} {value}.",
});
