overlay: 1.0.0
info: {title: What Xero's spec leaves out, version: "1"}
actions:
  - description: Xero keeps four decimals, and multiplies what it kept.
    target: $.components.schemas.LineItem.properties['Quantity','UnitAmount']
    update: {multipleOf: 0.0001}
  - description: Xero takes a list of ids or statuses as one value with commas.
    target: $.paths['/Invoices'].get.parameters[?@.schema.type == 'array']
    update: {explode: false}
  - description: These defaults describe replies, and have no place in a request.
    target: $.components.schemas['Contact','Invoice','CreditNote'].properties['HasAttachments','HasErrors','HasValidationErrors'].default
    remove: true
