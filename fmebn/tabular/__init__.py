"""Tables as people keep them, read into columns of text; and CSV that a spreadsheet cannot take for formulas."""
