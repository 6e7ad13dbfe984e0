"""Tables become statements: `mapping` says what columns mean, `cells` reads them, `rows` joins them."""
