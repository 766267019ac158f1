# Books supplier bills in Xero, with the document attached: alfred run ... --operation book_bill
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
      scopes: [accounting.invoices, accounting.contacts, accounting.attachments]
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

    # Listed for their policies. With no roles, users reach them only through the recipe.
    # Xero keeps an idempotency key for six minutes.
    operations:
      createInvoices: {roles: [], idempotency: {lifetime: 360}, confirm: bill}
      createContacts: {roles: [], idempotency: {lifetime: 360}, confirm: supplier}
      createInvoiceAttachmentByFileName: {roles: [], idempotency: {lifetime: 360}}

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
        /Invoices/0/LineItems/*/AccountCode: "429" # YOURS
        /Invoices/0/LineItems/*/TaxType:
          field: tax_rate
          required: true
          # YOURS, from getTaxRates. In the UK: {20: INPUT2, 5: RRINPUT, 0: ZERORATEDINPUT}
          table: {19: TAX001, 7: TAX002, 0: NONE}
        # A bill takes no reference or discount, and ItemCode means one of your own items.
        /Invoices/0/Reference: {omit: true}
        /Invoices/0/LineItems/*/ItemCode: {omit: true}
        /Invoices/0/LineItems/*/DiscountRate: {omit: true}
        /Invoices/0/LineItems/*/DiscountAmount: {omit: true}
        # The tax type settles the components.
        /Invoices/0/LineItems/*/TaxBreakdown: {omit: true}

    recipes:
      book_bill:
        description: Book a supplier's invoice as a bill, and attach the document
        calls:
          - name: bill
            operation: createInvoices
          - name: attach
            operation: createInvoiceAttachmentByFileName
            values:
              /@path/InvoiceID: {reply: bill/Invoices/0/InvoiceID}
              /@path/FileName: {document: name}

    documents:
      - {operation: book_bill, type: com.example.invoice.received} # YOURS

    # Every bill waits for a person until you take the # off these lines.
    # auto_approve:
    #   - name: small-bills
    #     operations: [book_bill]
    #     max_amount: 1000
    #     currency: EUR
