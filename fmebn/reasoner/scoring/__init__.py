"""One variable's posterior for very many entities, equal to what single queries give.

Entities whose networks are alike go through the grounder together, as a `cohort`, and are propagated as a batch. The
rest, coupled entities among them, are solved `jointly`: many targets in one network.
"""
