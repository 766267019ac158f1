# Books supplier invoices in sevDesk as vouchers, with the document attached:
# alfred run ... --operation book_bill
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

    values:
      voucherFactorySaveVoucher:
        /voucher/objectName: Voucher
        /voucher/mapAll: true
        /voucher/voucherType: VOU
        /voucher/creditDebit: C # an expense
        /voucher/status: 50 # a draft; 100 is open for payment
        /voucher/taxRule/id: "9" # an expense with input tax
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
        /voucherPosSave/*/comment: {field: description}
        # YOURS: the accountDatevId from forAccountNumber, not the account's number.
        /voucherPosSave/*/accountDatev/id: 4321
        /voucherPosSave/*/accountDatev/objectName: AccountDatev
        # sevDesk rounds tax line by line. Only gross lines always add up to the invoice's total.
        /voucherPosSave/*/net: false
        /voucherPosSave/*/taxRate: {field: tax_rate, table: {19: 19, 7: 7, 0: 0}}

    recipes:
      book_bill:
        description: Book a supplier's invoice as a voucher, with the document attached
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
