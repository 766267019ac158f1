# Books supplier bills and credit notes in Celerp: alfred run "book this" FILE
#
# Start Celerp with EXPOSE_OPENAPI_SCHEMA=true, save its /openapi.json beside this file, and change
# each line marked YOURS. `make test-servers` runs this profile against Celerp 2.7.0.
apis:
  celerp:
    spec: openapi.json
    base_url: http://127.0.0.1:8000 # YOURS

    auth:
      type: login
      secret: {env: CELERP_PASSWORD}
      login:
        # Without its cloud service, Celerp refuses a login while anybody is signed in. So Alfred
        # logs in once and then renews that session. /auth/login-force would sign the others out.
        url: /auth/login
        body: {email: alfred@example.com, password: "{secret}"} # YOURS
        refresh:
          url: /auth/token/refresh
          body: {refresh_token: "{refresh_token}"}

    # Celerp has 15 database connections, and stops answering when a day's post comes at once.
    concurrency: 4

    company: Nordlicht Handel GmbH # YOURS
    country: DE # YOURS

    # Any other type, such as a reminder, ends the run.
    document_types: {invoice: book_bill, receipt: book_bill, credit_note: book_credit}

    # YOURS. Any other combination is asked for once.
    tax_codes:
      - {rate: 19, code: MwSt 19%}
      - {rate: 7, code: MwSt 7%}
      - {rate: 0, code: Exempt}
      # Celerp posts no tax for these. The code marks the lines for your tax return.
      - {category: AE, country: [home, abroad], code: Reverse charge}
      - {category: K, country: EU, code: Intra-EU acquisition}

    # Celerp shares a negative line out over all accounts, whichever it names.
    shares_discounts: true

    coding:
      account:
        at: {create_doc_docs_post: /line_items/*/account_code}
        choices: accounts
        history:
          lookup: earlier_bills
          value: /line_items/*/account_code
          description: /line_items/*/description

    fields:
      - {name: exchange_rate, type: number, incidental: true}

    # Listed for their policies. With no roles, users reach them only through the recipe.
    operations:
      create_doc_docs_post: {roles: [], confirm: bill}
      create_contact_crm_contacts_post: {roles: [], confirm: supplier}

    lookups:
      supplier:
        operation: list_contacts_crm_contacts_get
        field: seller_name
        args: {query: {contact_type: vendor, limit: 500}}
        paging: {parameter: offset, start: 0, step: 500}
        items: /items
        create:
          operation: create_contact_crm_contacts_post
          args: {body: {name: "{value}", contact_type: vendor}}
          id: /id
      # Two suppliers can use one number, so the number alone proves nothing.
      bill:
        operation: list_docs_docs_get
        field: invoice_number
        args:
          query: {contact_id: "{lookup:supplier}", exclude_status: void, limit: 500}
        paging: {parameter: offset, start: 0, step: 500}
        items: /items
        name: /reference
        match: exact
        also: {/issue_date: invoice_date, /total: total_amount}
      credited_bill:
        operation: list_docs_docs_get
        field: preceding_invoice
        optional: true
        args:
          query: {doc_type: bill, contact_id: "{lookup:supplier}", all_issued: true, limit: 500}
        paging: {parameter: offset, start: 0, step: 500}
        items: /items
        name: /reference
        match: exact
      earlier_bills:
        operation: list_docs_docs_get
        args:
          query: {doc_type: bill, contact_id: "{lookup:supplier}", all_issued: true, limit: 20}
        items: /items
      bills: &documents
        operation: list_docs_docs_get
        args:
          query: {doc_type: bill, contact_id: "{lookup:supplier}", exclude_status: void, limit: 500}
        paging: {parameter: offset, start: 0, step: 500}
        items: /items
        name: /reference
      credits:
        <<: *documents
        args:
          query:
            {doc_type: debit_note, contact_id: "{lookup:supplier}", exclude_status: void, limit: 500}
      # Finalizing an order in Celerp posts it as a bill. Its invoice then finds no order, and waits.
      orders:
        <<: *documents
        args:
          query:
            doc_type: purchase_order
            contact_id: "{lookup:supplier}"
            exclude_status: void
            limit: 500
        name: /ref_id
      accounts: {operation: get_chart_accounting_chart_get, items: /items, id: /code}

    checks:
      book_bill:
        booked:
          {lookup: bills, date: /issue_date, total: /total, currency: /currency, order: /order_number}
        iban: &iban {lookup: supplier, iban: /attributes/iban} # YOURS: Celerp has no property for it
        order:
          {lookup: orders, total: /total, currency: /currency, tolerance: 2%, numbers: PO*} # YOURS
      book_credit:
        booked: {lookup: credits, date: /issue_date, total: /total, currency: /currency}
        iban: *iban

    values:
      create_doc_docs_post:
        /doc_type: bill
        /contact_id: {lookup: supplier}
        /contact_name: {field: seller_name}
        # ref_id is Celerp's own number for the bill, and must be unique among all suppliers.
        /ref_id: {omit: true}
        /reference: {field: invoice_number, required: true}
        # The spec omits this property. Without it, the bill is dated today.
        /issue_date: {field: invoice_date, required: true}
        # Celerp keeps what it does not know. By this, later invoices count against the same order.
        /order_number: {field: order_number}
        /currency: {field: currency, required: true}
        # Celerp cannot post another currency without a rate, so that is asked if none is printed.
        /conversion_rate:
          formula: 'doc.currency == "EUR" ? 1 : doc.exchange_rate' # YOURS
          required: true
        /subtotal: {field: net_amount, required: true}
        /tax: {field: tax_amount, required: true}
        /total: {field: total_amount, required: true}
        /line_items: {required: true}
        /line_items/*/description: {field: description, required: true}
        /line_items/*/quantity: {required: true}
        # Celerp would show a price of 0 where none is printed.
        /line_items/*/unit_price:
          required: true
          formula: >
            has(line.unit_price) ? line.unit_price
            : line.line_total / (has(line.quantity) ? line.quantity : 1)
        /line_items/*/line_total: {required: true}
        # Otherwise the line is booked as stock.
        /line_items/*/receive_as: expense
        /line_items/*/account_code: "6950" # YOURS, for a supplier with no bills yet
        /line_items/*/taxes: {required: true}
        /line_items/*/taxes/0/code: {field: tax_rate, table: tax_codes}
        /line_items/*/taxes/0/rate: {field: tax_rate, required: true}
        # Celerp rounds tax line by line, and can miss the invoice's total unless it is told.
        /line_items/*/taxes/0/amount: {field: line_tax, required: true}
        # These mean your own items and older forms of the above.
        /line_items/*/name: {omit: true}
        /line_items/*/sku: {omit: true}
        /line_items/*/item_id: {omit: true}
        /line_items/*/tax_rate: {omit: true}
        /doc_taxes: {omit: true}
        # A discount or freight on the whole invoice is a line of its own.
        /discount: {omit: true}
        /shipping: {omit: true}

    recipes:
      book_bill:
        description: Book a supplier's invoice as a bill, post it and attach the document
        calls:
          - name: bill
            operation: create_doc_docs_post
            values:
              /notes:
                formula: >
                  (has(doc.payment_status) && doc.payment_status == "direct_debit"
                    ? "Collected by direct debit: do not transfer. " : "")
                  + (has(doc.cash_discount_percent) && has(doc.cash_discount_days)
                    ? string(doc.cash_discount_percent) + "% discount within "
                      + string(doc.cash_discount_days) + " days. " : "")
                  + (has(doc.payee_name) ? "Pay to " + doc.payee_name + ". " : "")
          # The draft is posted only if Celerp holds what the invoice says.
          - &check
            name: check
            operation: get_doc_docs__entity_id__get
            values:
              /@path/entity_id: {reply: bill/id}
            expect: >
              reply.total == doc.total_amount && reply.issue_date == doc.invoice_date
              && reply.currency == doc.currency
          # A negative line is left only if no other on its account can bear it. Such a draft
          # waits: change its lines and retry, or skip this call to let Celerp share it out.
          - &discount
            name: discount_has_one_account
            operation: get_doc_docs__entity_id__get
            values:
              /@path/entity_id: {reply: bill/id}
            expect: >
              reply.line_items.all(l, l.line_total >= 0)
              || reply.line_items.all(l, l.account_code == reply.line_items[0].account_code)
          - &post
            name: post
            operation: finalize_doc_docs__entity_id__finalize_post
            values:
              /@path/entity_id: {reply: bill/id}
          - name: pay
            operation: record_payment_docs__entity_id__payment_post
            when: has(doc.payment_status) && doc.payment_status in ["paid", "paid_at_till"]
            values:
              /@path/entity_id: {reply: bill/id}
              /amount: {field: total_amount}
              /payment_date: {field: invoice_date}
              /bank_account: "1111" # YOURS: the account against which you clear such payments
              /method: {omit: true}
          # Celerp refuses some types of file. The bill is booked all the same.
          - &attach
            name: attach
            operation: upload_doc_file_docs__entity_id__files_post
            optional: true
            values:
              /@path/entity_id: {reply: bill/id}
      book_credit:
        description: Book a supplier's credit note, set it against its bill and attach the document
        calls:
          - name: bill
            operation: create_doc_docs_post
            values:
              /doc_type: debit_note
              /original_doc_id: {lookup: credited_bill}
              /notes:
                formula: 'has(doc.preceding_invoice) ? "Credits " + doc.preceding_invoice : null'
          - *check
          - *discount
          - *post
          - *attach

    documents:
      - {operation: book_bill, type: com.example.invoice.received} # YOURS

    # Every bill waits for a person until you take the # off these lines.
    # auto_approve:
    #   - name: small-bills
    #     operations: [book_bill, book_credit]
    #     max_amount: 1000
    #     currency: EUR
