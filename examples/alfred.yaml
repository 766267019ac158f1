# The demo shop. Alfred knows it only through this profile and its spec.
apis:
  shop:
    spec: shop/openapi.json
    base_url: ${SHOP_URL:-http://127.0.0.1:8900}
    auth:
      type: bearer
      secret: {env: SHOP_TOKEN}
    operations:
      search_orders:
      get_order:
      get_customer:
      get_stats:
      create_ticket:
      update_ticket:
      refund_order: {roles: [finance]}
      create_supplier_invoice:
      list_supplier_invoices:
      create_sales_order:
