"""Templates: where each sender prints each field, as approvals and corrections taught it."""
