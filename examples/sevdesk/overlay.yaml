overlay: 1.0.0
info: {title: Where sevDesk's spec and its API differ, version: "1"}
actions:
  - description: The spec requires voucherPos, which does not exist, and the members of Update 1.0.
    target: $.components.schemas['saveVoucher','Model_Voucher','Model_VoucherPos'].required[?@ == 'voucherPos' || @ == 'taxType' || @ == 'accountingType']
    remove: true
  - description: The spec's list has only the tax rules for revenue. Its introduction has these.
    target: $.components.schemas.Model_Voucher.properties.taxRule.properties.id.enum
    update: ["8", "9", "10", "12", "13", "14"]
  - description: The name of an uploaded file is text.
    target: $.components.schemas.saveVoucher.properties.filename.format
    remove: true
  - description: sevDesk reads the last members by their order, so this one is sent even as null.
    target: $.components.schemas.saveVoucher.required
    update: [voucherPosDelete]
  - description: No position is deleted from a new voucher.
    target: $.components.schemas.saveVoucher.properties.voucherPosDelete
    update: {type: object, nullable: true}
