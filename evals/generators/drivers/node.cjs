// Has an npm package print the invoices of `jobs.json`: `node node.cjs LAYOUT`.
const fs = require("node:fs");
const { finished } = require("node:stream/promises");

const labelled = (label, value) => (value ? `${label}: ${value}` : "");

const sums = ({ labels, shown, rates }) => [
  [labels.net, shown.net],
  ...rates.map((row) => [`${labels.tax} ${row.rate}%`, row.shown.tax]),
  [labels.total, shown.total],
];

const layouts = {
  async microinvoice(job, path) {
    const Microinvoice = require("microinvoice");
    const { labels, shown, seller, buyer } = job;
    const filled = (entries) =>
      entries.filter(([, value]) => value).map(([label, value]) => ({ label, value }));
    const cells = (...values) => values.map((value) => ({ value }));
    const invoice = {
      name: labels.title,
      header: filled([[labels.number, job.number], [labels.issued, shown.issued], [labels.due, shown.due]]),
      customer: filled([[labels.buyer, [buyer.name, ...buyer.address]]]),
      seller: filled([[labels.seller, [seller.name, ...seller.address]], [labels.vat_id, seller.vat_id]]),
      legal: [{ value: labelled("IBAN", seller.iban), weight: "bold", color: "primary" }],
      details: {
        header: cells(labels.description, labels.quantity, labels.amount),
        parts: job.lines.map((line) => cells(line.description, line.shown.quantity, line.shown.net)),
        total: filled(sums(job)),
      },
    };
    // Its fallback font would spell out the euro sign, which Helvetica has.
    const style = { fonts: { fallback: { enabled: false } } };
    await new Microinvoice({ style, data: { invoice } }).generate(path);
  },

  async jspdf(job, path) {
    const template = require("jspdf-invoice-template-nodejs").default;
    const { labels, shown, seller, buyer } = job;
    const { arrayBuffer } = template({
      outputType: "arraybuffer",
      business: { name: seller.name, address: seller.address.join(", "), phone: labelled(labels.vat_id, seller.vat_id) },
      contact: { label: `${labels.buyer}:`, name: buyer.name, address: buyer.address.join(", ") },
      invoice: {
        label: `${labels.number}: `,
        num: job.number,
        invDate: labelled(labels.issued, shown.issued),
        invGenDate: labelled(labels.due, shown.due),
        header: [
          { title: "#", style: { width: 10 } },
          { title: labels.description, style: { width: 80 } },
          ...[labels.price, labels.quantity, labels.amount].map((title) => ({ title })),
        ],
        table: job.lines.map(({ description, shown }, at) => [at + 1, description, shown.price, shown.quantity, shown.net]),
        additionalRows: sums(job).map(([label, value]) => ({ col1: `${label}:`, col2: value, style: { fontSize: 10 } })),
        invDescLabel: "IBAN",
        invDesc: seller.iban,
      },
      pageEnable: true,
    });
    fs.writeFileSync(path, Buffer.from(arrayBuffer));
  },

  async pdf_invoice(job, path) {
    const { PDFInvoice } = require("@h1dd3nsn1p3r/pdf-invoice");
    const { labels, shown, seller, buyer } = job;
    const content = {
      company: {
        name: seller.name,
        address: seller.address.join("\n"),
        taxId: labelled(labels.vat_id, seller.vat_id),
        bank: labelled("IBAN", seller.iban),
      },
      customer: { name: buyer.name, address: buyer.address.join("\n") },
      invoice: {
        number: job.number,
        date: shown.issued,
        dueDate: shown.due,
        status: "-",
        // Its fonts lack the narrow space of French amounts.
        locale: job.locale.replace("fr_FR", "fr_CA").replace("_", "-"),
        currency: job.currency,
        path,
      },
      items: job.lines.map((line) => ({
        name: line.description,
        quantity: Number(line.quantity),
        price: Number(line.price),
        tax: Number(line.tax_rate),
      })),
    };
    // Its subtotal includes the tax.
    const string = {
      invoice: labels.title, refNumber: labels.number, date: labels.issued, dueDate: labels.due,
      status: "Status", billTo: labels.buyer, item: labels.description, quantity: labels.quantity,
      price: labels.price, tax: labels.tax, discount: labels.discount, total: labels.amount,
      subTotal: labels.amount, totalTax: labels.tax, totalDiscount: labels.discount, grandTotal: labels.total,
    };
    await new PDFInvoice(content, seller.language === "en" ? undefined : { string }).create();
  },

  // The package draws the table and the payment part. The letterhead is drawn here.
  async swissqrbill(job, path) {
    const PDFDocument = require("pdfkit");
    const { SwissQRBill, Table } = require("swissqrbill/pdf");
    const { labels, shown, seller, buyer } = job;
    const party = (who) => ({ name: who.name, address: who.street, zip: who.postcode, city: who.town, country: who.country });
    const row = (...texts) => ({ columns: texts.map((text, at) => ({ text, width: [260, 70, 150][at], align: at ? "right" : "left" })) });
    const pdf = new PDFDocument({ size: "A4", margin: 56 });
    const file = pdf.pipe(fs.createWriteStream(path));
    pdf.fontSize(11).text([seller.name, ...seller.address, seller.vat_id].join("\n"), 56, 60);
    pdf.text([buyer.name, ...buyer.address].join("\n"), 360, 130);
    pdf.text(`${seller.town}, ${shown.issued}\n${labelled("Zahlbar bis", shown.due)}`, 360, 195);
    pdf.fontSize(14).text(`${labels.title} Nr. ${job.number}`, 56, 225);
    const rows = [
      { ...row(labels.description, labels.quantity, labels.amount), fontName: "Helvetica-Bold" },
      ...job.lines.map((line) => row(line.description, line.shown.quantity, line.shown.net)),
      ...sums(job).map(([label, value]) => row(label, "", value)),
    ];
    new Table({ rows, width: 480, fontSize: 10, padding: 2 }).attachTo(pdf);
    const creditor = { ...party(seller), account: seller.iban };
    const bill = { amount: Number(job.total), currency: job.currency, creditor, debtor: party(buyer), message: job.number };
    new SwissQRBill(bill).attachTo(pdf);
    pdf.end();
    await finished(file);
  },
};

(async () => {
  for (const [index, job] of JSON.parse(fs.readFileSync("jobs.json")).entries()) {
    await layouts[process.argv[2]](job, `${index}.pdf`);
  }
})();
