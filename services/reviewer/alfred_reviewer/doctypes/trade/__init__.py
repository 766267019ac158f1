"""The checks of trade documents."""

from alfred_reviewer.doctypes.trade import against_books, billing, checks, proof, sums

COMMON = (
    sums.totals_add_up,
    sums.body_has_the_amounts,
    sums.body_has_the_currency,
    sums.lines_add_up,
    sums.line_taxes_add_up,
    checks.type_is_recorded,
    proof.kind_is_known,
    checks.is_ours,
    checks.is_not_our_own,
)
CHECKS = (
    *COMMON,
    sums.lines_give_the_total,
    sums.the_total_is_due,
    proof.total_is_proven,
    proof.replaces_nothing,
    billing.is_unpaid,
    billing.tax_is_the_sellers,
    billing.payee_is_the_seller,
    billing.dates_agree,
    billing.is_domestic,
    billing.account_is_unchanged,
    against_books.account_is_on_record,
    against_books.fits_its_order,
)
