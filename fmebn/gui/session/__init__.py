"""All that the workbench does, with no display: the open document, its edits, and the questions asked of it."""
