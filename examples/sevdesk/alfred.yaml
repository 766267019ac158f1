# Books supplier invoices and credit notes in sevDesk as vouchers: alfred run "book this" FILE
#
# Save the OpenAPI file from https://api.sevdesk.de beside this one as openapi.yaml, and change each
# line marked YOURS. The profile is for a firm on sevDesk's Update 2.0 that deducts input tax. It has
# not been run against sevDesk itself.
apis:
  sevdesk:
    spec: openapi.yaml
    overlay: overlay.yaml
    base_url: https://my.sevdesk.de/api/v1
    auth:
      type: api_key
      secret: {env: SEVDESK_TOKEN}

    # The spec states no limit. This one is a precaution.
    rate_limit: {calls: 120, seconds: 60}

    company: Nordlicht Handel GmbH # YOURS
    country: DE

    # Any other type, such as a reminder, ends the run.
    document_types: {invoice: book_bill, receipt: book_bill, credit_note: book_bill}

    # sevDesk's tax rules, of which a voucher has one. Any other combination is asked for once.
    tax_codes:
      - {rate: [19, 7, 0], code: "9"} # an expense with input tax
      - {category: K, country: EU, code: "8"} # an intra-community acquisition
      - {category: AE, country: EU, code: "14"} # § 13b (1)
      - {category: AE, country: [home, abroad], code: "12"} # § 13b (2)

    # sevDesk lists a voucher without its lines, so the books give no history.
    coding:
      account:
        at: {voucherFactorySaveVoucher: /voucherPosSave/*/accountDatev/id}
        choices: accounts

    # Listed for their policies. With no roles, users reach them only through the recipe.
    # sevDesk has no idempotency keys, so a write in doubt is looked for, and never sent again.
    # It is reported to answer some failures with 200, and to carry out some writes that it refuses.
    operations:
      voucherFactorySaveVoucher:
        roles: []
        success: {pointer: /objects/voucher/objectName, equals: Voucher}
        confirm: voucher
        confirm_refusals: true
      createContact:
        roles: []
        success: {pointer: /objects/objectName, equals: Contact}
        confirm: supplier
        confirm_refusals: true
      # A temporary file books nothing, so the upload may be repeated.
      voucherUploadFile: {roles: [], write: false}

    lookups:
      # Organisations only: a person has no name, but a surename and a familyname.
      supplier:
        operation: getContacts
        field: seller_name
        args: {query: {depth: "0", limit: 1000}}
        paging: {parameter: offset, start: 0, step: 1000}
        items: /objects
        cache_seconds: 900
        create:
          operation: createContact
          args:
            body: {name: "{value}", category: {id: 2, objectName: Category}} # 2 is a supplier
          id: /objects/id
      # Two suppliers can use one number, so the number alone proves nothing.
      voucher:
        operation: getVouchers
        field: invoice_number
        args:
          query:
            descriptionLike: "{value}"
            creditDebit: C
            contact[id]: "{lookup:supplier}"
            contact[objectName]: Contact
        items: /objects
        name: /description
        match: exact
      accounts:
        operation: forExpense
        items: /objects
        id: /accountDatevId
        name: /accountName
        cache_seconds: 900

    values:
      voucherFactorySaveVoucher:
        /voucher/objectName: Voucher
        /voucher/mapAll: true
        /voucher/voucherType: VOU
        /voucher/creditDebit: C # an expense
        /voucher/status: 50 # a draft; 100 is open for payment
        /voucher/taxRule/id: {field: tax_rate, table: tax_codes}
        /voucher/taxRule/objectName: TaxRule
        /voucher/supplier/id: {lookup: supplier}
        /voucher/supplier/objectName: Contact
        # sevDesk would accept a voucher without these, in your own currency.
        /voucher/description: {field: invoice_number, required: true}
        /voucher/voucherDate: {field: invoice_date, format: dd.MM.yyyy, required: true}
        /voucher/currency: {field: currency, required: true}
        /voucher/paymentDeadline: {field: due_date, format: dd.MM.yyyy}
        # The day of the exchange rate, which a foreign currency needs.
        /voucher/propertyForeignCurrencyDeadline: {field: invoice_date, format: dd.MM.yyyy}
        # sevDesk sets the rate, and the other two are seldom on an invoice.
        /voucher/propertyExchangeRate: {omit: true}
        /voucher/deliveryDateUntil: {omit: true}
        /voucher/payDate: {omit: true}
        /voucherPosSave: {field: line_items, required: true}
        /voucherPosSave/*/objectName: VoucherPos
        /voucherPosSave/*/mapAll: true
        # A voucher has no note, so the lines say how it is paid and which invoice it refers to.
        /voucherPosSave/*/comment:
          formula: >
            (has(line.description) ? line.description : "")
            + (has(doc.cash_discount_percent) && has(doc.cash_discount_days)
              ? " (" + string(doc.cash_discount_percent) + "% Skonto in "
                + string(doc.cash_discount_days) + " Tagen)" : "")
            + (has(doc.payee_name) ? " (zahlbar an " + doc.payee_name + ")" : "")
            + (has(doc.payment_status) && doc.payment_status == "direct_debit" ? " (Lastschrift)" : "")
            + (has(doc.preceding_invoice) ? " (zu " + doc.preceding_invoice + ")" : "")
          lifts: []
        # YOURS: the accountDatevId from forAccountNumber, not the account's number.
        /voucherPosSave/*/accountDatev/id: 4321
        /voucherPosSave/*/accountDatev/objectName: AccountDatev
        # sevDesk rounds tax line by line. Only gross lines always add up to the invoice's total.
        /voucherPosSave/*/net: false
        /voucherPosSave/*/taxRate: {field: tax_rate}

    recipes:
      book_bill:
        description: Book a supplier's invoice or credit note as a voucher, and attach the document
        negative_credits: true
        calls:
          - name: upload
            operation: voucherUploadFile
          - name: voucher
            operation: voucherFactorySaveVoucher
            values:
              /filename: {reply: upload/objects/filename}

    documents:
      - {operation: book_bill, type: com.example.invoice.received} # YOURS

    # Every voucher waits for a person until you take the # off these lines.
    # auto_approve:
    #   - name: small-bills
    #     operations: [book_bill]
    #     max_amount: 1000
    #     currency: EUR
