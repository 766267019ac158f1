# Books supplier bills and credit notes in Xero: alfred run "book this" FILE
#
# Save xero_accounting.yaml from https://github.com/XeroAPI/Xero-OpenAPI beside this file, and
# change each line marked YOURS. The profile has not been run against Xero itself.
apis:
  xero:
    spec: xero_accounting.yaml
    overlay: overlay.yaml
    base_url: https://api.xero.com/api.xro/2.0

    # A custom connection, which Xero sells only in Australia, New Zealand, the UK and the US.
    # Elsewhere register a web app with the redirect_uri below, take the # off those three lines,
    # add offline_access to the scopes and run `alfred login`. The tenant id is then the tenantId
    # that GET https://api.xero.com/connections lists.
    auth:
      type: oauth2
      token_url: https://identity.xero.com/connect/token
      client_id: YOUR_CLIENT_ID # YOURS
      secret: {env: XERO_CLIENT_SECRET}
      # An older app may have accounting.transactions in place of accounting.invoices.
      scopes:
        [accounting.invoices, accounting.contacts, accounting.attachments, accounting.settings.read]
      # authorize_url: https://login.xero.com/identity/connect/authorize
      # redirect_uri: http://localhost:8765/callback
      # refresh_token: {file: secrets/xero_refresh_token}
    parameters:
      header: {xero-tenant-id: YOUR_TENANT_ID} # YOURS, from https://api.xero.com/connections

    # Xero also has a daily limit, and allows an organisation only 5 calls at once: set
    # ALFRED_API_CONCURRENCY to 5 divided by the number of executors.
    rate_limit: {calls: 60, seconds: 60}

    company: Nordlicht Handel GmbH # YOURS
    country: DE # YOURS

    # Any other type, such as a reminder, ends the run.
    document_types: {invoice: book_bill, receipt: book_bill, credit_note: book_credit}

    # YOURS, from getTaxRates. In the UK: INPUT2 for 20, RRINPUT for 5, ZERORATEDINPUT for 0.
    # Any other combination is asked for once.
    tax_codes:
      - {rate: 19, code: TAX001}
      - {rate: 7, code: TAX002}
      - {rate: 0, code: NONE}
      - {category: AE, country: [home, abroad], code: REVERSECHARGES}

    coding:
      account:
        at:
          createInvoices: /Invoices/0/LineItems/*/AccountCode
          createCreditNotes: /CreditNotes/0/LineItems/*/AccountCode
        choices: accounts
        history:
          lookup: earlier_bills
          value: /LineItems/*/AccountCode
          description: /LineItems/*/Description

    # Listed for their policies. With no roles, users reach them only through the recipe.
    # Xero keeps an idempotency key for six minutes.
    operations:
      createInvoices: {roles: [], idempotency: {lifetime: 360}, confirm: bill}
      createContacts: {roles: [], idempotency: {lifetime: 360}, confirm: supplier}
      createCreditNotes: {roles: [], idempotency: {lifetime: 360}, confirm: credit}
      createInvoiceHistory: {roles: [], idempotency: {lifetime: 360}}
      createInvoiceAttachmentByFileName: &upload
        {roles: [], idempotency: {lifetime: 360}, max_file_bytes: 10000000}
      createCreditNoteAttachmentByFileName: *upload

    lookups:
      # The whole list, since Xero's search for "Acme GmbH" would miss a contact called "Acme".
      supplier:
        operation: getContacts
        field: seller_name
        args: {query: {summaryOnly: true, pageSize: 1000}}
        paging: {parameter: page}
        items: /Contacts
        id: /ContactID
        name: /Name
        cache_seconds: 900
        create:
          operation: createContacts
          args:
            query: {summarizeErrors: true}
            body: {Contacts: [{Name: "{value}"}]}
          id: /Contacts/0/ContactID
      # Two suppliers can use one number, so the number alone proves nothing.
      bill:
        operation: getInvoices
        field: invoice_number
        args:
          query:
            InvoiceNumbers: ["{value}"]
            ContactIDs: ["{lookup:supplier}"]
            Statuses: [DRAFT, SUBMITTED, AUTHORISED, PAID]
            where: Type=="ACCPAY"
        items: /Invoices
        id: /InvoiceID
        name: /InvoiceNumber
        match: exact
      credit:
        operation: getCreditNotes
        field: invoice_number
        args:
          query:
            where: >-
              Type=="ACCPAYCREDIT" AND Contact.ContactID==guid("{lookup:supplier}")
              AND Status!="DELETED" AND Status!="VOIDED"
        paging: {parameter: page}
        items: /CreditNotes
        id: /CreditNoteID
        name: /CreditNoteNumber
        match: exact
      # Xero lists the lines only when it is asked for a page.
      earlier_bills:
        operation: getInvoices
        args:
          query:
            ContactIDs: ["{lookup:supplier}"]
            Statuses: [AUTHORISED, PAID]
            where: Type=="ACCPAY"
            order: Date DESC
            page: 1
            pageSize: 20
        items: /Invoices
        id: /InvoiceID
      accounts:
        operation: getAccounts
        args: {query: {where: Status=="ACTIVE" AND Type!="BANK"}}
        items: /Accounts
        id: /Code
        name: /Name
        cache_seconds: 900

    values:
      createInvoices:
        # With false, a bill that Xero refuses is answered with 200.
        /@query/summarizeErrors: true
        # Without it, Xero rounds unit prices to two decimals.
        /@query/unitdp: 4
        /Invoices/0/Type: ACCPAY
        # AUTHORISED posts it to the ledger at once, and needs DueDate to be required.
        /Invoices/0/Status: DRAFT
        # Lines that are printed with tax are converted.
        /Invoices/0/LineAmountTypes: Exclusive
        /Invoices/0/Contact/ContactID: {lookup: supplier}
        # Xero would accept a bill without these, dated today and in your own currency.
        /Invoices/0/InvoiceNumber: {field: invoice_number, required: true}
        /Invoices/0/Date: {field: invoice_date, required: true}
        /Invoices/0/CurrencyCode: {field: currency, required: true}
        /Invoices/0/LineItems: {required: true}
        /Invoices/0/LineItems/*/Description: {required: true}
        /Invoices/0/LineItems/*/Quantity: {required: true}
        /Invoices/0/LineItems/*/UnitAmount: {required: true}
        # Xero rounds tax line by line, and can miss the invoice's total unless it is told.
        /Invoices/0/LineItems/*/TaxAmount: {required: true}
        /Invoices/0/LineItems/*/AccountCode: &account "429" # YOURS
        /Invoices/0/LineItems/*/TaxType: {field: tax_rate, table: tax_codes}
        # Xero looks up the day's exchange rate.
        /Invoices/0/CurrencyRate: {omit: true}
        # A bill takes no reference or discount, and ItemCode means one of your own items.
        /Invoices/0/Reference: {omit: true}
        /Invoices/0/LineItems/*/ItemCode: {omit: true}
        /Invoices/0/LineItems/*/DiscountRate: {omit: true}
        /Invoices/0/LineItems/*/DiscountAmount: {omit: true}
        # The tax type settles the components.
        /Invoices/0/LineItems/*/TaxBreakdown: {omit: true}
      # As for a bill.
      createCreditNotes:
        /@query/summarizeErrors: true
        /@query/unitdp: 4
        /CreditNotes/0/Type: ACCPAYCREDIT
        /CreditNotes/0/Status: DRAFT
        /CreditNotes/0/LineAmountTypes: Exclusive
        /CreditNotes/0/Contact/ContactID: {lookup: supplier}
        /CreditNotes/0/CreditNoteNumber: {field: invoice_number, required: true}
        /CreditNotes/0/Date: {field: invoice_date, required: true}
        /CreditNotes/0/CurrencyCode: {field: currency, required: true}
        /CreditNotes/0/LineItems: {required: true}
        # A supplier's credit note takes no reference, and a draft cannot be allocated.
        /CreditNotes/0/LineItems/*/Description:
          required: true
          formula: >
            (has(line.description) ? line.description : "Credit")
            + (has(doc.preceding_invoice) ? " (credits " + doc.preceding_invoice + ")" : "")
        /CreditNotes/0/LineItems/*/Quantity: {required: true}
        /CreditNotes/0/LineItems/*/UnitAmount: {required: true}
        /CreditNotes/0/LineItems/*/TaxAmount: {required: true}
        /CreditNotes/0/LineItems/*/AccountCode: *account
        /CreditNotes/0/LineItems/*/TaxType: {field: tax_rate, table: tax_codes}
        /CreditNotes/0/CurrencyRate: {omit: true}
        /CreditNotes/0/Reference: {omit: true}
        /CreditNotes/0/LineItems/*/ItemCode: {omit: true}
        /CreditNotes/0/LineItems/*/DiscountRate: {omit: true}
        /CreditNotes/0/LineItems/*/DiscountAmount: {omit: true}
        /CreditNotes/0/LineItems/*/TaxBreakdown: {omit: true}

    recipes:
      book_bill:
        description: Book a supplier's invoice as a bill, and attach the document
        calls:
          - name: bill
            operation: createInvoices
          # A draft takes no payment, so a paid invoice gets no note and waits for a person.
          - name: note
            operation: createInvoiceHistory
            when: >
              has(doc.payment_status) && (doc.payment_status == "direct_debit"
              || doc.payment_status == "open" && (has(doc.cash_discount_days) || has(doc.payee_name)))
            values:
              /@path/InvoiceID: {reply: bill/Invoices/0/InvoiceID}
              /HistoryRecords/0/Details:
                formula: >
                  (doc.payment_status == "direct_debit"
                    ? "Collected by direct debit: do not transfer. " : "")
                  + (has(doc.cash_discount_percent) && has(doc.cash_discount_days)
                    ? string(doc.cash_discount_percent) + "% discount within "
                      + string(doc.cash_discount_days) + " days. " : "")
                  + (has(doc.payee_name) ? "Pay to " + doc.payee_name + ". " : "")
          - name: attach
            operation: createInvoiceAttachmentByFileName
            values:
              /@path/InvoiceID: {reply: bill/Invoices/0/InvoiceID}
              /@path/FileName: {document: name}
      book_credit:
        description: Book a supplier's credit note, and attach the document
        calls:
          - name: credit
            operation: createCreditNotes
          - name: attach
            operation: createCreditNoteAttachmentByFileName
            values:
              /@path/CreditNoteID: {reply: credit/CreditNotes/0/CreditNoteID}
              /@path/FileName: {document: name}

    documents:
      - {operation: book_bill, type: com.example.invoice.received} # YOURS

    # Every bill waits for a person until you take the # off these lines.
    # auto_approve:
    #   - name: small-bills
    #     operations: [book_bill, book_credit]
    #     max_amount: 1000
    #     currency: EUR
