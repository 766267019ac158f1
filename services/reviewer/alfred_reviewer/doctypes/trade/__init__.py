"""The checks of trade documents."""

from alfred_reviewer.doctypes.trade import billing, checks, sums

COMMON = (
    sums.totals_add_up,
    sums.body_has_the_amounts,
    sums.body_has_the_currency,
    sums.lines_add_up,
    sums.line_taxes_add_up,
    checks.type_is_recorded,
    checks.type_is_certain,
    checks.is_ours,
    checks.is_not_our_own,
)
CHECKS = (
    *COMMON,
    sums.lines_give_the_total,
    sums.nothing_is_prepaid,
    billing.dates_agree,
    billing.is_domestic,
    billing.account_is_unchanged,
)
